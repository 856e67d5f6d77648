import { randomUUID } from 'node:crypto';
import { callbackDelay } from '../../core/approvals/external.ts';
import { parseConfig } from '../../core/config/parse.ts';
import { withTemporal } from '../durability/scene.ts';
import { stage } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';

const on = stage((world) => ({
  members: {
    service: { role: 'agent' },
    other: { role: 'agent' },
    ada: { role: 'approver' },
    ops: { role: 'operator' },
  },
  http: { allow: [world.host], headers: { [world.host]: { authorization: 'Bearer the-operators-own' } } },
  tools: [
    { match: 'approval.callback', when: `args.url.startsWith('${world.url}/hooks/')` },
    { match: 'bank.wire', risk: 'high', approval: { quorum: 2 } },
    { match: 'bank.close', deny: true },
    { match: 'bank.tip', risk: 'low' },
  ],
  approval_policy: { auto_approve: [{ risk: 'low', tool: 'bank.*' }] },
}));

const REQUEST = { title: 'Ship it?', args: { version: 7 } };
const ask = async (more = {}, member = 'service', options = {}) =>
  (await on.server.as(member)).approvals.request({ ...REQUEST, ...more }, options);
const hook = (name: string) => ({ callback: { url: `${on.world.url}/hooks/${name}` } });
const refusal = (status: number, text = '') => ({ status, message: expect.stringContaining(text) });

describe('POST /approvals', () => {
  it('opens an approval that people decide like any other, and that only its own agent sees', async () => {
    const approval = await ask({ run_id: 'run_posing', agent: 'deployer' });
    expect(approval).toMatchObject({ ...REQUEST, source: 'external', status: 'pending', run_id: 'outside-run_posing' });
    await expect((await on.server.as('other')).approvals.get(approval.id)).rejects.toMatchObject({ status: 404 });
    await expect(on.approve(approval, { args: { version: 8 } })).rejects.toMatchObject({ status: 422 });
    await on.approve(approval);
    expect(await on.receipts(approval.run_id)).toMatchObject([
      { source: 'external', decision: 'approve', requested_by: 'service', args_hash: approval.args_hash },
    ]);
  });

  it('gives repeats of one key the same approval, in its current state', async () => {
    const again = () => ask({}, 'service', { idempotency_key: 'once' });
    const [first, second] = await Promise.all([again(), again()]);
    expect(second.id).toBe(first.id);
    await on.reject(first);
    expect(await again()).toMatchObject({ id: first.id, status: 'rejected' });
  });

  it('lets `tools` tighten or deny it, and no rule answer it', async () => {
    const wire = await ask({ tool: 'bank.wire', risk: 'low', approval: { quorum: 1 } });
    expect(wire).toMatchObject({ risk: 'high', quorum: 2 });
    expect((await ask({ tool: 'bank.tip' })).status).toBe('pending');
    await expect(ask({ tool: 'bank.close', run_id: 'closing' })).rejects.toMatchObject(refusal(403, 'tools[2]'));
    expect(await on.receipts('closing')).toMatchObject([{ decision: 'deny', tool: 'bank.close' }]);
  });

  it('refuses what nobody could approve, and a member who starts nothing', async () => {
    await expect(ask({ approval: { approvers: ['adda'] } })).rejects.toMatchObject(refusal(422, 'ada'));
    await expect(ask({ approval: { quorum: 9 } })).rejects.toMatchObject(refusal(422, '9 approvers'));
    await expect(ask({}, 'ada')).rejects.toMatchObject({ status: 403 });
  });

  it('is withdrawn by its requester or an operator, until it is decided', async () => {
    const withdraw = async (member: string, { id }) => (await on.server.as(member)).approvals.withdraw(id);
    const [first, second, decided] = await Promise.all([ask(), ask(), ask()]);
    await expect(withdraw('other', first)).rejects.toMatchObject({ status: 404 });
    await expect(withdraw('ada', first)).rejects.toMatchObject({ status: 403 });
    const cancelled = await withdraw('service', first);
    expect(cancelled.status).toBe('cancelled');
    expect(await withdraw('service', first)).toEqual(cancelled);
    expect((await withdraw('ops', second)).winning_decision.actor).toBe('ops');
    await expect(on.approve(first)).rejects.toMatchObject({ status: 409 });

    await on.approve(decided);
    await expect(withdraw('service', decided)).rejects.toMatchObject({ problem: { current_status: 'approved' } });
    const step = await on.server.gate(await on.server.run({ steps: [on.post('a', '/a')] }));
    await expect(withdraw('admin', step)).rejects.toMatchObject(refusal(409, 'POST /approvals'));
  });
});

