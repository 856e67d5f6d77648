import { LRUCache } from 'lru-cache';
import { shapeProblems } from '../documents/shape.ts';
import { parseYaml } from '../documents/yaml.ts';
import type { YamlFile } from '../documents/yaml.ts';
import { isObject, sha256, valueAt } from '../json.ts';
import type { Problem } from '../problems.ts';
import { coded } from './problems.ts';
import type { GraphProblem, ProblemCode } from './problems.ts';
import { NodeId, Orchestration } from './schema.ts';

export type Locate = (problems: GraphProblem[]) => GraphProblem[];

/** The code for a value of the wrong shape, by where it stands. The first match wins. */
const CODES: [place: RegExp, code: ProblemCode][] = [
  [/^root$/, 'missing_root'],
  [/^policy\.max_hops$/, 'invalid_max_hops'],
  [/^policy/, 'invalid_policy'],
  [/^nodes\.[^.]+\.transitions/, 'invalid_allowed_transition_key'],
  [/^nodes\.[^.]+\.wait/, 'invalid_wait'],
  [/^nodes\.[^.]+\.(accepts|emits|artifact_type)|^edges\.\d+\.artifact\.type$/, 'invalid_artifact_type'],
  [/^nodes\./, 'invalid_node'],
  [/^edges\.\d+\.transition$/, 'invalid_transition_key'],
  [/^edges\.\d+\.approval/, 'invalid_approval'],
  [/^edges\./, 'invalid_edge'],
];

function codedByPlace(problem: Problem, data: unknown): GraphProblem {
  const [section, id] = problem.path;
  const [, repeated] = /^The key "(.*)" appears twice/.exec(problem.message) ?? [];
  if (repeated !== undefined && isObject(valueAt(data, ['nodes', repeated])))
    return { ...problem, code: 'duplicate_node_id', node: repeated };
  if (section === 'nodes' && id !== undefined && !NodeId.safeParse(id).success)
    return coded('invalid_node_id', problem);
  return coded(CODES.find(([place]) => place.test(problem.path.join('.')))?.[1] ?? 'invalid_document', problem);
}

const located = new LRUCache<string, GraphProblem[]>({ max: 200 });

/** Parsing costs ten times as much as all the checks, so it is done only for problems that have not been located yet. */
export const locatorFor =
  (text: string, file?: YamlFile): Locate =>
  (problems) => {
    if (problems.length === 0) return problems;
    const key = sha256(JSON.stringify([text, problems]));
    // Locating keeps all that a problem has.
    const found = located.get(key) ?? ((file ??= parseYaml(text)).locate(problems) as GraphProblem[]);
    located.set(key, found);
    return found;
  };

/** Reads YAML or JSON. It gives a definition if the shape is right, whether or not the graph is. */
export function readOrchestration(
  text: string,
  expectedName?: string,
): { definition?: Orchestration; problems: GraphProblem[]; locate: Locate } {
  const file = parseYaml(text);
  const locate = locatorFor(text, file);
  const data = expectedName !== undefined && isObject(file.data) ? { name: expectedName, ...file.data } : file.data;
  const problems = [...file.problems, ...(data === undefined ? [] : shapeProblems(Orchestration, data))];
  if (expectedName !== undefined && isObject(data) && data.name !== expectedName) {
    const message = `The URL calls this orchestration "${expectedName}".`;
    problems.push({ path: ['name'], message, suggestion: 'Use one name.' });
  }
  if (problems.length === 0) return { definition: Orchestration.parse(data), problems: [], locate };
  return { problems: locate(problems.map((problem) => codedByPlace(problem, data))), locate };
}
