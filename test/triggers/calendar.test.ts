import * as fc from 'fast-check';
import { preview } from '../../core/triggers/preview.ts';
import { latestFiring, nextFiring } from '../../core/triggers/schedule.ts';

const local = (cron: string, timezone: string, after: string, count: number) =>
  preview({ cron, timezone, after, count }, 0).next.map((firing) => firing.local);

it.each([
  [
    '30 2 * * *',
    'America/New_York',
    '2027-03-13',
    '2027-03-13T02:30:00-05:00 2027-03-14T03:30:00-04:00 2027-03-15T02:30:00-04:00',
  ],
  [
    '30 1 * * *',
    'America/New_York',
    '2027-11-06',
    '2027-11-06T01:30:00-04:00 2027-11-07T01:30:00-04:00 2027-11-08T01:30:00-05:00',
  ],
  ['30 1 * * *', 'America/New_York', '2027-11-07T06:10:00Z', '2027-11-08T01:30:00-05:00'],
  ['30 2 * * *', 'America/New_York', '2027-03-14T07:10:00Z', '2027-03-14T03:30:00-04:00'],
  [
    '0 * * * *',
    'America/New_York',
    '2027-11-07T04:30:00Z',
    '2027-11-07T01:00:00-04:00 2027-11-07T01:00:00-05:00 2027-11-07T02:00:00-05:00',
  ],
  ['@daily', 'America/Santiago', '2024-09-07T12:00:00Z', '2024-09-08T01:00:00-03:00 2024-09-09T00:00:00-03:00'],
  ['0 9 * * MON-FRI', 'Asia/Kolkata', '2027-01-08', '2027-01-08T09:00:00+05:30 2027-01-11T09:00:00+05:30'],
  ['30 2 14 3 *', 'America/New_York', '2026-07-01', '2027-03-14T03:30:00-04:00'],
  ['30 1 7 11 *', 'America/New_York', '2027-01-01', '2027-11-07T01:30:00-04:00 2028-11-07T01:30:00-05:00'],
  ['0 0 29 2 *', 'UTC', '2027-01-01', '2028-02-29T00:00:00+00:00'],
])('fires %s in %s after %s at %s', (cron, timezone, after, times) => {
  expect(local(cron, timezone, after, times.split(' ').length)).toEqual(times.split(' '));
});

it('looks no further than the first firing that is ten years away', () => {
  expect(local('0 0 * 2 1#5', 'America/New_York', '2027-01-01', 100)).toEqual(['2044-02-29T00:00:00-05:00']);
});

it('fires a daily schedule once on each local day around a change of the clocks, wherever it is asked from', async () => {
  const changes = fc.constantFrom(
    ['America/New_York', '2027-03-12'],
    ['America/New_York', '2027-11-05'],
    ['Europe/Berlin', '2027-03-26'],
    ['Europe/Berlin', '2027-10-29'],
    ['Australia/Lord_Howe', '2027-04-01'],
    ['Australia/Lord_Howe', '2027-09-30'],
  );
  await fc.assert(
    fc.property(changes, fc.nat(4), fc.nat(59), fc.nat(1e8), ([timezone, after], hour, minute, drift) => {
      const schedule = { cron: `${minute} ${hour} * * *`, timezone };
      const { next } = preview({ ...schedule, after, count: 5 }, 0);
      const days = next.map((firing) => Date.parse(firing.local.slice(0, 10)) / 86_400_000);
      expect(days).toEqual(days.map((_, i) => days[0] + i));

      const moments = next.map(({ at }) => Date.parse(at));
      const now = moments[1] + drift;
      expect(nextFiring(schedule, now)).toBe(moments.find((at) => at > now));
      expect(latestFiring(schedule, moments[0], now)).toBe(moments.findLast((at) => at <= now));
    }),
    { seed: 26, numRuns: 60 },
  );
});

it.each([
  [{ cron: '0 9 * *' }, /five fields/],
  [{ cron: '61 * * * *' }, /not a schedule/],
  [{ cron: '0 0 30 2 *' }, /not a schedule/],
  [{ cron: '@daily', timezone: 'Europe/Berln' }, /Did you mean "Europe\/Berlin"/],
  [{ cron: '@daily', timezone: '+01:00' }, /Unknown time zone/],
  [{ every: '1h', timezone: 'UTC' }, /goes with `cron`/],
  [{}, /either `cron` or `every`/],
])('refuses %j', (schedule, words) => {
  expect(() => preview({ ...schedule, count: 1 }, Date.UTC(2027, 0))).toThrow(words);
});
