import { LIMITS } from '../limits.ts';
import type { CompiledOrchestration } from './compile.ts';
import { edgeProblems } from './edge-checks.ts';
import { graphProblems, graphWarnings } from './graph-checks.ts';
import { nodeProblems, nodeWarnings } from './node-checks.ts';
import type { Surroundings } from './node-checks.ts';
import type { GraphProblem, Validation } from './problems.ts';
import type { Locate } from './read.ts';

/** Stops at the limit, because each suggestion searches every name. */
function firstOf(...sources: Iterable<GraphProblem>[]): GraphProblem[] {
  const found: GraphProblem[] = [];
  for (const source of sources) for (const problem of source) if (found.push(problem) === LIMITS.problems) return found;
  return found;
}

/** Every mistake that a schema cannot see. */
export function validateOrchestration(
  graph: CompiledOrchestration,
  surroundings: Surroundings,
  locate: Locate = (problems) => problems,
): Validation {
  const nodes = [...graph.nodes.values()];
  const problems = firstOf(
    ...nodes.map((node) => nodeProblems(graph, node, surroundings)),
    edgeProblems(graph, surroundings.config),
    graphProblems(graph),
  );
  const warnings = firstOf(graphWarnings(graph), ...nodes.map((node) => nodeWarnings(node, surroundings)));
  return { valid: problems.length === 0, problems: locate(problems), warnings: locate(warnings) };
}
