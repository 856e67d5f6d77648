import { createHash } from 'node:crypto';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { withTemporal } from '../durability/scene.ts';
import { stage } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';
import { DONE, edges, goalsOn, LIST, publish } from './graphs.ts';

const s = stage(() => ({
  members: {
    olga: { role: 'operator' },
    omar: { role: 'operator' },
    ada: { role: 'approver' },
    vera: { role: 'viewer', capabilities: ['orchestration.approve'] },
    bot: { role: 'agent' },
  },
}));
const { start, until, asked } = goalsOn(() => s.server);
const goals = () => s.server.admin.goals;
const FORK = [{ a: {}, b: {}, done: DONE }, edges('a left b', 'a right done', 'b on done')] as const;

it('follows the transitions that its runs name, as their parent, and hands each artifact on', async () => {
  const id = await start(
    {
      plan: {
        inputs: { city: { type: 'string' } },
        artifact: { type: 'plan', value: '${{ input.city }} ${{ goal.hop }}' },
      },
      pause: { wait: { timer: '50ms' } },
      build: {
        transition: "${{ goal.hop < 3 ? 'again' : 'built' }}",
        output: ['${{ artifact.value }}', '${{ goal.objective }}', '${{ goal.wait.timed_out }}'],
        artifact: { type: 'site', value: { from: '${{ artifact.value }}' } },
      },
      done: { ...DONE, artifact_type: 'site' },
    },
    edges(
      ['plan planned pause', { artifact: { type: 'plan', schema: { type: 'string' } } }],
      'pause woken build',
      'build again plan',
      'build built done',
    ),
    { input: { city: 'Oslo' }, as: 'olga' },
  );
  expect(await until(id)).toMatchObject({ status: 'completed', node: 'done', hops: 5, created_by: 'olga' });

  const runs = (await goals().runs(id)).items.reverse();
  expect(runs.map(({ node, hop, requested_by }) => `${node} ${hop} ${requested_by}`)).toEqual([
    'plan 0 olga',
    'build 2 olga',
    'plan 3 olga',
    'build 5 olga',
  ]);
  expect((await s.server.admin.runs.get(runs[3].id)).output).toEqual(['Oslo 3', 'Get it done', false]);
  expect((await goals().handoffs(id)).items[1]).toMatchObject({
    id: runs[1].handoff_id,
    status: 'consumed',
    next_run_id: runs[1].id,
  });
  expect((await goals().artifacts(id)).items.map(({ value }) => value)).toEqual([
    'Oslo 0',
    { from: 'Oslo 0' },
    'Oslo 3',
    { from: 'Oslo 3' },
  ]);
  const child = await withTemporal(s.server, (client) => client.workflow.getHandle(runs[0].id).describe());
  expect(child.parentExecution.workflowId).toBe(id);

  const entries = (await goals().events(id, { type: 'goal.entered' })).items;
  expect(entries[1]).toMatchObject({ actor: null, data: { run_as: 'olga' } });
  expect(await goals().state(id, { cursor: entries[1].seq })).toMatchObject({
    node: 'pause',
    hops: 1,
    nodes: { plan: { state: 'completed' }, pause: { state: 'timer_wait' } },
  });
  expect((await goals().graph(id)).state).toMatchObject({
    status: 'completed',
    nodes: { build: { visits: 2 } },
    edges: { 0: 2, 2: 1, 3: 1 },
  });
});

it('starts once for one key, refuses a missing input at once, and keeps the versions that were pinned', async () => {
  const orchestration = await publish(
    s.server,
    { gate: { wait: { condition: 'go' } }, a: { inputs: { n: { type: 'integer' } }, output: 'old' }, done: DONE },
    edges('gate woken a', 'a on done'),
  );
  await expect(goals().start({ orchestration, objective: 'x' })).rejects.toThrow('input.n: This is required');
  const started = await Promise.all(
    [1, 2, 3].map(() => goals().start({ orchestration, objective: 'x', input: { n: 1 } }, { idempotency_key: 'k' })),
  );
  expect((await goals().list({ orchestration })).items).toEqual([started[0]]);

  await s.server.admin.automations.save(`${orchestration}-a`, {
    name: `${orchestration}-a`,
    steps: [LIST],
    output: 'new',
  });
  await s.server.admin.waits.resolve(started[0].wait_id, {});
  expect((await s.server.admin.runs.get((await until(started[0].id)).run_id)).output).toBe('old');
  await expect((await s.server.as('ada')).goals.start({ orchestration, objective: 'x' })).rejects.toMatchObject({
    status: 403,
  });
  await expect((await s.server.as('bot')).goals.get(started[0].id)).rejects.toMatchObject({ status: 404 });
});

