import type { Edge, Orchestration } from '../../../sdk/typescript/index.ts';
import { at, isRecord, keysOf, same } from './values.ts';

/** A value that both authors changed, each in their own way. */
export interface Clash {
  place: string;
  mine: unknown;
  theirs: unknown;
}

/** An edge is known by its node and transition. A draft may have two that share them. */
function keyed({ edges, policy = {}, ...rest }: Orchestration) {
  const byKey = new Map<string, Edge>();
  for (const edge of edges) {
    let key = `${edge.from}:${edge.transition}`;
    while (byKey.has(key)) key += '′';
    byKey.set(key, edge);
  }
  return { ...rest, policy, edges: Object.fromEntries(byKey) };
}

/** Both authors' changes to `base`. Where they clash, mine stands unless its place is in `yielded`. */
export function merge(
  base: Orchestration,
  mine: Orchestration,
  theirs: Orchestration,
  yielded: string[] = [],
): { merged: Orchestration; clashes: Clash[] } {
  const clashes: Clash[] = [];
  function join(old: unknown, my: unknown, their: unknown, path: string[]): unknown {
    if (same(my, old)) return their;
    if (same(their, old) || same(my, their)) return my;
    if (isRecord(old) && isRecord(my) && isRecord(their) && path.at(-1) !== 'position') {
      const entries = keysOf(their, my).map((key) => [
        key,
        join(at(old, key), at(my, key), at(their, key), [...path, key]),
      ]);
      return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
    }
    const place = path.join(' › ');
    // Where a node is drawn is not worth a question.
    if (path.length !== 3 || path[2] !== 'position') clashes.push({ place, mine: my, theirs: their });
    return yielded.includes(place) ? their : my;
  }
  const { edges, policy, ...rest } = join(keyed(base), keyed(mine), keyed(theirs), []) as ReturnType<typeof keyed>;
  const hasPolicy = Object.keys(policy).length > 0 || same(theirs.policy, {});
  return { merged: { ...rest, edges: Object.values(edges), ...(hasPolicy && { policy }) }, clashes };
}
