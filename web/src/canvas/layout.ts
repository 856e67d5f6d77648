import { Graph, layout } from '@dagrejs/dagre';
import type { Orchestration } from '../../../sdk/typescript/index.ts';
import { depthsOf } from './graph.ts';

export interface Point {
  x: number;
  y: number;
}
/** The top left corner of each node. */
export type Positions = Map<string, Point>;

export const [WIDTH, HEIGHT, GRID] = [208, 56, 8];
const [ACROSS, DOWN] = [48, 72];
/** Dagre recurses, and takes seconds on a larger graph. */
const MOST_FOR_DAGRE = { nodes: 120, edges: 240 };

export const snapped = ({ x, y }: Point): Point => ({
  x: Math.round(x / GRID) * GRID + 0,
  y: Math.round(y / GRID) * GRID + 0,
});

function inRows(depths: Map<string, number>): Positions {
  const taken: number[] = [];
  return new Map(
    [...depths].map(([id, depth]) => {
      const column = (taken[depth] = (taken[depth] ?? -1) + 1);
      return [id, { x: column * (WIDTH + ACROSS), y: depth * (HEIGHT + DOWN) }];
    }),
  );
}

function arranged(definition: Orchestration): Positions {
  const depths = depthsOf(definition);
  if (depths.size > MOST_FOR_DAGRE.nodes || definition.edges.length > MOST_FOR_DAGRE.edges) return inRows(depths);
  // Dagre keeps nodes in plain objects, so it gets numbers and never an author's ids.
  const order = new Map([...depths.keys()].map((id, index) => [id, index]));
  const graph = new Graph().setGraph({ nodesep: ACROSS, ranksep: DOWN });
  for (const index of order.values()) graph.setNode(`n${index}`, { width: WIDTH, height: HEIGHT });
  const reaches = (from: string, to: string, seen = new Set<string>()): boolean =>
    from === to ||
    (!seen.has(from) && (graph.successors(from) ?? []).some((next) => reaches(next, to, seen.add(from))));
  const links = definition.edges.map(({ from, to }) => [order.get(from) ?? -1, order.get(to) ?? -1] as const);
  // An edge that closes a cycle is drawn around the side, and has no say in where nodes stand.
  for (const [from, to] of links.sort(([a], [b]) => a - b))
    if (from >= 0 && to >= 0 && !reaches(`n${to}`, `n${from}`)) graph.setEdge(`n${from}`, `n${to}`, {});
  layout(graph);
  return new Map([...order].map(([id, index]) => [id, snapped(graph.node(`n${index}`) as Point)]));
}

/** A graph with no positions is laid out. In one that has some, the rest stand in a column below. */
export function positionsOf(definition: Orchestration): Positions {
  const nodes = Object.entries(definition.nodes);
  const placed = nodes.flatMap(([, { position }]) => position ?? []);
  if (placed.length === 0) return arranged(definition);
  const lowest = placed.reduce((low, one) => (one.y > low.y ? one : low));
  let { y } = lowest;
  return new Map(nodes.map(([id, { position }]) => [id, position ?? { x: lowest.x, y: (y += HEIGHT + DOWN) }]));
}
