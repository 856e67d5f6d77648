import type { Artifact } from '../goals/artifacts.ts';
import { REQUIRED, suggest, under } from '../problems.ts';
import { acceptedBy } from './compile.ts';
import type { CompiledEdge, CompiledNode, CompiledOrchestration } from './compile.ts';
import { schemaFaults, validatorOf } from './contracts.ts';
import type { GraphProblem, ProblemCode } from './problems.ts';

export type EdgeChoice =
  | { outcome: 'take'; edge: CompiledEdge; target: CompiledNode }
  | { outcome: 'no_match'; problems: GraphProblem[] }
  | { outcome: 'refused'; edge: CompiledEdge; problems: GraphProblem[] };

/** The edge that a transition names, or the only one when none is named. */
export const edgeFor = ({ edges }: CompiledNode, transition?: string): CompiledEdge | undefined =>
  transition === undefined && edges.length === 1 ? edges[0] : edges.find((edge) => edge.transition === transition);

/** Where a goal goes from a node, and whether this artifact may go with it. Paths start at `transition` or `artifact`. */
export function chooseEdge(
  { nodes }: CompiledOrchestration,
  from: string,
  transition?: string,
  artifact?: Artifact,
): EdgeChoice {
  const source = nodes.get(from);
  const edge = source && edgeFor(source, transition);
  if (!source || !edge) {
    const known = source?.edges.map((one) => one.transition) ?? [];
    const message =
      transition === undefined
        ? `No transition was named, and ${known.length} edges leave "${from}".`
        : `No edge leaves "${from}" on "${transition.slice(0, 200)}".`;
    const suggestion = suggest(transition ?? '', known);
    return {
      outcome: 'no_match',
      problems: [{ code: 'no_matching_edge', node: from, path: ['transition'], message, suggestion }],
    };
  }
  const target = nodes.get(edge.to);
  const problems = target
    ? [...artifactProblems(source, edge, target, artifact)]
    : [{ code: 'unknown_edge_node' as const, path: ['transition'], message: `There is no node "${edge.to}".` }];
  if (target && problems.length === 0) return { outcome: 'take', edge, target };
  return { outcome: 'refused', edge, problems: problems.map((problem) => ({ ...problem, edge: edge.index })) };
}

function* artifactProblems(
  source: CompiledNode,
  { artifact: contract }: CompiledEdge,
  target: CompiledNode,
  artifact: Artifact | undefined,
): Generator<GraphProblem> {
  if (!artifact) {
    const type = target.artifact_type ?? contract?.type;
    const message = `The way to "${target.id}" needs an artifact${type === undefined ? '' : ` of type "${type}"`}.`;
    if (target.artifact_type !== undefined || (contract && contract.required !== false))
      yield { code: 'artifact_required', path: ['artifact'], message };
    return;
  }
  const limits: [ProblemCode, string, string[] | undefined][] = [
    ['artifact_type_mismatch', 'This edge carries', contract?.type === undefined ? undefined : [contract.type]],
    ['source_artifact_mismatch', `"${source.id}" emits`, source.emits],
    ['target_artifact_mismatch', `"${target.id}" accepts`, acceptedBy(target)],
  ];
  for (const [code, subject, types] of limits) {
    if (!types || types.includes(artifact.type)) continue;
    yield { code, path: ['artifact', 'type'], message: `${subject} ${anyOf(types)}, not "${artifact.type}".` };
    return;
  }
  if (!contract?.schema) return;
  if (schemaFaults(contract.schema).length > 0) {
    yield { code: 'invalid_artifact_schema', path: ['artifact'], message: 'This edge’s schema is not valid.' };
    return;
  }
  const faults =
    artifact.value === undefined ? [{ path: [], message: REQUIRED }] : validatorOf(contract.schema)(artifact.value);
  for (const fault of under(['artifact', 'value'], faults)) yield { code: 'artifact_schema_mismatch', ...fault };
}

export const anyOf = (types: string[]): string => types.map((type) => `"${type}"`).join(' or ');
