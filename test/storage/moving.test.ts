import { join } from 'node:path';
import { startPostgres } from '../../scripts/postgres.js';
import { temporalOf } from '../durability/scene.ts';
import { DONE, edges, goalsOn } from '../goals/graphs.ts';
import { Project, Server } from '../support/server.ts';
import { eventually } from '../support/wait.ts';
import { allEvents, crashing, HOUR, later, save } from './scene.ts';

// One sealed deployment goes from SQLite and the embedded Temporal server to PostgreSQL and an empty cluster, and back.
// Each test goes on from the one before.

let server: Server;
let cluster: Server;
let postgres: Awaited<ReturnType<typeof startPostgres>>;
let onPostgres: object;
const parked: Record<string, any> = {};
const goals = goalsOn(() => server);
const approve = ({ id }) => server.admin.approvals.decide(id, { decision: 'approve' });
const nap = { id: 'nap', wait: { timer: '1h' } };
const TO_POSTGRES = ['storage', 'migrate', '--from', 'sqlite', '--to', 'postgres'];
const TO_SQLITE = ['storage', 'migrate', '--from', 'postgres', '--to', 'sqlite'];

/** With neither the config nor the sealing key at hand. */
async function keyless(args: string[], env: object) {
  const bare = new Project();
  return bare.cli([...args, '--data-dir', join(server.folder, '.tollgate')], env).finally(() => bare.remove());
}

beforeAll(async () => {
  const env = { TOLLGATE_DATABASE_URL: undefined };
  const prepare = (fresh: Server) => fresh.cli(['keys', 'generate', 'master.key']);
  [server, cluster, postgres] = await Promise.all([
    Server.start({ sealing: { key_file: 'master.key' } }, { env, prepare }),
    Server.start({}, { env }),
    startPostgres(),
  ]);
  onPostgres = { TOLLGATE_DATABASE_URL: postgres.url, TOLLGATE_DATABASE_SCHEMA: 'moved' };

  const { admin } = server;
  parked.done = await server.run({ steps: [save('done.txt')] });
  await approve(await server.gate(parked.done));
  await server.ended(parked.done);
  parked.gate = await server.gate(await server.run({ steps: [save('gated.txt')] }));
  parked.before_nap = await server.gate(await server.run({ steps: [save('early.txt'), nap] }));
  parked.asleep = await server.run({ steps: [nap] });
  parked.lone = await admin.approvals.request({ title: 'Soon over', args: {}, approval: { expires_after: '1h' } });
  const nodes = { rest: { wait: nap.wait }, work: { steps: [save('goal.txt')] }, done: DONE };
  parked.goal = await goals.start(nodes, edges('rest woken work', 'work worked done'));
  await admin.automations.save('hourly', { name: 'hourly', triggers: [{ every: '1h' }], steps: [nap] });
  await admin.memory.add({ text: 'The quarterly figures are due on Friday', scope: 'tenant' });
  await eventually(async () => (await admin.waits.list({ status: 'waiting' })).items.length >= 2);
  parked.events = await allEvents(server);
});

afterAll(async () => {
  await Promise.all([server?.remove(), cluster?.remove()]);
  postgres?.remove();
});

it('refuses while a server uses the source', async () => {
  const refused = await server.cli(TO_POSTGRES, onPostgres);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('is in use by process') });
});

it('lets no server start on a copy that was cut short, and finishes it when run again', async () => {
  await server.kill();
  server.killTemporal();
  const killed = await keyless(TO_POSTGRES, { ...onPostgres, ...crashing('"table":"events"', 'after') });
  expect(killed.code).toBeNull();
  const address = temporalOf(cluster).address;
  await expect(server.boot({ ...onPostgres, TEMPORAL_ADDRESS: address })).rejects.toThrow('an unfinished copy');

  const resumed = await keyless(TO_POSTGRES, onPostgres);
  expect(resumed).toMatchObject({ code: 0, stderr: expect.stringMatching(/resuming events: \d+ of \d+ rows/) });
  await expect(server.boot({ TEMPORAL_ADDRESS: address })).rejects.toThrow(/moved to PostgreSQL at .*, schema moved/);
});

it('carries on with approvals, waits, schedules and goals on PostgreSQL and an empty cluster', async () => {
  await server.boot({ ...onPostgres, TEMPORAL_ADDRESS: temporalOf(cluster).address, ...later(2 * HOUR) });
  const { admin } = server;
  expect((await allEvents(server)).slice(0, parked.events.length)).toEqual(parked.events);

  await approve(parked.gate);
  await approve(parked.before_nap);
  await approve(await goals.asked(parked.goal));
  expect((await server.ended(parked.gate.run_id)).status).toBe('succeeded');
  expect((await server.ended(parked.asleep)).status).toBe('succeeded');
  expect((await goals.until(parked.goal)).status).toBe('completed');
  expect([server.read('workspace/gated.txt'), server.read('workspace/goal.txt')]).toEqual(['saved', 'saved']);
  await eventually(async () => (await admin.approvals.get(parked.lone.id)).status === 'expired');
  await eventually(async () => (await admin.events.list({ type: 'trigger.fired' })).items.length > 0);
  await eventually(async () => (await admin.waits.list({ run_id: parked.before_nap.run_id })).items.length > 0);

  await admin.memory.add({ text: 'The figures for May were late', scope: 'tenant' });
  expect((await admin.memory.search({ query: 'figures' })).items).toHaveLength(2);
  expect(await admin.receipts.verify()).toMatchObject({ valid: true });
});

it('refuses while a server uses PostgreSQL, but backs it up', async () => {
  const refused = await server.cli(TO_SQLITE, onPostgres);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('Stop every Tollgate') });
  expect((await server.cli(['storage', 'backup', 'backup.db'], onPostgres)).code).toBe(0);
});

it('moves back into the folder that it left, and wakes the workflows that slept there', async () => {
  parked.events = await allEvents(server);
  await server.kill();
  server.killTemporal();
  expect((await keyless(TO_SQLITE, onPostgres)).code).toBe(0);

  // The embedded server last saw this run at its gate, and has no timer for the wait that came after it.
  await server.boot(later(4 * HOUR));
  expect((await server.ended(parked.before_nap.run_id)).status).toBe('succeeded');
  expect((await allEvents(server)).slice(0, parked.events.length)).toEqual(parked.events);
  expect((await server.admin.memory.search({ query: 'figures' })).items).toHaveLength(2);
  expect(await server.admin.receipts.verify()).toMatchObject({ valid: true });
});