it('awaits a transition when none matches, and lets exactly one of twenty racing emits through', async () => {
  const id = await start(...FORK, { as: 'olga' });
  const stranded = await until(id, 'awaiting_transition');
  expect(stranded.reason).toContain('No transition was named');
  expect((await goals().recovery(id)).actions.map(({ action, transition }) => transition ?? action)).toEqual([
    'left',
    'right',
    'pause',
    'cancel',
  ]);
  await expect((await s.server.as('omar')).goals.emitHandoff(id, { transition: 'left' })).rejects.toThrow('Only olga');
  await expect(goals().emitHandoff(id, { transition: 'lft' })).rejects.toThrow('Did you mean "left"');
  await expect(goals().emitHandoff(id, { transition: 'left', source_run_id: 'run_other' })).rejects.toMatchObject({
    status: 409,
  });
  await expect(goals().complete(id, { transition: 'left' })).rejects.toThrow('into a terminal');

  const emit = (n: number) => goals().emitHandoff(id, { transition: 'left' }, { idempotency_key: `${id} ${n}` });
  const answers = await Promise.allSettled(Array.from({ length: 20 }, (_, n) => emit(n)));
  expect(answers.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
  expect((await until(id)).status).toBe('completed');
  expect(await emit(answers.findIndex(({ status }) => status === 'fulfilled'))).toMatchObject({
    to: 'b',
    emitted_by: 'admin',
  });
  expect((await goals().runs(id)).items).toHaveLength(2);
});

it('asks at an approval edge, even into a terminal, and can be sent that way again after a no', async () => {
  const id = await start(
    { a: { artifact: { type: 'report', value: 7 } }, done: DONE },
    edges(['a on done', { approval: { title: 'Ship ${{ artifact.value }}?', exclude_requester: true } }]),
  );
  const first = await asked(id);
  expect(first).toMatchObject({
    source: 'handoff',
    title: 'Ship 7?',
    run_id: null,
    args: { to: 'done', artifact: { value: 7 } },
  });
  expect([first.approvers, (await goals().get(id)).status]).toEqual([['olga', 'omar', 'ada', 'vera'], 'waiting']);
  await (await s.server.as('ada')).approvals.decide(first.id, { decision: 'reject', reason: 'Not yet' });
  expect((await until(id, 'awaiting_transition')).reason).toContain('rejected by ada: Not yet');

  const { approval_id } = await goals().complete(id);
  const vera = await s.server.as('vera');
  await vera.approvals.decide(approval_id, { decision: 'approve' });
  expect((await until(id)).status).toBe('completed');
  expect((await goals().handoffs(id)).items).toMatchObject([
    { status: 'rejected' },
    { status: 'consumed', artifact: { value: 7 } },
  ]);
  const write = await s.server.gate(await s.server.run({ steps: [s.post('pay', '/pay')] }));
  await expect(vera.approvals.decide(write.id, { decision: 'approve' })).rejects.toMatchObject({ status: 403 });
});

describe('an artifact', () => {
  const digest = createHash('sha256').update('report').digest('hex');
  beforeAll(() => {
    s.server.write('workspace/out/report.txt', 'report');
    symlinkSync(join(s.server.folder, 'tollgate.yaml'), join(s.server.folder, 'workspace/link'));
  });

  it.each([
    [{ path: '../tollgate.yaml' }, 'no ".."'],
    [{ path: '/etc/hostname' }, 'must be relative'],
    [{ path: 'link' }, 'leads out of the workspace'],
    [{ path: 'out' }, 'There is no file'],
    [{ path: 'out/report.txt', digest: 'sha256:00' }, 'does not match'],
    [{ value: 'x'.repeat(300_000) }, 'larger than the limit'],
    [{ type: "${{ 'other' }}" }, 'This edge carries "file"'],
    [{ value: { pages: 0 } }, 'must be >= 1'],
  ])('is refused from a run and from outside alike (%#)', async (faulty, message) => {
    const artifact = { type: 'file', value: {}, ...faulty };
    const contract = { type: 'file', schema: { properties: { pages: { type: 'integer', minimum: 1 } } } };
    const id = await start({ a: { artifact }, done: DONE }, edges(['a on done', { artifact: contract }]));
    expect((await until(id, 'awaiting_transition')).reason).toContain(message);
    await expect(
      goals().complete(id, { artifact: { ...artifact, type: 'type' in faulty ? 'other' : 'file' } }),
    ).rejects.toThrow(message);
    const good = await goals().complete(id, {
      artifact: { type: 'file', value: {}, path: 'out/report.txt', digest: digest.toUpperCase() },
    });
    expect(good).toMatchObject({ status: 'consumed', artifact: { digest: `sha256:${digest}` } });
  });

  it('does not cross if its file changes while people decide', async () => {
    s.server.write('workspace/draft.txt', 'what was shown');
    const id = await start(
      { a: { artifact: { type: 'file', path: 'draft.txt' } }, done: DONE },
      edges(['a on done', { approval: {} }]),
    );
    const approval = await asked(id);
    s.server.write('workspace/draft.txt', 'something else');
    await s.approve(approval);
    expect((await until(id, 'awaiting_transition')).reason).toContain('does not match');
  });
});

it('holds its run’s writes and its next node while it is paused', async () => {
  const id = await start(
    { a: { steps: [s.post('pay', '/paused')] }, done: DONE },
    edges(['a on done', { approval: {} }]),
  );
  const gate = await asked(id);
  await expect(s.server.admin.runs.pause(gate.run_id)).rejects.toThrow(`belongs to ${id}`);
  await goals().pause(id);
  await s.approve(gate);
  expect([(await s.server.admin.runs.get(gate.run_id)).status, s.sent('/paused')]).toEqual(['paused', []]);
  await goals().resume(id);

  const handoff = await asked(id, 'handoff');
  await goals().pause(id);
  await s.approve(handoff);
  await eventually(async () => (await goals().handoffs(id)).items[0].status === 'approved');
  expect((await goals().get(id)).status).toBe('paused');
  await goals().resume(id);
  expect([(await until(id)).status, s.sent('/paused')]).toEqual(['completed', [{}]]);
});

it('parks at a pause terminal, and a resume lets someone choose again', async () => {
  const id = await start(
    { a: { transition: 'unsure' }, review: { terminal: 'pause' }, no: { terminal: 'fail' }, done: DONE },
    edges('a unsure review', 'a bad no', 'a good done'),
  );
  expect(await until(id, 'paused')).toMatchObject({ node: 'review', ended_at: null });
  expect(await goals().resume(id)).toMatchObject({ status: 'awaiting_transition', node: 'a' });
  await goals().complete(id, { transition: 'bad' });
  expect(await goals().recovery(id)).toEqual({ status: 'failed', reason: 'It has reached "no".', actions: [] });
});

it.each([
  ['run', () => ({ steps: [s.post('pay', '/cancelled'), { id: 'w', needs: [], wait: { timer: '1d' } }] }), {}],
  ['wait', () => ({ wait: { approval: {} } }), {}],
  ['handoff', () => ({}), { approval: {} }],
])('cancels its %s with it, and withdraws the card', async (_, node, more) => {
  const id = await start({ a: node(), done: DONE }, edges(['a woken done', more]));
  const approval = await asked(id);
  expect(await goals().cancel(id, { reason: 'No longer needed' })).toMatchObject({
    status: 'cancelled',
    reason: 'No longer needed',
  });
  expect((await s.server.admin.approvals.get(approval.id)).status).toBe('cancelled');
  const parts = await Promise.all([goals().waits(id), goals().handoffs(id)]);
  expect(new Set(parts.flatMap(({ items }: any) => items.map(({ status }) => status)))).toEqual(new Set(['cancelled']));
  await withTemporal(s.server, (client) => client.workflow.getHandle(id).result());
  await expect(goals().pause(id)).rejects.toMatchObject({ status: 409 });
});

it.each([
  ['retry', 1],
  ['rerun', 2],
] as const)('fails with its run, and comes back by %s', async (action, reads) => {
  s.answer(`/flaky-${action}`, 400);
  const id = await start(
    { a: { steps: [s.get('first', `/first-${action}`), s.get('flaky', `/flaky-${action}`)] }, done: DONE },
    edges('a on done'),
  );
  expect(await until(id)).toMatchObject({ status: 'failed', reason: expect.stringContaining('stopped at flaky') });
  expect((await goals().recovery(id)).actions.map((one) => one.action)).toEqual(['retry', 'rerun']);
  await goals()[action](id);
  expect([(await until(id)).status, s.world.calls(`/first-${action}`).length]).toEqual(['completed', reads]);
});

it('retries from a named step after an on_failure write, without repeating an earlier write', async () => {
  s.answer('/report', 400);
  const released = { skip_approval: true };
  const steps = [s.post('pay', '/paid', {}, released), s.get('report', '/report')];
  const on_failure = [s.post('alert', '/alert', {}, released)];
  const id = await start({ a: { steps, on_failure }, done: DONE }, edges('a on done'));
  await until(id);
  await expect(goals().retry(id)).rejects.toMatchObject({ status: 409, problem: { rollback_step: 'alert' } });
  expect((await s.server.cli(['goal', 'retry', id, '--from-step', 'report'])).code).toBe(0);
  expect([(await until(id)).status, s.sent('/paid').length]).toEqual(['completed', 1]);
});

it('takes the edge of a named decision or a time-out', async () => {
  const nodes = {
    ask: { wait: { approval: { decisions: ['ship', 'reject'] } } },
    idle: { wait: { condition: 'c', timeout: '50ms', on_timeout: 'resume' } },
    no: { terminal: 'fail' },
    done: DONE,
  };
  const id = await start(nodes, edges('ask ship no', 'ask reject idle', 'idle woken no', 'idle timed_out done'));
  await s.reject(await asked(id));
  expect((await until(id)).status).toBe('completed');
});

it('does not let its owner take the edge that people refused, but lets them ask again', async () => {
  const nodes = {
    review: { wait: { approval: { decisions: ['ship', 'hold'] } } },
    park: { terminal: 'pause' },
    done: DONE,
  };
  const id = await start(nodes, edges('review ship done', 'review hold park'), { as: 'olga' });
  const owner = (await s.server.as('olga')).goals;
  await s.approve(await asked(id), { choice: 'hold' });
  await until(id, 'paused');
  await owner.resume(id);
  for (const send of [owner.emitHandoff, owner.complete])
    await expect(send(id, { transition: 'ship' })).rejects.toMatchObject({ status: 403 });
  expect((await owner.recovery(id)).actions.map(({ action, transition }) => transition ?? action)).toEqual([
    'hold',
    'rerun',
    'pause',
    'cancel',
  ]);
  await owner.rerun(id);
  await s.approve(await asked(id), { choice: 'ship' });
  expect((await until(id)).status).toBe('completed');
});

it('keeps what it has read from its owner’s memory from other readers, in artifacts and later runs', async () => {
  const olga = await s.server.as('olga');
  await olga.memory.add({ text: 'The safe opens with walnut' });
  const recall = {
    steps: [{ id: 'r', tool: 'memory.search', args: { query: 'safe' } }],
    artifact: { type: 'x', value: '${{ steps.r }}' },
  };
  const id = await start(
    { recall, b: { output: '${{ artifact.value }}' }, done: DONE },
    edges('recall on b', 'b on done'),
    { as: 'olga' },
  );
  const { run_id } = await until(id);
  const seenBy = async ({ goals, runs }) =>
    JSON.stringify([await goals.handoffs(id), await goals.artifacts(id), await runs.get(run_id)]);
  expect((await seenBy(olga)).match(/walnut/g)).toHaveLength(3);
  expect(await seenBy(await s.server.as('omar'))).not.toContain('walnut');
});

it('leaves a question about a write open when it is cancelled', async () => {
  s.answer('/doubt', 500);
  const id = await start(
    { a: { steps: [s.post('pay', '/doubt', {}, { skip_approval: true })] }, done: DONE },
    edges('a on done'),
  );
  const question = await asked(id, 'uncertain_write');
  await goals().cancel(id);
  await s.approve(question, { choice: 'mark_done' });
  await s.stepReaches(question.run_id, 'pay', 'succeeded');
  expect([(await goals().get(id)).status, s.sent('/doubt')]).toEqual(['cancelled', [{}]]);
});

it('is run and steered from the command line', async () => {
  const name = await publish(s.server, { ...FORK[0], a: { inputs: { code: { type: 'string' } } } }, [...FORK[1]]);
  const { id } = (await s.server.cli(['goal', 'start', name, 'Ship', 'it', '-i', 'code=7', '--json'])).json();
  await until(id, 'awaiting_transition');
  expect((await s.server.cli(['goals', id])).stdout).toMatch(
    new RegExp(`Ship it[^]*0 of 100 hops[^]*goal emit ${id} left`),
  );
  await s.server.cli(['goal', 'emit', id, 'left', '--artifact', '{"type":"note"}']);
  expect(await s.server.cli(['goal', 'follow', id])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('completed at done'),
  });
  expect((await s.server.cli(['goal', 'history', id])).stdout).toMatch(/a +left +b +consumed +run_\w+ +note/);
  expect((await s.server.cli(['goal', 'state', id])).stdout).toMatch(/done +completed +1/);
});
