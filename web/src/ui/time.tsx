import { createStore } from '../api/store.ts';

const clock = createStore(0);
setInterval(() => clock.set(clock.get() + 1), 5000);

/** The time, in a component that is drawn again as it passes. */
export function useNow(): number {
  clock.use();
  return Date.now();
}

const UNITS = Object.entries({ d: 86_400_000, h: 3_600_000, min: 60_000, s: 1000 });

/** In the largest unit of which there are at least two. */
export function formatSpan(ms: number): string {
  const [unit, size] = UNITS.find(([, length]) => ms >= 2 * length) ?? ['ms', 1];
  return `${Math.round(ms / size)} ${unit}`;
}

const EXACT = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'long' });
export const formatMoment = (at: string): string => EXACT.format(new Date(at));

/** "5 min ago" or "in 2 d", with the exact time on hover. */
export function Time({ at }: { at: string }) {
  const ahead = Date.parse(at) - useNow();
  const span = formatSpan(Math.abs(ahead));
  return (
    <time dateTime={at} title={formatMoment(at)}>
      {ahead >= 2000 ? `in ${span}` : ahead > -60_000 ? 'just now' : ahead > -120_000 ? '1 min ago' : `${span} ago`}
    </time>
  );
}

/** How long something took, or has taken so far. */
export function Elapsed({ from, to }: { from: string; to?: string | null }) {
  const now = useNow();
  return formatSpan(Math.max(0, (to ? Date.parse(to) : now) - Date.parse(from)));
}
