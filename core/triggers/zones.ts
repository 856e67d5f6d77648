import { LRUCache } from 'lru-cache';

const SECOND = 1000;
export const DAY = 86_400_000;

/** No zone changes its clocks twice in so short a time. */
const STRIDE = 7 * DAY;

const formats = new LRUCache<string, Intl.DateTimeFormat>({
  max: 100,
  memoMethod: (timeZone) => new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' }),
});

/** The zone's name as the time zone database spells it. Throws if there is none. */
export const canonicalZone = (zone: string): string => formats.memo(zone).resolvedOptions().timeZone;

/** As ISO 8601 writes it: -05:00. */
const offsetText = (zone: string, at: number): string =>
  /[+-][\d:]+$/.exec(formats.memo(zone).format(at))?.[0] ?? '+00:00';

/** How far the zone's clocks are ahead of UTC. */
export function offsetAt(zone: string, at: number): number {
  const text = offsetText(zone, at);
  const [hours = 0, minutes = 0, seconds = 0] = text.slice(1).split(':').map(Number);
  return (text.startsWith('-') ? -SECOND : SECOND) * (hours * 3600 + minutes * 60 + seconds);
}

export const localTime = (zone: string, at: number): string =>
  new Date(at + offsetAt(zone, at)).toISOString().replace(/\.\d+Z$/, offsetText(zone, at));

/** The first millisecond after `low` at which `holds`, which is true at `high`, has become true. */
export function bisect(low: number, high: number, holds: (at: number) => boolean): number {
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (holds(middle)) high = middle;
    else low = middle;
  }
  return high;
}

export interface ClockChange {
  at: number;
  /** Positive when the clocks go forward. */
  shift: number;
}

/** The first change of the clocks after `from`, and no later than `to`. */
export function clockChange(zone: string, from: number, to: number): ClockChange | undefined {
  const before = offsetAt(zone, from);
  const hasChanged = (at: number): boolean => offsetAt(zone, at) !== before;
  for (let low = from; low < to; low += STRIDE) {
    const high = Math.min(low + STRIDE, to);
    if (!hasChanged(high)) continue;
    const at = bisect(low, high, hasChanged);
    return { at, shift: offsetAt(zone, at) - before };
  }
  return undefined;
}
