import { parseConfig } from '../../core/config/parse.ts';
import { newWait } from '../../core/waits/render.ts';
import { compiledVersion } from '../../services/automations/versions.ts';
import { forgetDeliveries, receiveWebhook } from '../../services/triggers/receive.ts';
import { openWait } from '../../services/waits/record.ts';
import { PAYMENTS, SECRET, unique } from '../waits/scene.ts';
import { workshop } from './workshop.ts';

const shop = workshop({ webhooks: { payments: { ...PAYMENTS, keep_for: '2d' } } });

const deliver = (order: string, id = unique()) =>
  receiveWebhook(shop.tenant, 'payments', {
    headers: { authorization: `Bearer ${SECRET}`, 'idempotency-key': id },
    bytes: Buffer.from(JSON.stringify({ order })),
  });

function open(key: string, more = {}) {
  const place = { id: unique(), goal_id: 'goal_1', step_id: 'paid', requested_by: 'admin' };
  const circumstances = { config: shop.tenant.config, scope: {}, now: Date.now() };
  return shop.tenant.store.write((tx) =>
    openWait(tx, newWait({ webhook: 'payments', key, ...more }, place, circumstances)),
  );
}

it('keeps an early delivery for keep_for, and its event id for thirty days', async () => {
  shop.at('2027-01-01');
  await Promise.all([deliver('a', 'event-a'), deliver('b')]);
  shop.at('2027-01-02T23:59:59Z');
  expect((await open('a')).status).toBe('woken');
  shop.at('2027-01-03');
  expect((await open('b')).status).toBe('waiting');
  for (const [day, duplicate] of [
    ['2027-01-30', true],
    ['2027-01-31', false],
  ] as const) {
    shop.at(day);
    await forgetDeliveries(shop.tenant);
    expect(await deliver('a', 'event-a')).toMatchObject({ duplicate });
  }
});

it('lets a timeout that has passed beat a delivery, although no timer has fired yet', async () => {
  shop.at('2027-02-01');
  const { id } = await open('late', { timeout: '1h' });
  shop.at('2027-02-01T01:00:00Z');
  expect(await deliver('late')).toMatchObject({ waits: [], kept: true });
  expect((await shop.tenant.store.read.waits.find(id)).status).toBe('timed_out');
});

it('has the sender try again when there is no room to keep a delivery, and still wakes waits', async () => {
  shop.at('2027-03-01');
  const filler = { position: 1e9, webhook: 'payments', key: 'x', digest: '', triggered: [], delivery: {} };
  await shop.tenant.store.write((tx) =>
    tx.waits.kept.add({ ...filler, bytes: 100 * 2 ** 20, keep_until: Date.now() + 1000 }),
  );
  await expect(deliver('c', 'event-c')).rejects.toMatchObject({ type: 'too_many' });
  const { id } = await open('c');
  expect(await deliver('c', 'event-c')).toMatchObject({ duplicate: false, waits: [id] });
});

it.each([
  [{ scheme: 'bearer', secret: '' }, /anyone could deliver/],
  [{ scheme: 'bearer', secret: 's', key: 'body.order' }, /the same for every delivery/],
  [{ scheme: 'bearer', secret: 's', id: '${{ input.id }}' }, /Unknown variable "input"/],
  [{ scheme: 'standard-webhooks', secret: 'not base64' }, /then base64/],
])('refuses the webhook %j', (webhook, words) => {
  expect(() => parseConfig(JSON.stringify({ webhooks: { webhook } }), {})).toThrow(words);
});

it('keeps nothing of a version whose commit failed', async () => {
  const definition = { name: 'undone', steps: [{ id: 'lost', wait: { timer: '1d' } }] };
  const failing = shop.tenant.store.write(async (tx) => {
    await tx.automations.add({ name: 'undone', version: 1, definition, created_by: 'admin', created_at: tx.at }, '');
    await compiledVersion(shop.tenant, 'undone', 1, tx);
    throw new Error('undone');
  });
  await expect(failing).rejects.toThrow('undone');
  await shop.save('undone', {});
  expect((await compiledVersion(shop.tenant, 'undone', 1)).steps).toMatchObject([{ id: 'w' }]);
});
