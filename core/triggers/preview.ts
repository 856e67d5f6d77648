import { strayKeys } from '../documents/companions.ts';
import { invalid } from '../errors.ts';
import { firings } from './schedule.ts';
import type { Preview, PreviewQuery } from './schema.ts';
import { scheduleProblems } from './validate.ts';

const [EARLIEST, LATEST] = [Date.UTC(1971, 0), Date.UTC(3000, 0)];

export function preview({ after, count, ...schedule }: PreviewQuery, now: number): Preview {
  const from = after === undefined ? now : Date.parse(after);
  const problems = [...strayKeys(schedule, { timezone: ['cron'] }), ...scheduleProblems(schedule)];
  if ((schedule.cron === undefined) === (schedule.every === undefined))
    problems.push({ path: [], message: 'Give either `cron` or `every`.' });
  if (from < EARLIEST || from >= LATEST) problems.push({ path: ['after'], message: 'Give a year from 1971 to 2999.' });
  if (problems.length > 0) throw invalid('The schedule', problems);
  return { next: firings(schedule, from, count) };
}
