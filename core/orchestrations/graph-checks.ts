import { unknownName } from '../problems.ts';
import type { CompiledNode, CompiledOrchestration } from './compile.ts';
import { coded } from './problems.ts';
import type { GraphProblem } from './problems.ts';

/** Every node that can be reached from `starts`, which are among them. */
function reach(
  { nodes }: CompiledOrchestration,
  starts: CompiledNode[],
  next: (node: CompiledNode) => string[],
): Set<string> {
  const found = new Set(starts.map(({ id }) => id));
  // A set's iterator also visits what is added on the way.
  for (const id of found) {
    const node = nodes.get(id);
    if (node) for (const other of next(node)) found.add(other);
  }
  return found;
}

/** A goal must be able to reach each node, and a terminal from each. Cycles are legal. */
export function* graphProblems(graph: CompiledOrchestration): Generator<GraphProblem> {
  const { nodes, definition } = graph;
  const root = nodes.get(definition.root);
  const terminals = [...nodes.values()].filter(({ terminal }) => terminal);
  if (!root) yield coded('missing_root', unknownName('node', definition.root, [...nodes.keys()], ['root']));
  if (root?.terminal) {
    const message = `"${root.id}" is a terminal, so a goal would do nothing.`;
    yield { code: 'root_is_terminal', node: root.id, path: ['root'], message };
  }
  if (terminals.length === 0) {
    const suggestion = 'Add a node such as `done: { terminal: complete }`.';
    yield { code: 'missing_terminal', path: ['nodes'], message: 'No node is a terminal.', suggestion };
  }

  // One broken edge cuts off all that lies beyond it, and only the edge is to blame.
  const isWhole = graph.edges.every(({ from, to }) => nodes.has(from) && nodes.has(to));
  const deadEnds = [...nodes.values()].filter(({ terminal, edges }) => !terminal && edges.length === 0);
  const reached = root && !root.terminal && isWhole && reach(graph, [root], ({ edges }) => edges.map(({ to }) => to));
  const ending =
    terminals.length > 0 &&
    isWhole &&
    reach(graph, [...terminals, ...deadEnds], ({ incoming }) => incoming.map(({ from }) => from));
  for (const { id } of deadEnds) {
    const suggestion = 'Add one, or make it a terminal.';
    yield coded('missing_outgoing_transition', { path: ['nodes', id], message: `No edge leaves "${id}".`, suggestion });
  }
  for (const id of nodes.keys()) {
    const path = ['nodes', id];
    if (reached && !reached.has(id))
      yield coded('unreachable_node', { path, message: `No way leads from "${definition.root}" to "${id}".` });
    if (ending && !ending.has(id))
      yield coded('no_terminal_path', { path, message: `No way leads from "${id}" to a terminal.` });
  }
}

export function* graphWarnings({ nodes }: CompiledOrchestration): Generator<GraphProblem> {
  const outcomes = new Set([...nodes.values()].flatMap(({ terminal }) => terminal ?? []));
  if (outcomes.size === 1 && outcomes.has('pause'))
    yield { code: 'never_ends', path: ['nodes'], message: 'Every terminal pauses, so no goal will end by itself.' };
}
