import { correctDueTime } from '../../core/triggers/schedule.ts';

const toTime = (text: string) => Date.parse(`2027-03-${text}Z`);
const NOW = toTime('10T08:30:01');

it.each([
  ['keeps the next firing', { every: '2s' }, '10T08:30:02', '10T08:30:02'],
  ['tolerates skew between processes', { every: '2s' }, '10T08:30:40', '10T08:30:40'],
  ['resumes an interval that is an hour ahead', { every: '2s' }, '10T09:30:02', '10T08:30:02'],
  ['resumes a cron with no time of day', { cron: '*/5 * * * *' }, '10T09:35:00', '10T08:35:00'],
  ['does not repeat a daily firing that was made early', { cron: '0 9 * * *' }, '11T09:00:00', '11T09:00:00'],
  ['does not repeat two firings of one day', { cron: '0,20 9 * * *' }, '11T09:00:00', '11T09:00:00'],
  ['resumes a daily cron that is weeks ahead', { cron: '0 9 * * *' }, '30T09:00:00', '10T09:00:00'],
])('correctDueTime %s', (_, schedule, stored, expected) => {
  expect(correctDueTime(schedule, toTime(stored), NOW)).toBe(toTime(expected));
});
