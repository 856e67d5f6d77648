import type { Edge, Node, Orchestration } from '../../../sdk/typescript/index.ts';

/** A node by its id, or an edge by its position in `edges`. */
export type Part = { node: string; edge?: undefined } | { edge: number; node?: undefined };

/** A node may be called `toString`. */
export const nodeOf = ({ nodes }: Orchestration, id = ''): Node | undefined =>
  Object.hasOwn(nodes, id) ? nodes[id] : undefined;

export const WAITS = {
  timer: 'Timer',
  until: 'Until a date',
  approval: 'Approval',
  webhook: 'Webhook',
  condition: 'Condition',
};
export type WaitKind = keyof typeof WAITS;
export const waitKindOf = ({ wait = {} }: Node): WaitKind | undefined =>
  (Object.keys(WAITS) as WaitKind[]).find((kind) => kind in wait);

export const TERMINALS = { complete: 'Completes the goal', pause: 'Pauses for review', fail: 'Fails the goal' };

/** What a node does, in a few words. */
export function summaryOf({ automation, terminal, wait }: Node): string {
  if (terminal) return TERMINALS[terminal];
  if (!wait) return automation === undefined ? 'Does nothing' : `Runs ${automation}`;
  if (wait.approval) return 'Waits for approval';
  if (wait.until !== undefined) return `Waits until ${wait.until}`;
  if (wait.timer !== undefined) return `Waits ${wait.timer}`;
  return `Waits for ${String(wait.webhook ?? wait.condition ?? '') || '…'}`;
}

export const edgeName = ({ from, transition, to }: Edge): string => `${from} to ${to} on ${transition}`;

/** The edges that leave each node, with their positions. */
export function exitsOf({ edges }: Orchestration): Map<string, [index: number, edge: Edge][]> {
  const exits = new Map<string, [number, Edge][]>();
  for (const entry of edges.entries()) exits.set(entry[1].from, [...(exits.get(entry[1].from) ?? []), entry]);
  return exits;
}

/** Every node with its distance from the root, nearest first. One that no edge reaches starts again from 0. */
export function depthsOf(definition: Orchestration): Map<string, number> {
  const [exits, depths] = [exitsOf(definition), new Map<string, number>()];
  const ids = Object.keys(definition.nodes);
  const entered = new Set(definition.edges.map(({ to }) => to));
  for (const start of [definition.root, ...ids.filter((id) => !entered.has(id)), ...ids]) {
    const queue: [string, number][] = [[start, 0]];
    for (const [id, depth] of queue) {
      if (depths.has(id) || !nodeOf(definition, id)) continue;
      depths.set(id, depth);
      for (const [, { to }] of exits.get(id) ?? []) queue.push([to, depth + 1]);
    }
  }
  return depths;
}
