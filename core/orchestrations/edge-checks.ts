import { sitesIn } from '../automations/expressions.ts';
import type { Config } from '../config/schema.ts';
import { demandOf, strictest, unreachableQuorum } from '../policy/terms.ts';
import { unknownPeople } from '../policy/validate.ts';
import { under, unknownName } from '../problems.ts';
import type { Path, Problem } from '../problems.ts';
import { acceptedBy } from './compile.ts';
import type { CompiledEdge, CompiledNode, CompiledOrchestration } from './compile.ts';
import { schemaFaults } from './contracts.ts';
import { goalExpressionProblems } from './node-checks.ts';
import { allCoded, coded } from './problems.ts';
import type { GraphProblem } from './problems.ts';
import type { Edge } from './schema.ts';
import { anyOf } from './transition.ts';
import { transitionsOf } from './vocabulary.ts';

export function* edgeProblems(graph: CompiledOrchestration, config: Config): Generator<GraphProblem> {
  const { nodes } = graph;
  const ids = [...nodes.keys()];
  const seen = new Set<string>();
  for (const edge of graph.edges) {
    const { from, to, transition, approval } = edge;
    const path = ['edges', edge.index];
    const [source, target] = [nodes.get(from), nodes.get(to)];
    if (!source) yield coded('unknown_edge_node', unknownName('node', from, ids, [...path, 'from']));
    if (!target) yield coded('unknown_edge_node', unknownName('node', to, ids, [...path, 'to']));
    if (source?.terminal) {
      const message = `"${from}" is a terminal, so no edge may leave it.`;
      yield coded('terminal_has_outgoing_edge', { path: [...path, 'from'], message });
    }
    if (seen.has(`${from} ${transition}`)) {
      const message = `Another edge leaves "${from}" on "${transition}".`;
      yield coded('duplicate_transition_key', { path: [...path, 'transition'], message, suggestion: 'Keep one.' });
    }
    seen.add(`${from} ${transition}`);
    const allowed = source?.wait ? transitionsOf(source.wait) : source?.transitions;
    if (allowed && !allowed.includes(transition))
      yield coded('unknown_transition_key', unknownName('transition', transition, allowed, [...path, 'transition']));
    yield* contractProblems(edge, source && emittedBy(source, graph), target && acceptedBy(target));
    if (!approval) continue;
    yield* allCoded('invalid_approval', approvalProblems(approval, config, [...path, 'approval']));
    yield* goalExpressionProblems(sitesIn(approval.title, [...path, 'approval', 'title']));
  }
}

/** The artifact types that may leave a node. Undefined means any. A wait passes on what came in. */
function emittedBy({ id, wait, emits, incoming }: CompiledNode, graph: CompiledOrchestration): string[] | undefined {
  if (!wait) return emits;
  const types = incoming.flatMap(({ artifact }) => artifact?.type ?? []);
  const isKnown = id !== graph.definition.root && types.length > 0 && types.length === incoming.length;
  return isKnown ? [...new Set(types)] : undefined;
}

function* contractProblems(
  { index, from, to, artifact: contract }: CompiledEdge,
  emitted: string[] | undefined,
  accepted: string[] | undefined,
): Generator<GraphProblem> {
  const path = ['edges', index, 'artifact'];
  if (contract?.schema)
    yield* allCoded('invalid_artifact_schema', under([...path, 'schema'], schemaFaults(contract.schema)));
  const type = contract?.type;
  if (type !== undefined && emitted?.includes(type) === false) {
    const message = `"${from}" emits ${anyOf(emitted)}, not "${type}".`;
    yield coded('source_artifact_mismatch', { path: [...path, 'type'], message });
  }
  const carried = type === undefined ? emitted : [type];
  if (carried && accepted && !carried.some((one) => accepted.includes(one))) {
    const message = `"${to}" accepts ${anyOf(accepted)}, not ${anyOf(carried)}.`;
    yield coded('target_artifact_mismatch', {
      path: type === undefined ? ['edges', index] : [...path, 'type'],
      message,
    });
  }
}

function approvalProblems(approval: NonNullable<Edge['approval']>, config: Config, path: Path): Problem[] {
  const strangers = unknownPeople(config, approval, path);
  if (strangers.length > 0) return strangers;
  const message = unreachableQuorum(config, strictest([demandOf(undefined, approval)]));
  return message ? [{ path, message, suggestion: 'Add members who may decide in tollgate.yaml.' }] : [];
}
