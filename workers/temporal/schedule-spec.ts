import { DAYS_OF_WEEK, MONTHS } from '@temporalio/client';
import type { CalendarSpec, ScheduleSpec } from '@temporalio/client';
import { milliseconds } from '../../core/time.ts';
import { nextFiring, parseCron } from '../../core/triggers/schedule.ts';
import type { Schedule } from '../../core/triggers/schema.ts';
import { canonicalZone, clockChange, DAY, offsetAt } from '../../core/triggers/zones.ts';

const [MINUTE, HOUR] = [60_000, 3_600_000];
const HORIZON = 400 * DAY;
/** Where the last day, or the last weekday, of a month can fall. */
const LAST_DAYS = [26, 27, 28, 29, 30, 31];

/**
 * Rings at every firing, and at a few other times: Temporal's calendars know no "last Friday", and ring twice in an
 * hour that the clocks repeat. `nextFiring` decides which rings count.
 */
export function specOf(schedule: Schedule, now: number): ScheduleSpec {
  const { cron = '', timezone = 'UTC', every } = schedule;
  if (every !== undefined) return { intervals: [{ every: milliseconds(every) }] };

  const { fields } = parseCron(cron);
  const time = { second: [...fields.second.values], minute: [...fields.minute.values], hour: [...fields.hour.values] };
  const month = MONTHS.filter((_, i) => fields.month.values.some((value) => value === i + 1));
  const dayOfMonth = fields.dayOfMonth.values.flatMap((value) => (typeof value === 'number' ? value : LAST_DAYS));
  const dayOfWeek = DAYS_OF_WEEK.filter((_, i) =>
    fields.dayOfWeek.values.some((value) => parseInt(String(value)) % 7 === i),
  );
  // With both kinds of day, cron means either and Temporal means both.
  const days = [
    ...(fields.dayOfMonth.isWildcard ? [] : [{ dayOfMonth }]),
    ...(fields.dayOfWeek.isWildcard ? [] : [{ dayOfWeek }]),
  ];
  const calendars = (days.length > 0 ? days : [{}]).map((day): CalendarSpec => ({ ...time, month, ...day }));
  return { timezone: canonicalZone(timezone), calendars: [...calendars, ...afterGaps(schedule, time, now)] };
}

/** Temporal drops a time that the clocks skip, so the hour after each coming gap gets a calendar of its own. */
function* afterGaps(
  schedule: Schedule,
  time: Record<'second' | 'minute', number[]>,
  now: number,
): Generator<CalendarSpec> {
  const { timezone = 'UTC' } = schedule;
  const changeAfter = (from: number) => clockChange(timezone, from, now + HORIZON);
  for (let change = changeAfter(now - DAY); change; change = changeAfter(change.at)) {
    const { at, shift } = change;
    if (nextFiring(schedule, at - 1) >= at + shift) continue;
    const local = new Date(at + offsetAt(timezone, at));
    yield {
      year: local.getUTCFullYear(),
      month: MONTHS[local.getUTCMonth()],
      dayOfMonth: local.getUTCDate(),
      hour: { start: local.getUTCHours(), end: Math.min(23, local.getUTCHours() + Math.ceil(shift / HOUR) - 1) },
      minute: time.minute.map((minute) => (minute + shift / MINUTE) % 60),
      second: time.second,
    };
  }
}
