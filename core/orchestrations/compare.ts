import { canonical } from '../json.ts';
import type { Json } from '../json.ts';
import type { Change } from './records.ts';
import type { Orchestration, Pins } from './schema.ts';

interface Side {
  definition: Orchestration;
  pins: Pins;
}

/** An edge is known by its node and transition, so reordering edges changes nothing. */
const partsOf = ({ definition, pins }: Side): Record<Change['part'], [id: string, value: unknown][]> => ({
  setting: Object.entries({ description: definition.description, root: definition.root, ...definition.policy }),
  node: Object.entries(definition.nodes),
  edge: definition.edges.map((edge) => [`${edge.from}:${edge.transition}`, edge]),
  pin: Object.entries(pins),
});

export function compareOrchestrations(earlier: Side, later: Side): Change[] {
  const [old, now] = [partsOf(earlier), partsOf(later)];
  return (Object.keys(old) as Change['part'][]).flatMap((part) => {
    const [befores, afters] = [new Map(old[part]), new Map(now[part])];
    return [...new Set([...befores.keys(), ...afters.keys()])].flatMap((id): Change[] => {
      const [before, after] = [(befores.get(id) ?? null) as Json, (afters.get(id) ?? null) as Json];
      if (canonical(before) === canonical(after)) return [];
      return [{ part, id, change: before === null ? 'added' : after === null ? 'removed' : 'changed', before, after }];
    });
  });
}
