import { CronExpressionParser } from 'cron-parser';
import type { CronExpression } from 'cron-parser';
import { milliseconds, timestamp } from '../time.ts';
import type { Firing, Schedule } from './schema.ts';
import { bisect, clockChange, DAY, localTime, offsetAt } from './zones.ts';

export const isSchedule = ({ cron, every }: Schedule): boolean => cron !== undefined || every !== undefined;

/** Read in UTC, where no hour is missing or repeated: what a time means in a zone is decided below. */
export const parseCron = (cron: string, currentDate = 0): CronExpression =>
  CronExpressionParser.parse(cron, { tz: 'UTC', currentDate: new Date(currentDate), hashSeed: cron });

const hasTimeOfDay = ({ cron }: Schedule): boolean =>
  cron !== undefined && parseCron(cron).fields.hour.values.length < 24;

/**
 * The first firing after a moment. The preview and the firing itself both come from here.
 *
 * A time that the clocks skip fires as if they had not changed: 02:30 at 03:30. A time that they repeat fires the
 * first time. A schedule for every hour has no time of day, and just keeps its pace.
 */
export function nextFiring(schedule: Schedule, after: number): number {
  const { cron = '', timezone = 'UTC', every } = schedule;
  if (every !== undefined) return (Math.floor(after / milliseconds(every)) + 1) * milliseconds(every);

  const isTimeOfDay = hasTimeOfDay(schedule);
  const onClock = (offset: number, from: number): number =>
    parseCron(cron, from + offset - 1)
      .next()
      .getTime() - offset;
  for (let from = after + 1; ;) {
    const offset = offsetAt(timezone, from);
    const { at = 0, shift = 0 } = (isTimeOfDay && clockChange(timezone, from - DAY, from)) || {};
    const settled = at + Math.abs(shift);
    const regular = onClock(offset, shift < 0 ? Math.max(from, settled) : from);
    const skipped = shift > 0 ? onClock(offset - shift, from) : Infinity;
    const firing = Math.min(regular, skipped < settled ? skipped : Infinity);
    // Only a change near either end can matter, so the years between are not searched.
    const isFar = firing - from > 3 * DAY;
    const coming = clockChange(timezone, from, isFar ? from + DAY : firing);
    if (!coming && !isFar) return firing;
    from = coming?.at ?? firing - 2 * DAY;
  }
}

/** The latest firing that is not after `now`, given one that is due. */
export function latestFiring(schedule: Schedule, due: number, now: number): number {
  const isLatest = (at: number): boolean => nextFiring(schedule, at) > now;
  return isLatest(due) ? due : bisect(due, now, isLatest);
}

/** How far the clocks of a deployment's processes may differ. */
const MAX_SKEW_MS = 60_000;

/**
 * Corrects a `due_at` that was stored while the clock was ahead. Firings that were made early are not repeated if there
 * was only one, or if the schedule has a time of day and they lie within a day of `now`.
 */
export function correctDueTime(schedule: Schedule, due_at: number, now: number): number {
  const first = nextFiring(schedule, now);
  if (due_at <= first) return due_at;
  const tolerated = Math.max(first, now + (hasTimeOfDay(schedule) ? DAY : MAX_SKEW_MS));
  return nextFiring(schedule, tolerated) < due_at ? first : due_at;
}

const HORIZON = milliseconds('10 years');

/** The next firings, up to the first that is more than ten years away. */
export function firings(schedule: Schedule, after: number, count: number): Firing[] {
  const found: Firing[] = [];
  for (let at = after; found.length < count && at - after <= HORIZON;) {
    at = nextFiring(schedule, at);
    found.push({ at: timestamp(at), local: localTime(schedule.timezone ?? 'UTC', at) });
  }
  return found;
}
