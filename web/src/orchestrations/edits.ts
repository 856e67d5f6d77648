import { ID_PATTERN, transitionsOf as transitionsOfWait } from '../../../core/orchestrations/vocabulary.ts';
import type { Edge, Node, Orchestration } from '../../../sdk/typescript/index.ts';
import { nodeOf } from '../canvas/graph.ts';
import type { Part } from '../canvas/graph.ts';
import type { Positions } from '../canvas/layout.ts';
import { withValue } from './values.ts';

const mapNodes = (definition: Orchestration, change: (id: string, node: Node) => [string, Node]): Orchestration => ({
  ...definition,
  nodes: Object.fromEntries(Object.entries(definition.nodes).map(([id, node]) => change(id, node))),
});

/** Writes down where each node stands. With no positions, the graph is laid out automatically again. */
export const placed = (definition: Orchestration, positions?: Positions): Orchestration =>
  mapNodes(definition, (id, node) => {
    const position = positions?.get(id);
    return [id, position === node.position ? node : withValue(node, ['position'], position)];
  });

export function idProblem(definition: Orchestration, id: string): string | undefined {
  if (nodeOf(definition, id)) return `There is already a node called ${id}.`;
  if (ID_PATTERN.test(id)) return undefined;
  return 'Start with a letter, and use up to 64 letters, digits, "_" and "-".';
}

function numbered(stem: string, isTaken: (word: string) => boolean): string {
  let word = stem;
  for (let n = 2; isTaken(word); n++) word = `${stem}_${n}`;
  return word;
}

/** An automation's name may have characters that an id may not. */
export const freeId = (definition: Orchestration, name: string): string =>
  numbered(
    name
      .replace(/[^\w-]/g, '_')
      .replace(/^(?=[\d-])/, '_')
      .slice(0, 56),
    (id) => !!idProblem(definition, id),
  );

/** The first node at which a goal could start becomes the root. */
export const addNode = (definition: Orchestration, id: string, node: Node): Orchestration => ({
  ...definition,
  root: nodeOf(definition, definition.root) || node.terminal ? definition.root : id,
  nodes: { ...definition.nodes, [id]: node },
});

export function renameNode(definition: Orchestration, before: string, after: string): Orchestration {
  const renamed = (id: string): string => (id === before ? after : id);
  return {
    ...mapNodes(definition, (id, node) => [renamed(id), node]),
    root: renamed(definition.root),
    edges: definition.edges.map((edge) => ({ ...edge, from: renamed(edge.from), to: renamed(edge.to) })),
  };
}

/** A node takes its edges with it. */
export const remove = (definition: Orchestration, { node, edge }: Part): Orchestration => ({
  ...(node === undefined ? definition : withValue(definition, ['nodes', node], undefined)),
  root: definition.root === node ? '' : definition.root,
  edges: definition.edges.filter(({ from, to }, index) => index !== edge && from !== node && to !== node),
});

/** The transitions that a node is known to take. An automation that lists none may take any. */
export const transitionsOf = ({ wait, transitions = [] }: Node = {}): string[] =>
  wait ? transitionsOfWait(wait) : transitions;

/** A name for one more edge from a node: the first of its own that has no edge yet. */
export function freeTransition(definition: Orchestration, from: string): string {
  const isTaken = (word: string): boolean =>
    definition.edges.some((edge) => edge.from === from && edge.transition === word);
  return transitionsOf(nodeOf(definition, from)).find((word) => !isTaken(word)) ?? numbered('next', isTaken);
}

export const addEdge = (definition: Orchestration, edge: Edge): Orchestration => ({
  ...definition,
  edges: [...definition.edges, edge],
});
