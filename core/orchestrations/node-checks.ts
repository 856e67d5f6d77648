import { DEFAULT_MODEL } from '../agents/schema.ts';
import { unpriced } from '../agents/validate.ts';
import { sitesOfWait } from '../automations/expressions.ts';
import type { Site } from '../automations/expressions.ts';
import type { Automation } from '../automations/schema.ts';
import type { Config } from '../config/schema.ts';
import { isTemplate } from '../expressions/template.ts';
import { Artifact } from '../goals/artifacts.ts';
import { own } from '../json.ts';
import { suggest, under } from '../problems.ts';
import { GOAL_FIELDS } from '../runs/state.ts';
import { expressionProblems } from '../triggers/expressions.ts';
import type { Variables } from '../triggers/expressions.ts';
import { waitProblems } from '../waits/validate.ts';
import { acceptedBy } from './compile.ts';
import type { CompiledNode, CompiledOrchestration } from './compile.ts';
import { allCoded, coded } from './problems.ts';
import type { GraphProblem } from './problems.ts';
import { anyOf, edgeFor } from './transition.ts';
import { transitionsOf } from './vocabulary.ts';

/** The latest version of an automation that a node names. */
export interface Referenced {
  definition: Automation;
  version?: number;
  /** Why its owner could not save it today, if that is so. */
  lost_authority?: string;
}

export interface Surroundings {
  config: Config;
  automations: Map<string, Referenced>;
}

const KINDS = ['automation', 'wait', 'terminal'] as const;
const KIND_OF_KEY = [
  ['transitions', 'automation'],
  ['accepts', 'automation'],
  ['emits', 'automation'],
  ['artifact_type', 'terminal'],
] as const;

export function* nodeProblems(
  graph: CompiledOrchestration,
  node: CompiledNode,
  surroundings: Surroundings,
): Generator<GraphProblem> {
  const path = ['nodes', node.id];
  if (KINDS.filter((kind) => node[kind] !== undefined).length !== 1) {
    yield coded('invalid_node', { path, message: `A node has exactly one of ${KINDS.join(', ')}.` });
    return;
  }
  for (const [key, kind] of KIND_OF_KEY) {
    if (node[key] !== undefined && node[kind] === undefined)
      yield coded('invalid_node', { path: [...path, key], message: `Only a node with \`${kind}\` takes \`${key}\`.` });
  }
  if (node.transitions && new Set(node.transitions).size < node.transitions.length) {
    const message = 'A transition is listed twice.';
    yield coded('invalid_allowed_transition_key', { path: [...path, 'transitions'], message });
  }
  if (node.wait) {
    yield* allCoded('invalid_wait', under([...path, 'wait'], waitProblems(node.wait, surroundings.config)));
    yield* goalExpressionProblems(sitesOfWait(node.wait, [...path, 'wait']));
  }
  if (node.automation !== undefined) yield* automationProblems(graph, node, node.automation, surroundings);
}

function* automationProblems(
  graph: CompiledOrchestration,
  node: CompiledNode,
  name: string,
  { config, automations }: Surroundings,
): Generator<GraphProblem> {
  const path = ['nodes', node.id, 'automation'];
  const latest = automations.get(name);
  if (!latest) {
    const suggestion = 'Check the name, or save the automation first, as `tollgate save FILE` does.';
    yield coded('missing_automation', { path, message: `There is no automation "${name}".`, suggestion });
    return;
  }
  if (latest.lost_authority !== undefined) {
    const message = `The owner of "${name}" has lost the authority that it needs: ${latest.lost_authority}.`;
    yield coded('automation_authority_denied', { path, message, suggestion: 'Have someone who may save it do so.' });
  }
  if (node.automation_version !== undefined && node.automation_version !== latest.version) {
    const message = `"${name}" has changed since this draft pinned its version ${node.automation_version}.`;
    yield coded('stale_reference', { path, message, suggestion: 'Review the change, then refresh the references.' });
  }
  if (graph.policy.max_cost !== undefined) {
    const { steps, on_failure = [] } = latest.definition;
    const models = [...steps, ...on_failure].flatMap(({ agent }) => (agent ? (agent.model ?? DEFAULT_MODEL) : []));
    const model = models.find((one) => !own(config.models, one)?.price);
    const suggestion = 'Give it a `price` in tollgate.yaml, or remove `policy.max_cost`.';
    if (model !== undefined) yield coded('unpriced_model', { path, message: unpriced(model), suggestion });
  }
  yield* endingProblems(graph, node, latest.definition);
}

/** What an automation writes out is known now. What its expressions give is checked at the transition. */
function* endingProblems(
  { nodes }: CompiledOrchestration,
  node: CompiledNode,
  { name, transition, artifact }: Automation,
): Generator<GraphProblem> {
  const path = ['nodes', node.id, 'automation'];
  if (transition !== undefined && !isTemplate(transition) && node.transitions?.includes(transition) === false) {
    const message = `"${name}" takes the transition "${transition}", which \`transitions\` does not list.`;
    yield coded('unknown_transition_key', { path, message });
  }
  if (!artifact || isTemplate(artifact.type)) return;
  const edge = isTemplate(transition) && node.edges.length > 1 ? undefined : edgeFor(node, literal(transition));
  const target = edge && nodes.get(edge.to);
  const carried = edge?.artifact?.type;
  const limits = [
    ['source_artifact_mismatch', 'this node emits', node.emits],
    ['source_artifact_mismatch', 'its edge carries', carried === undefined ? undefined : [carried]],
    ['target_artifact_mismatch', `"${target?.id ?? ''}" accepts`, target && acceptedBy(target)],
  ] as const;
  const [code, subject, types] = limits.find(([, , types]) => types?.includes(artifact.type) === false) ?? [];
  if (code && types) {
    const message = `"${name}" gives an artifact of type "${artifact.type}", but ${subject} ${anyOf(types)}.`;
    yield coded(code, { path, message });
  }
}

const literal = (text: string | undefined): string | undefined => (isTemplate(text) ? undefined : text);

/** A transition that has no edge is legal: the goal waits there until it is moved on from outside. */
export function* nodeWarnings(node: CompiledNode, { automations }: Surroundings): Generator<GraphProblem> {
  if (node.edges.length === 0) return;
  const written = literal(automations.get(node.automation ?? '')?.definition.transition);
  const expected = node.wait ? transitionsOf(node.wait) : (node.transitions ?? (written ? [written] : []));
  const handled = node.edges.map(({ transition }) => transition);
  for (const transition of new Set(expected)) {
    if (handled.includes(transition)) continue;
    const message = `No edge leaves "${node.id}" on "${transition}", so a goal would stop there.`;
    yield coded('unhandled_transition', {
      path: ['nodes', node.id],
      message,
      suggestion: suggest(transition, handled),
    });
  }
}

/** Undefined stands for any field: a goal's input is not declared. */
const SCOPE: Variables = { input: undefined, goal: GOAL_FIELDS, artifact: Object.keys(Artifact.shape) };

export function goalExpressionProblems(sites: Site[]): GraphProblem[] {
  return allCoded('invalid_expression', expressionProblems(sites, SCOPE));
}
