import * as fc from 'fast-check';
import { matchTriggers } from '../../core/triggers/ids.ts';
import { controlTrigger } from '../../services/triggers/manage.ts';
import { receiveWebhook } from '../../services/triggers/receive.ts';
import { PAYMENTS, SECRET } from '../waits/scene.ts';
import { workshop } from './workshop.ts';

const fixture = workshop({ webhooks: { payments: PAYMENTS } });
const ADMIN = { member: 'admin', role: 'admin', credential: { id: 'none', created_by: null } } as const;
const [DAILY, HOURLY, WEEKLY] = [{ cron: '@daily' }, { cron: '@hourly' }, { cron: '@weekly' }];

const listTriggers = (automation: string) => fixture.tenant.store.read.triggers.matching({ automation });

it('keeps the id, pause and next firing of schedules without an id when another is inserted above', async () => {
  fixture.at('2027-03-01T00:30:00Z');
  await fixture.save('schedules', { triggers: [DAILY, HOURLY] });
  await controlTrigger(fixture.tenant, ADMIN, { automation: 'schedules', id: 'cron' }, 'pause');
  fixture.at('2027-03-01T01:10:00Z');
  await fixture.save('schedules', { triggers: [WEEKLY, DAILY, HOURLY] });
  expect(await listTriggers('schedules')).toMatchObject([
    { id: 'cron', definition: DAILY, paused_by: 'admin', due_at: null },
    { id: 'cron-2', definition: HOURLY, paused_by: null, due_at: Date.parse('2027-03-01T01:00:00Z') },
    { id: 'cron-3', definition: WEEKLY, paused_by: null, due_at: Date.parse('2027-03-07T00:00:00Z') },
  ]);
});

it('keeps a webhook trigger paused, and its event ids deduplicated, when another is inserted above', async () => {
  const createTrigger = (type: string) => ({ webhook: 'payments', if: `event.type == '${type}'` });
  const deliverEvent = (type: string, id: string) =>
    receiveWebhook(fixture.tenant, 'payments', {
      headers: { authorization: `Bearer ${SECRET}`, 'idempotency-key': id },
      bytes: Buffer.from(JSON.stringify({ type })),
    });
  await fixture.save('webhooks', { triggers: [createTrigger('refund')] });
  const { runs } = await deliverEvent('refund', 'event-1');
  await controlTrigger(fixture.tenant, ADMIN, { automation: 'webhooks', id: 'payments' }, 'pause');
  await fixture.save('webhooks', { triggers: [createTrigger('dispute'), createTrigger('refund')] });

  expect(await deliverEvent('refund', 'event-1')).toMatchObject({ duplicate: true, runs });
  expect(await deliverEvent('refund', 'event-2')).toMatchObject({
    runs: [],
    skipped: [{ trigger: 'payments', reason: 'paused' }],
  });
  expect((await deliverEvent('dispute', 'event-3')).runs).toHaveLength(1);
});

it.each([
  ['is given an id', [{ id: 'nightly', ...DAILY }, HOURLY], ['nightly paused', 'cron-2']],
  ['declares its generated id and changes', [HOURLY, { id: 'cron', ...WEEKLY }], ['cron-2', 'cron paused']],
  ['loses its id to a new trigger', [{ id: 'cron', ...WEEKLY }, DAILY, HOURLY], ['cron', 'cron-3 paused', 'cron-2']],
  ['changes its input below a new one', [WEEKLY, { ...DAILY, input: {} }, HOURLY], ['cron-3', 'cron paused', 'cron-2']],
  ['changes its schedule', [HOURLY, WEEKLY], ['cron-2', 'cron paused']],
  ['changes from cron to every', [{ every: '1d' }, HOURLY], ['every paused', 'cron-2']],
  ['is removed', [HOURLY], ['cron-2']],
  ['is replaced by a webhook', [{ webhook: 'payments' }, HOURLY], ['payments', 'cron-2']],
  ['could be either of two', [WEEKLY, { cron: '@yearly' }, HOURLY], ['cron paused', 'cron-3 paused', 'cron-2']],
])('matches a paused trigger that %s', (_change, definitions, expected) => {
  const previous = [
    { id: 'cron', definition: DAILY, paused_by: 'admin' },
    { id: 'cron-2', definition: HOURLY, paused_by: null },
  ];
  const matches = matchTriggers(previous, definitions);
  expect(matches.map(({ id, paused_by }) => (paused_by ? `${id} paused` : id))).toEqual(expected);
});

it('keeps the id and pause of each unchanged trigger through any insertion, removal and reordering', async () => {
  const definitions = [DAILY, HOURLY, WEEKLY, { every: '1h' }, { every: '2h' }, { id: 'named', cron: '@yearly' }];
  const version = fc.shuffledSubarray([...definitions, { webhook: 'a' }, { webhook: 'a', if: 'true' }]);
  await fc.assert(
    fc.property(version, version, fc.func(fc.boolean()), (first, second, isPaused) => {
      const previous = matchTriggers([], first).map(({ id, definition }) => ({
        id,
        definition,
        paused_by: isPaused(id) ? 'admin' : null,
      }));
      const matches = matchTriggers(previous, second);
      expect(new Set(matches.map(({ id }) => id)).size).toBe(second.length);
      for (const trigger of previous.filter(({ definition }) => second.includes(definition)))
        expect(matches[second.indexOf(trigger.definition)]).toMatchObject(trigger);
    }),
    { seed: 19, numRuns: 300 },
  );
});
