import { statSync } from 'node:fs';
import { join } from 'node:path';
import { sql } from 'kysely';
import { openPostgres } from '../../store/postgres.ts';
import { openForReading } from '../../store/transfer/backup.ts';
import { tablesIn } from '../../store/transfer/journal.ts';
import { DONE, edges, goalsOn, LIST } from '../goals/graphs.ts';
import { POSTGRES_URL } from '../support/postgres.ts';
import { Server } from '../support/server.ts';
import { eventually } from '../support/wait.ts';
import { allEvents, DAY, later, save } from './scene.ts';

// The same store is swept on its first day, after 40 days with the defaults, and after 100 with more asked for.

const CONFIG = { webhooks: { orders: { scheme: 'bearer', secret: 'a-secret-for-tests', keep_for: '1y' } } };
const LASTING = { approval: { expires_after: '1y' } };
let server: Server;
const made: Record<string, any> = {};
const goals = goalsOn(() => server);
const approve = ({ id }, more = {}) => server.admin.approvals.decide(id, { decision: 'approve', ...more });
const get = (path: string) => server.request('GET', path);
const start = (name: string, idempotency_key: string) => server.admin.runs.start(name, {}, { idempotency_key });
const deliver = () =>
  server.request('POST', '/webhooks/orders', {
    token: 'a-secret-for-tests',
    body: {},
    headers: { 'idempotency-key': 'e1' },
  });

async function restart(days: number, retention: object) {
  await server.kill();
  server.write('tollgate.yaml', { ...CONFIG, retention });
  await server.boot(later(days * DAY));
}

/** The tables in which any value mentions an id. */
async function mentioning(id: string) {
  const store = POSTGRES_URL
    ? await openPostgres(server.env.TOLLGATE_DATABASE_URL, () => undefined)
    : { ...openForReading(join(server.folder, '.tollgate/tollgate.db')), close: () => store.db.destroy() };
  const found = [];
  for (const table of await tablesIn(store))
    if (JSON.stringify((await sql`SELECT * FROM ${sql.id(table)}`.execute(store.db)).rows).includes(id))
      found.push(table);
  await store.close();
  return found;
}

beforeAll(async () => {
  server = await Server.start(CONFIG);
  const { admin } = server;
  await admin.automations.save('gated', { name: 'gated', steps: [save('a.txt', LASTING)] });
  await admin.automations.save('hooked', { name: 'hooked', triggers: [{ webhook: 'orders' }], steps: [LIST] });
  made.open = (await start('gated', 'open')).id;
  made.done = (await start('gated', 'done')).id;
  made.rejected = (await start('gated', 'rejected')).id;
  await approve((made.approval = await server.gate(made.done)));
  await approve(await server.gate(made.rejected), { decision: 'reject' });
  [made.hooked] = (await deliver()).json.runs;
  made.asking = await admin.approvals.request({ title: 'Open', args: {}, ...LASTING });
  made.lone = await admin.approvals.request({ title: 'Settled', args: {} });
  await approve(made.lone);
  made.note = await admin.memory.add({ text: 'An old note' });
  await admin.kb.collections.save('handbook');
  await admin.kb.documents.save('handbook', 'leave', { text: 'Leave is thirty days.' } as any);

  made.open_goal = await goals.start(
    { work: {}, rest: { wait: { timer: '1y' } }, done: DONE },
    edges('work ok rest', 'rest woken done'),
  );
  const again = { transition: "${{ goal.hop < 51 ? 'again' : 'enough' }}" };
  made.goal = await goals.start({ work: again, done: DONE }, edges('work again work', 'work enough done'), {
    policy: { max_hops: 60 },
  });
  await Promise.all([made.done, made.rejected, made.hooked].map((id) => server.ended(id)));
  expect((await goals.until(made.goal)).status).toBe('completed');
  made.state = await admin.goals.state(made.goal);
  made.events = await allEvents(server);
  made.receipts = (await admin.receipts.list()).items;
});
afterAll(() => server?.remove());

it('removes nothing that is young, and empties the write-ahead log', async () => {
  const { json } = await server.cli(['storage', 'sweep', '--json']);
  expect(new Set(Object.values(json()))).toEqual(new Set([0]));
  if (!POSTGRES_URL) expect(statSync(join(server.folder, '.tollgate/tollgate.db-wal')).size).toBeLessThan(100_000);
});

