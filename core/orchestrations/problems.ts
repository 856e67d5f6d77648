import { z } from 'zod';
import { Problem } from '../problems.ts';

export const ProblemCode = z.enum([
  // The file
  'invalid_document',
  'invalid_node_id',
  'duplicate_node_id',
  'invalid_max_hops',
  'invalid_policy',
  // The graph
  'missing_root',
  'root_is_terminal',
  'missing_terminal',
  'unreachable_node',
  'no_terminal_path',
  'missing_outgoing_transition',
  // A node
  'invalid_node',
  'invalid_allowed_transition_key',
  'invalid_wait',
  'invalid_expression',
  'missing_automation',
  'automation_authority_denied',
  'stale_reference',
  'unpriced_model',
  // An edge
  'invalid_edge',
  'unknown_edge_node',
  'invalid_transition_key',
  'duplicate_transition_key',
  'unknown_transition_key',
  'terminal_has_outgoing_edge',
  'invalid_artifact_type',
  'invalid_artifact_schema',
  'source_artifact_mismatch',
  'target_artifact_mismatch',
  'invalid_approval',
  // Warnings
  'unhandled_transition',
  'never_ends',
  // A transition
  'no_matching_edge',
  'artifact_required',
  'artifact_type_mismatch',
  'artifact_schema_mismatch',
]);
export type ProblemCode = z.infer<typeof ProblemCode>;

export const GraphProblem = Problem.extend({
  code: ProblemCode,
  node: z.string().optional(),
  edge: z.int().optional().describe('Its position in `edges`, from 0'),
}).meta({ id: 'GraphProblem' });
export type GraphProblem = z.infer<typeof GraphProblem>;

export const Validation = z
  .object({
    valid: z.boolean(),
    problems: z.array(GraphProblem).describe('Each blocks publishing'),
    warnings: z.array(GraphProblem).describe('Where a goal would stop and wait to be moved on'),
  })
  .meta({ id: 'Validation' });
export type Validation = z.infer<typeof Validation>;

/** Gives a problem its code, and the node or edge that its path lies in. */
export function coded(code: ProblemCode, problem: Problem): GraphProblem {
  const [section, key] = problem.path;
  if (section === 'nodes' && typeof key === 'string') return { code, node: key, ...problem };
  return section === 'edges' && typeof key === 'number' ? { code, edge: key, ...problem } : { code, ...problem };
}

export const allCoded = (code: ProblemCode, problems: Problem[]): GraphProblem[] =>
  problems.map((problem) => coded(code, problem));
