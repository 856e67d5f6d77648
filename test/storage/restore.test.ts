import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { DONE, edges, goalsOn } from '../goals/graphs.ts';
import { createDatabase, POSTGRES_URL } from '../support/postgres.ts';
import { stage } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';
import { allEvents, HOUR, later } from './scene.ts';

// A backup is taken with work open. The work is then finished, the store is lost, and the backup is restored.

const scene = stage(() => ({
  members: { ada: { role: 'approver' }, coder: { role: 'agent' } },
  gate: { claim_within: '1d' },
  tools: [{ match: 'shell.run', effect: 'write' }],
}));
const goals = goalsOn(() => scene.server);
const open: Record<string, any> = {};
const SHELL = { body: { tool: 'shell.run', args: { line: 'deploy' }, wait: 0 } };
const askGate = async () =>
  (await scene.server.request('POST', '/gate/tool-call', { ...SHELL, token: await scene.server.tokenOf('coder') }))
    .json;

beforeAll(async () => {
  const { server, post, approve } = scene;
  const { admin } = server;
  const gate = async (...steps: object[]) => server.gate(await server.run({ steps }));
  open.approved = await gate(post('pay', '/approved'));
  await admin.runs.pause(open.approved.run_id);
  await approve(open.approved);
  open.voted = await gate(post('pay', '/voted', {}, { approval: { quorum: 2 } }));
  await (await server.as('ada')).approvals.decide(open.voted.id, { decision: 'approve' });
  open.by_rule = await server.run({
    steps: [{ id: 'nap', wait: { timer: '1h' } }, post('pay', '/by-rule', {}, { skip_approval: true })],
  });
  const nodes = { rest: { wait: { timer: '1h' } }, done: DONE };
  open.goal = await goals.start(nodes, edges('rest woken done'));
  const granted = await gate(post('pay', '/granted'));
  open.grant = await admin.grants.create({ approval_id: granted.id, expires_after: '1d' });
  await server.ended(granted.run_id);
  await approve({ id: (await askGate()).approval_id });
  await admin.automations.save('hourly', {
    name: 'hourly',
    triggers: [{ every: '1h' }],
    steps: [post('pay', '/hourly')],
  });
  await scene.stepReaches(open.by_rule, 'nap', 'waiting');
  scene.answer('/retried', 400);
  open.failed = (await scene.finish({ steps: [post('pay', '/retried', {}, { skip_approval: true })] })).id;
  open.backup = (await server.cli(['storage', 'backup', 'backup.db', '--json'])).json();

  await admin.runs.retry(open.failed);
  await server.ended(open.failed);
  await admin.runs.resume(open.approved.run_id);
  await approve(open.voted);
  await Promise.all([server.ended(open.approved.run_id), server.ended(open.voted.run_id)]);
  expect((await askGate()).decision).toBe('allow');
  await server.cli(['events', '--out', 'mirror.jsonl']);
});

it('restores into an empty store only', async () => {
  const { server } = scene;
  await server.kill();
  server.killTemporal();
  const refused = await server.cli(['storage', 'restore', 'backup.db']);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('already holds other data') });

  rmSync(join(server.folder, '.tollgate'), { recursive: true });
  server.env.TOLLGATE_DATABASE_URL = POSTGRES_URL && (await createDatabase());
  const restored = await server.cli(['storage', 'restore', 'backup.db', '--json']);
  expect(restored.json()).toMatchObject({ held: true, tables: open.backup.tables });
  await server.boot(later(2 * HOUR));
});

it('asks whether an approved write happened, and does not make it again', async () => {
  const question = await scene.server.gate(open.approved.run_id);
  expect(question).toMatchObject({ source: 'uncertain_write', args: open.approved.args });
  await scene.approve(question, { choice: 'mark_done' });
  await scene.server.admin.runs.resume(open.approved.run_id);
  expect((await scene.server.ended(open.approved.run_id)).status).toBe('succeeded');
  expect(scene.sent('/approved')).toHaveLength(1);
});

it('counts no earlier vote, and warns whoever decides', async () => {
  expect(await scene.server.admin.approvals.get(open.voted.id)).toMatchObject({
    status: 'pending',
    votes: [],
    reason: expect.stringContaining(`restored as of ${open.backup.taken_at}, so this may have been done already`),
  });
});

it('gives an outside agent no second leave, and suspends standing grants', async () => {
  const { storage } = scene.server.admin;
  expect(await askGate()).toMatchObject({ status: 401 });
  const { items } = await storage.listSuspended();
  await storage.confirm({ ids: items.filter(({ kind }) => kind !== 'grant').map(({ id }) => id) });
  expect(await askGate()).toMatchObject({ decision: 'deny', reason: expect.stringContaining('restored') });
  expect((await scene.server.admin.grants.get(open.grant.id)).status).toBe('suspended');
});

it('makes up for no firing of a schedule', async () => {
  const events = await allEvents(scene.server, { type: 'storage.restored,trigger.*' });
  const restoredAt = events.find(({ type }) => type === 'storage.restored').at;
  expect(events.filter(({ at, data }) => at >= restoredAt && data.scheduled_at < restoredAt)).toEqual([]);
});

it('lets no rule release a write of a run that was in the backup', async () => {
  const { server } = scene;
  expect((await server.admin.runs.get(open.by_rule)).status).toBe('paused');
  expect((await server.admin.goals.get(open.goal)).status).toBe('paused');
  expect(scene.sent('/by-rule')).toEqual([]);
  const byHand = await server.run({ steps: [scene.post('pay', '/by-hand')] });
  await server.admin.runs.pause(byHand);

  const { resumed } = (await server.cli(['storage', 'resume', '--json'])).json();
  expect(resumed).toEqual(expect.arrayContaining([open.goal, open.by_rule, open.voted.run_id]));
  expect(resumed).not.toContain(byHand);
  const question = await server.gate(open.by_rule);
  expect(question).toMatchObject({ source: 'uncertain_write', reason: expect.stringContaining('restored as of') });
  expect(scene.sent('/by-rule')).toEqual([]);
  await scene.approve(question, { choice: 'run_again' });
  expect((await server.ended(open.by_rule)).status).toBe('succeeded');
  expect((await goals.until(open.goal)).status).toBe('completed');
  expect([scene.sent('/by-rule').length, scene.sent('/voted').length]).toEqual([1, 1]);
});

it('asks before a retry repeats a write of a run that had failed before the backup', async () => {
  await scene.server.admin.runs.retry(open.failed);
  expect((await scene.server.gate(open.failed)).source).toBe('uncertain_write');
  expect(scene.sent('/retried')).toHaveLength(2);
});

it('lets a rule release the write of a run that starts after the restore', async () => {
  expect((await scene.finish({ steps: [scene.post('pay', '/new', {}, { skip_approval: true })] })).status).toBe(
    'succeeded',
  );
});

it('verifies receipts under the lost signing key and the new one', async () => {
  expect((await scene.server.admin.receipts.keys()).items).toHaveLength(2);
  expect(await scene.server.admin.receipts.verify()).toMatchObject({ valid: true });
});

it('does not go on with a mirror of the events that were lost', async () => {
  const refused = await scene.server.cli(['events', '--out', 'mirror.jsonl']);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('the store was restored') });
});

it('holds once, not at every start', async () => {
  await scene.server.kill();
  await scene.server.boot(later(2 * HOUR));
  await eventually(async () => (await scene.server.admin.runs.get(open.voted.run_id)).status === 'waiting');
  expect(await allEvents(scene.server, { type: 'storage.restored' })).toHaveLength(1);
});
