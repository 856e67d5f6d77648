import { hashOf } from '../json.ts';
import type { Trigger, TriggerState } from './schema.ts';

type PreviousTrigger = Pick<TriggerState, 'id' | 'definition' | 'paused_by'>;

export interface TriggerMatch<Previous> {
  id: string;
  definition: Trigger;
  /** The trigger of the previous version whose history and next firing this one continues. */
  previous?: Previous;
  paused_by: string | null;
}

interface MatchRule {
  /** Triggers match if their keys are equal. A trigger with no key is skipped by this rule. */
  getKey: (definition: Trigger, side: { id?: string; isPrevious: boolean }) => unknown;
  /** Whether triggers with one key are interchangeable, so that any pairing of them is correct. */
  isExact?: true;
}

/** In order of confidence. No rule uses a trigger's index in the list. */
const MATCH_RULES: MatchRule[] = [
  { getKey: ({ id }) => id },
  { getKey: ({ id, ...settings }) => settings, isExact: true },
  // A generated id that the new version declares.
  { getKey: (_definition, { id }) => id },
  {
    getKey: ({ id, cron, timezone, every, webhook, if: condition }, { isPrevious }) =>
      isPrevious && id !== undefined ? undefined : { cron, timezone, every, webhook, condition },
  },
  { getKey: ({ id, webhook }) => (id === undefined ? { webhook } : undefined) },
  { getKey: ({ id, webhook }) => (id === undefined ? { is_schedule: webhook === undefined } : undefined) },
];

const getIdPrefix = ({ webhook, cron }: Trigger): string => webhook ?? (cron === undefined ? 'every' : 'cron');

function groupByKey<Item>(items: Item[], getKey: (item: Item) => unknown): Map<string | undefined, Item[]> {
  const groups = Map.groupBy(items, (item) => {
    const key = getKey(item);
    return key === undefined ? undefined : hashOf(key);
  });
  groups.delete(undefined);
  return groups;
}

/**
 * Pairs the triggers of a new version with those of the previous one, and gives each its id. If a paused trigger could
 * have become any of several new ones, all of those are paused.
 */
export function matchTriggers<Previous extends PreviousTrigger>(
  previousTriggers: Previous[],
  definitions: Trigger[],
): TriggerMatch<Previous>[] {
  const matches = definitions.map((definition): TriggerMatch<Previous> => ({ id: '', definition, paused_by: null }));
  const unmatchedPrevious = new Set(previousTriggers);
  for (const { getKey, isExact } of MATCH_RULES) {
    const previousGroups = groupByKey([...unmatchedPrevious], ({ id, definition }) =>
      getKey(definition, { id, isPrevious: true }),
    );
    const newGroups = groupByKey(
      matches.filter(({ previous }) => !previous),
      ({ definition }) => getKey(definition, { id: definition.id, isPrevious: false }),
    );
    for (const [key, group] of newGroups) {
      const candidates = previousGroups.get(key) ?? [];
      const isUnambiguous = isExact && candidates.length === group.length;
      for (const [index, match] of group.entries()) {
        const previous = candidates[index];
        const pauseSource = isUnambiguous ? previous : candidates.find(({ paused_by }) => paused_by !== null);
        match.paused_by ??= pauseSource?.paused_by ?? null;
        match.previous = previous;
        if (previous) unmatchedPrevious.delete(previous);
      }
    }
  }
  assignIds(matches);
  return matches;
}

/** The declared `id`, else the id generated for an earlier version, else the first free one of cron, cron-2 and so on. */
function assignIds(matches: TriggerMatch<PreviousTrigger>[]): void {
  const isFree = (id: string): boolean => matches.every((match) => match.id !== id);
  for (const match of matches) match.id = match.definition.id ?? '';
  for (const match of matches) {
    const { definition, previous } = match;
    if (match.id !== '' || !previous || previous.definition.id !== undefined) continue;
    if (getIdPrefix(previous.definition) === getIdPrefix(definition) && isFree(previous.id)) match.id = previous.id;
  }
  for (const match of matches.filter(({ id }) => id === '')) {
    const prefix = getIdPrefix(match.definition);
    let id = prefix;
    for (let suffix = 2; !isFree(id); suffix++) id = `${prefix}-${suffix}`;
    match.id = id;
  }
}
