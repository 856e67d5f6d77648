import * as fc from 'fast-check';
import { isConfirmation, isQuestion } from '../../core/conversations/intent.ts';
import { ordersRecurrence, readRequest } from '../../core/drafts/requests.ts';
import { completed, readSchedule } from '../../core/drafts/schedules.ts';
import { firings } from '../../core/triggers/schedule.ts';

const meaning = (reading: any) => reading?.schedule?.cron ?? reading?.schedule?.every ?? (reading ? 'asks' : 'unknown');

it.each([
  ['every weekday at 9', '0 9 * * 1,2,3,4,5'],
  ['Mon-Fri 08:15', '15 8 * * 1,2,3,4,5'],
  ['on Mondays, Wednesdays and Fridays at 5:30 p.m.', '30 17 * * 1,3,5'],
  ['at noon on weekends', '0 12 * * 0,6'],
  ['Friday to Monday at midnight', '0 0 * * 0,1,5,6'],
  ['every evening at seven', '0 19 * * *'],
  ['every Tuesday morning at 6', '0 6 * * 2'],
  ['daily at 9am and 5pm', '0 9,17 * * *'],
  ['daily at 12am', '0 0 * * *'],
  ['weekly on Thursday at 14:00', '0 14 * * 4'],
  ['on the 15th of each month at 10', '0 10 15 * *'],
  ['the last day of the month at 18:00', '0 18 L * *'],
  ['hourly', '0 * * * *'],
  ['every half hour', '*/30 * * * *'],
  ['every 2 hours on weekdays', '0 */2 * * 1,2,3,4,5'],
  ['every 90 minutes', '90m'],
  ...['daily', 'weekly', 'monthly at 9', 'every day at 5', 'every night at 2', 'every day at 25:00'].map((text) => [
    text,
    'asks',
  ]),
  ...['every month on the 31st at 9', 'daily at 9:15 and 17:30'].map((text) => [text, 'asks']),
  ...[
    ...['every other Tuesday at 9', 'every 2 weeks', 'every 2 days at 9', 'every 3 Mondays', 'every 0 minutes', 'at 9'],
    ...[
      'the first Monday of the month at 9',
      'every weekday at 9 EST',
      'daily at 9 Mars/Olympus',
      'when a ticket opens',
    ],
    ...['every day except Sunday at 9', 'every hour from 9 to 5', 'Monday at 9 and Friday at 17:00', ''],
  ].map((text) => [text, 'unknown']),
])('reads "%s" as %s', (text, expected) => expect(meaning(readSchedule(text))).toBe(expected));

it.each([
  ['Every weekday at 9, summarise new tickets here', 'summarise new tickets here', '0 9 * * 1,2,3,4,5'],
  ['Could you post the weekly report every Friday at 4pm?', 'post the weekly report', '0 16 * * 5'],
  ['remind me every day at 18:00 Europe/Paris to stretch', 'remind me to stretch', '0 18 * * *'],
  ['At 8 every morning list the top 5 errors', 'list the top 5 errors', '0 8 * * *'],
  ['Every hour the status page must be checked', 'the status page must be checked', '0 * * * *'],
  ['Every day, 10 new words please', '10 new words please', 'asks'],
  ['List the top 10 every day', 'List the top 10', 'asks'],
  ['Every other Tuesday at 9, water the plants', 'water the plants', 'unknown'],
])('splits "%s"', (text, goal, expected) => {
  const request = readRequest(text);
  expect([request.goal, meaning(request.reading)]).toEqual([goal, expected]);
});

it.each([
  'Every weekday at 9 except Fridays, send the digest',
  'Every weekday at 9, except holidays, send the digest',
  'Every day at 9 Berlin time, send the digest',
  'Every day at 9 PST send the digest',
  'Every day at 9, Pacific, send the digest',
  'Send the digest every day at 9 in March',
  'Every day at 9, for a week, send the digest',
  'Send the digest every Monday at 9 and every Friday at 17:00',
  'Every day, send the digest at 9',
  'Send the digest every hour from 9 to 17',
  'Send the digest twice daily at 9',
  'Send the digest on the first Monday of every month at 9',
  'Send the digest every day at 9 thirty',
  'Send the digest every second Monday at 9',
])('takes no part of a schedule for the whole in "%s"', (text) =>
  expect(meaning(readRequest(text).reading)).toMatch(/asks|unknown/),
);

it('completes a schedule with the part that it asked for', () => {
  expect(meaning(readSchedule(completed('every Monday at 5', '5pm')))).toBe('0 17 * * 1');
  expect(meaning(readSchedule(completed('weekly at 9', 'Tuesday')))).toBe('0 9 * * 2');
  expect(meaning(readSchedule(completed('monthly at 9', 'the 3rd')))).toBe('0 9 3 * *');
});

it('tells an order from a remark or a question, and a confirmation from a condition', () => {
  const isOrder = (text: string) => !isQuestion(text) && ordersRecurrence(text);
  const orders = ['Each fortnight, tidy up', 'Can you ping me every day at 9?', 'I want a digest daily at 9'];
  const others = [
    'I swim on Mondays',
    'What happens every Monday?',
    'Send me the weekly report',
    'Every Monday the build fails',
    'Check every ticket',
    'Show each day’s sales',
  ];
  expect([...orders, ...others].filter(isOrder)).toEqual(orders);
  expect(['Yes please!', 'OK', 'yes, but at 10', 'ok?', 'not ok'].filter(isConfirmation)).toEqual([
    'Yes please!',
    'OK',
  ]);
});

it('fires on exactly the days and at the time that were said, and never throws on other words', async () => {
  const NAMES = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];
  const days = fc.uniqueArray(fc.nat(6), { minLength: 1 });
  await fc.assert(
    fc.property(days, fc.nat(23), fc.nat(59), (said, hour, minute) => {
      const time = `${hour % 12 || 12}:${String(minute).padStart(2, '0')} ${hour < 12 ? 'am' : 'PM'}`;
      const { reading }: any = readRequest(`Every ${said.map((day) => NAMES[day]).join(', ')} at ${time}, go`);
      const week = firings(reading.schedule, 0, said.length).map(({ at }) => new Date(at));
      expect(week.map((at) => at.getUTCDay()).sort()).toEqual([...said].sort());
      expect([week[0].getUTCHours(), week[0].getUTCMinutes()]).toEqual([hour, minute]);
    }),
    { seed: 6 },
  );
  const words = fc.constantFrom(
    ...'every at on the of 0 9 24 61 9:75 pm day month last 00th hours min Mon UTC , | to'.split(' '),
  );
  await fc.assert(
    fc.property(fc.array(words, { maxLength: 7 }), (said) => {
      const { reading }: any = readRequest(said.join(' '));
      if (reading?.schedule) expect(firings(reading.schedule, 0, 1)).toHaveLength(1);
    }),
    { seed: 6, numRuns: 2000 },
  );
});