describe('a URL callback', () => {
  it('carries only the id, with no credentials, and is sent again until it is taken', async () => {
    on.answer('/hooks/flaky', 503);
    const approval = await ask(hook('flaky?key=hidden-in-the-url'));
    expect(JSON.stringify(approval)).not.toContain('hidden');
    await on.approve(approval);
    await eventually(() => on.sent('/hooks/flaky').length === 2);
    expect(on.sent('/hooks/flaky')).toEqual([{ approval_id: approval.id }, { approval_id: approval.id }]);
    expect(on.world.calls('/hooks/flaky')[0].headers.authorization).toBeUndefined();
    expect(on.server.process.stderr).not.toContain('hidden');
  });

  it('tells of an expiry', async () => {
    const { id } = await ask({ ...hook('expired'), approval: { expires_after: '100ms' } });
    await eventually(() => on.sent('/hooks/expired').length > 0);
    expect((await on.server.admin.approvals.get(id)).status).toBe('expired');
  });

  it('follows no redirect, and stops at a 410, which shows on the approval', async () => {
    const statuses = [307, 410];
    on.world.on(
      '/hooks/gone',
      (_, response) => void response.writeHead(statuses.shift(), { location: '/moved' }).end(),
    );
    const { id } = await on.reject(await ask(hook('gone')));
    const failure = await eventually(async () => (await on.server.admin.approvals.get(id)).delivery_failures[0]);
    expect(failure).toMatchObject({ destination: 'callback', error: `${on.world.host} answered 410.` });
    expect(on.sent('/moved')).toEqual([]);
  });

  it('must be within http.allow, and within a rule unless an admin names it', async () => {
    const aim = (url: string, member: string) => ask({ callback: { url } }, member);
    await expect(aim(`${on.server.url}/healthz`, 'admin')).rejects.toMatchObject(refusal(422, 'http.allow'));
    for (const path of ['/refunds', '/hooks/../refunds'])
      await expect(aim(on.world.url + path, 'service')).rejects.toMatchObject(refusal(403, 'approval.callback'));
    expect((await aim(`${on.world.url}/refunds`, 'admin')).status).toBe('pending');
  });

  it('waits ever longer, up to an hour, and gives up after three days', () => {
    const HOUR = 3_600_000;
    expect([0, 5000, 5 * HOUR, 73 * HOUR].map((ms) => callbackDelay(ms))).toEqual([1000, 5000, HOUR, null]);
    expect([30_000, 9 * HOUR].map((ms) => callbackDelay(0, ms))).toEqual([30_000, HOUR]);
  });

  it('is still sent after kill -9', async () => {
    on.answer('/hooks/late', ...Array(20).fill(503));
    await on.approve(await ask(hook('late')));
    await on.server.kill();
    const before = on.sent('/hooks/late').length;
    on.answer('/hooks/late');
    await on.server.boot();
    await eventually(() => on.sent('/hooks/late').length > before);
  });
});

it('signals only a workflow whose memo names the signal, and so none of Tollgate’s own', () =>
  withTemporal(on.server, async ({ workflow }) => {
    const signal = `tollgate.${randomUUID()}`;
    const start = (memo: Record<string, unknown>) =>
      workflow.start('theirs', { taskQueue: 'theirs', workflowId: randomUUID(), memo });
    const [willing, unwilling] = await Promise.all([start({ [signal]: true }), start({ other: true })]);
    const own = await ask();
    const targets = [willing.workflowId, unwilling.workflowId, own.id];
    for (const workflow_id of [...targets, 'missing']) {
      const { id } = await on.approve(await ask({ callback: { workflow_id, signal } }));
      await eventually(() =>
        workflow
          .getHandle(id)
          .result()
          .then(() => true),
      );
    }
    const signalsOf = async (id: string) =>
      (await workflow.getHandle(id).fetchHistory()).events.flatMap(
        (event) => event.workflowExecutionSignaledEventAttributes?.signalName ?? [],
      );
    expect(await Promise.all(targets.map(signalsOf))).toEqual([[signal], [], []]);
    await expect(ask({ callback: { workflow_id: willing.workflowId, signal: 'other' } })).rejects.toMatchObject(
      refusal(422, 'tollgate.'),
    );
  }));

it.each([
  ['{ task_queue: q }', 'Give either'],
  ['{ module: a.js, activities: [a] }', 'Give either'],
  ['{}', 'Give either'],
  ['{ task_queue: q, activities: [{ name: a, efect: read }] }', 'functions.f.activities[0]'],
])('refuses the function source %s', (source, message) => {
  expect(() => parseConfig(`functions: { f: ${source} }`, {})).toThrow(message);
});