describe('after 40 days', () => {
  let sweeps: any[];
  beforeAll(async () => {
    await restart(40, { snapshots: 1 });
    sweeps = await Promise.all([1, 2, 3].map(() => server.admin.storage.sweep()));
  });

  it('removes each old thing once, however many sweep at once', async () => {
    const total = (what: string) => sweeps.reduce((sum, sweep) => sum + sweep[what], 0);
    expect(['snapshots', 'idempotency_keys', 'runs', 'goals', 'approvals', 'notes'].map(total)).toEqual([
      1, 2, 0, 0, 0, 0,
    ]);
    expect(total('events')).toBeGreaterThan(200);
    expect(new Set(Object.values(await server.admin.storage.sweep()))).toEqual(new Set([0]));
  });

  it('keeps every event and key of open work', async () => {
    const before = (test) => made.events.filter(test);
    expect(await allEvents(server, { run_id: made.open })).toEqual(before(({ run_id }) => run_id === made.open));
    expect((await get(`/events?goal_id=${made.open_goal}&cursor=0`)).json.items).toEqual(
      before(({ goal_id }) => goal_id === made.open_goal),
    );
    expect(await mentioning(made.asking.id)).toContain('events');
    expect(await mentioning(made.lone.id)).not.toContain('events');
    expect((await start('gated', 'open')).id).toBe(made.open);
  });

  it('answers 410 for a cursor that is no longer kept, and names the oldest that is', async () => {
    const { json } = await get('/events?cursor=1');
    expect(json).toMatchObject({ status: 410, type: 'gone' });
    const stream = await server.request('GET', '/events/stream', { headers: { 'last-event-id': '1' } });
    const others = [`/events?run_id=${made.done}&cursor=0`, `/goals/${made.goal}/events?cursor=0`];
    expect([stream, ...(await Promise.all(others.map(get)))].map(({ status }) => status)).toEqual([410, 410, 410]);

    const kept = (await allEvents(server)).map(({ seq }) => seq);
    expect(kept).toEqual(kept.map((_, i) => Number(json.oldest_cursor) + 1 + i));
    expect((await get(`/events?cursor=${json.oldest_cursor}`)).status).toBe(200);
    const mirror = await server.cli(['events', '--follow', '--cursor', '1']);
    expect(mirror).toMatchObject({ code: 1, stderr: expect.stringContaining(`still kept is ${json.oldest_cursor}`) });
  });

  it('replays a goal from its last snapshot on, and not before', async () => {
    expect(await server.admin.goals.state(made.goal)).toEqual(made.state);
    const entered = made.events.filter(({ goal_id, type }) => goal_id === made.goal && type === 'goal.entered');
    expect((await get(`/goals/${made.goal}/state?cursor=${entered[51].seq}`)).json).toMatchObject({ hops: 51 });
    expect((await get(`/goals/${made.goal}/state?cursor=${entered[30].seq}`)).status).toBe(410);
  });

  it('keeps a finished run’s ending, so that it can be waited for and retried', async () => {
    expect((await allEvents(server, { run_id: made.done })).map(({ type }) => type)).toEqual(['run.succeeded']);
    expect((await server.ended(made.done)).status).toBe('succeeded');
    await server.admin.runs.retry(made.rejected);
    await server.gate(made.rejected);
  });
});

describe('after 100 days, with finished work kept for 7', () => {
  beforeAll(async () => {
    await server.admin.automations.save('plain', { name: 'plain', steps: [LIST] });
    made.keyed = (await server.ended((await start('plain', 'recent')).id)).id;
    await restart(100, { finished: '7d', notes: '7d', idempotency_keys: '90d', sweep_every: '1s' });
    await eventually(() => server.process.stderr.includes('Retention has swept'));
  });

  it('sweeps by itself, and leaves only the receipts of finished work', async () => {
    expect(await mentioning(made.done)).toEqual(['receipts']);
    expect(await mentioning(made.approval.id)).toEqual(['receipts']);
    expect(await mentioning(made.lone.id)).toEqual(['receipts']);
    expect(await mentioning(made.goal)).toEqual([]);
    expect(await mentioning(made.note.id)).toEqual([]);
    expect((await server.admin.kb.search({ query: 'leave' })).items).toHaveLength(1);
    expect((await server.admin.receipts.list()).items.slice(0, made.receipts.length)).toEqual(made.receipts);
    expect(await server.admin.receipts.verify()).toMatchObject({ valid: true });
  });

  it('keeps what an idempotency key or a seen delivery points at', async () => {
    expect(await start('plain', 'recent')).toMatchObject({ id: made.keyed, status: 'succeeded' });
    expect((await deliver()).json).toMatchObject({ duplicate: true, runs: [made.hooked] });
    expect((await server.admin.runs.get(made.hooked)).status).toBe('succeeded');
  });

  it('leaves open work able to finish, and an open goal its finished runs', async () => {
    expect((await server.admin.goals.runs(made.open_goal)).items).toHaveLength(1);
    for (const id of [made.open, made.rejected]) {
      await approve(await server.gate(id));
      expect((await server.ended(id)).status).toBe('succeeded');
    }
    expect((await approve(made.asking)).status).toBe('approved');
  });
});
