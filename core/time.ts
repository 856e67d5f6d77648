import { LRUCache } from 'lru-cache';
import parse from 'parse-duration';
import { z } from 'zod';

const PART = /\d+(?:\.\d+)?\s*[a-z]+/gi;
const TEN_YEARS = 10 * 366 * 86_400_000;

// The library skips what it does not understand, which would turn "2 dyas 1h" into one hour.
function isDuration(text: string): boolean {
  if (text.length > 100) return false;
  // People write a capital M for minutes and for months. Only after hours is it clear.
  if (/\d\s*M(?![A-Za-z])/.test(text) && !/h\s*\d+\s*M/i.test(text)) return false;
  const parts = text.match(PART) ?? [];
  const between = text.replace(PART, '').replace(/,\s|\band\b|\s/g, '');
  const total = milliseconds(text);
  return between === '' && parts.every((part) => parse(part) !== null) && total > 0 && total <= TEN_YEARS;
}

const parsed = new LRUCache<string, number>({ max: 1000, memoMethod: (duration) => Math.round(parse(duration) ?? 0) });
export const milliseconds = (duration: string): number => parsed.memo(duration);

const error = 'Expected a duration with a unit, up to ten years, such as 90s, 1h30m, 2 days or 1 month.';
export const Duration = z.string({ error }).refine(isDuration, { error });

export const Timestamp = z.iso.datetime();

// A step asks for the time thrice within a millisecond, and formatting it is slow.
let formatted = { ms: NaN, text: '' };
export function timestamp(ms: number): string {
  if (ms !== formatted.ms) formatted = { ms, text: new Date(ms).toISOString() };
  return formatted.text;
}

/** A duration that `milliseconds` reads back exactly, in the largest unit that can say it. */
export function inWords(ms: number): string {
  const [unit, size] = Object.entries({ d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000 }).find(
    ([, one]) => ms % one === 0,
  ) ?? ['ms', 1];
  return `${ms / size}${unit}`;
}
