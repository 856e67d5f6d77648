import { stage, statuses } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';
import { deliver, eventsOf, PAYMENTS, refusalOf, unique, waitOf } from './scene.ts';

const scene = stage(() => ({
  webhooks: { payments: PAYMENTS },
  members: {
    ada: { role: 'approver' },
    grace: { role: 'approver' },
    olga: { role: 'operator' },
    bot: { role: 'agent', capabilities: ['orchestration.resolve_wait'] },
    coder: { role: 'agent' },
  },
}));

const waiting = (wait: object, more = {}) => ({ steps: [{ id: 'w', wait, ...more }], output: '${{ steps.w }}' });

async function park(wait: object, more = {}) {
  const run_id = await scene.server.run(waiting(wait, more));
  return { ...(await waitOf(scene.server, run_id)), run_id };
}

describe('a timer', () => {
  it('ends no sooner than its delay, which may come from an expression', async () => {
    const run = await scene.finish(
      { inputs: { delay: { type: 'string' } }, ...waiting({ timer: '${{ input.delay }}' }) },
      { delay: '300ms' },
    );
    const wait = await scene.server.admin.waits.get(run.steps[0].wait_id);
    expect(run).toMatchObject({ status: 'succeeded', output: { timed_out: false, by: null } });
    expect(Date.parse(wait.ended_at) - Date.parse(wait.started_at)).toBeGreaterThanOrEqual(300);
  });

  it('waits for a moment in any offset, and not at all for one that has passed', async () => {
    const year = new Date().getUTCFullYear() + 2;
    expect((await park({ until: `${year}-01-31T09:00:00+01:00` })).wake_at).toBe(`${year}-01-31T08:00:00.000Z`);
    expect((await scene.finish(waiting({ until: '2020-01-01' }))).status).toBe('succeeded');
  });

  it('fails its step, naming the value, when an expression gives no time', async () => {
    const run = await scene.finish(waiting({ timer: '${{ "soon" }}' }));
    expect(run.error).toMatchObject({ status: 'failed', message: expect.stringMatching(/`timer` gave "soon"/) });
  });

  it('is ended early only by someone who may control runs', async () => {
    const { id, run_id } = await park({ timer: '2d' });
    expect(await refusalOf((await scene.server.as('bot')).waits.resolve(id))).toMatchObject({ status: 404 });
    await (await scene.server.as('olga')).waits.resolve(id);
    expect((await scene.server.ended(run_id)).output).toMatchObject({ by: 'olga' });
  });
});

describe('an approval wait', () => {
  it('gives the decision that a quorum named', async () => {
    const approval = {
      title: 'Ship ${{ 1 + 1 }}?',
      decisions: ['ship', 'hold'],
      quorum: 2,
      approvers: ['ada', 'grace'],
    };
    const { run_id, approval_id } = await park({ approval });
    expect(await scene.server.gate(run_id)).toMatchObject({
      source: 'wait',
      title: 'Ship 2?',
      choices: ['ship', 'hold'],
    });
    for (const member of ['ada', 'grace'])
      await (
        await scene.server.as(member)
      ).approvals.decide(approval_id, { decision: 'approve', choice: 'hold', value: 3 });
    expect((await scene.server.ended(run_id)).output).toMatchObject({ decision: 'hold', value: 3, by: 'grace' });
    expect(await scene.receipts(run_id)).toMatchObject([{ approval_id, status: 'approved' }]);
  });

  it('is never resolved in place of its approvers, and rejecting it ends the run', async () => {
    const { id, run_id, approval_id } = await park({ approval: { decisions: ['approve', 'reject'] } });
    expect(await refusalOf(scene.server.admin.waits.resolve(id))).toMatchObject({ status: 409, approval_id });
    await scene.reject({ id: approval_id }, 'not now');
    expect((await scene.server.ended(run_id)).error).toMatchObject({
      status: 'rejected',
      message: expect.stringContaining('not now'),
    });
  });

  it('expires its approval when it times out, and resumes with no decision', async () => {
    const run = await scene.finish(waiting({ approval: {}, timeout: '200ms', on_timeout: 'resume' }));
    expect(run.output).toMatchObject({ timed_out: true, decision: null });
    expect((await scene.server.admin.approvals.get(run.steps[0].approval_id)).status).toBe('expired');
  });

  it('can still be decided after it has escalated', async () => {
    const { id, run_id, approval_id } = await park({
      approval: {},
      timeout: '200ms',
      on_timeout: 'escalate',
      escalate_to: ['grace'],
    });
    await eventually(async () => (await scene.server.admin.waits.get(id)).escalated_at);
    expect(await scene.approve({ id: approval_id })).toMatchObject({ status: 'approved', escalated_to: ['grace'] });
    expect((await scene.server.ended(run_id)).output).toMatchObject({ decision: 'approve' });
  });
});

describe('a condition', () => {
  const schema = { type: 'object', properties: { total: { type: 'number' } }, required: ['total'] };

  it('is found by its key, and resolved by an agent with a payload that fits', async () => {
    const key = unique();
    const { id, run_id } = await park({ condition: key, schema });
    const bot = await scene.server.as('bot');
    expect((await bot.waits.list({ key })).items).toMatchObject([{ id, schema }]);
    expect(await refusalOf(bot.waits.resolve(id, { payload: { total: 'x' } }))).toMatchObject({
      status: 422,
      problems: [{ path: ['payload', 'total'] }],
    });
    expect(await refusalOf(bot.waits.resolve(id, { payload: 'x'.repeat(70_000) }))).toMatchObject({ status: 413 });
    await bot.waits.resolve(id, { payload: { total: 5, note: '${{ 1 + 1 }}' } });
    expect((await scene.server.ended(run_id)).output).toMatchObject({
      payload: { total: 5, note: '${{ 1 + 1 }}' },
      by: 'bot',
    });
  });

  it('is hidden from other agents, and is not an approver’s to resolve', async () => {
    const { id } = await park({ condition: unique() });
    const coder = await scene.server.as('coder');
    expect(await refusalOf(coder.waits.get(id))).toMatchObject({ status: 404 });
    expect((await coder.waits.list()).items).toEqual([]);
    expect(await refusalOf((await scene.server.as('ada')).waits.resolve(id))).toMatchObject({ status: 403 });
  });

  it('has one winner when it is raced, and takes the winner’s payload again', async () => {
    const { id, run_id } = await park({ condition: unique() });
    const resolve = (payload: number) => refusalOf(scene.server.admin.waits.resolve(id, { payload }));
    const refusals = await Promise.all([0, 1, 2, 3].map(resolve));
    const winner = refusals.indexOf(undefined);
    expect(refusals.filter(Boolean)).toMatchObject(Array(3).fill({ status: 409, current_status: 'woken' }));
    expect(await resolve(winner)).toBeUndefined();
    expect((await scene.server.ended(run_id)).output).toMatchObject({ payload: winner });
    expect(await eventsOf(scene.server, 'wait.woken', run_id)).toHaveLength(1);
  });

  it('waits once for each item of a loop, and obeys `if` and `check`', async () => {
    const step = { for_each: [1, 2, 3], if: 'item != 2', check: 'result.payload == "ok"', on_error: 'continue' };
    const run_id = await scene.server.run(waiting({ condition: 'item-${{ item }}' }, step));
    await eventually(async () => (await eventsOf(scene.server, 'wait.started', run_id)).length === 2);
    const { items } = await scene.server.admin.waits.list({ run_id });
    expect(items.map(({ key }) => key)).toEqual(['item-3', 'item-1']);
    for (const { id, item } of items) await scene.server.admin.waits.resolve(id, { payload: item ? 'no' : 'ok' });
    expect((await scene.server.ended(run_id)).output).toMatchObject([{ payload: 'ok' }, null, null]);
  });
});

describe('a webhook wait', () => {
  it.each([
    ['an event id', unique()],
    ['no event id', undefined],
  ])('wakes once for a delivery with %s that came twice before it began, and not for another key', async (_, id) => {
    const [order, other] = [unique(), unique()];
    for (let i = 0; i < 2; i++)
      expect((await deliver(scene.server, { order }, { id })).json).toMatchObject({ kept: true });
    const wait = { webhook: 'payments', key: order };
    const run_id = await scene.server.run({
      steps: [
        { id: 'first', wait },
        { id: 'second', wait },
      ],
    });
    const second = await waitOf(scene.server, run_id, 'second');
    expect((await deliver(scene.server, { order: other })).json.waits).toEqual([]);
    expect((await scene.server.admin.waits.get(second.id)).status).toBe('waiting');
    expect((await scene.server.admin.runs.get(run_id)).steps[0].result).toMatchObject({ body: { order } });
    expect(await eventsOf(scene.server, 'wait.woken', run_id)).toHaveLength(1);
  });

  it('takes 7 for "7", and wakes every wait that has the key', async () => {
    const waits = [
      await park({ webhook: 'payments', key: '7' }),
      await park({ webhook: 'payments', key: '${{ 3 + 4 }}' }),
    ];
    expect((await deliver(scene.server, { order: 7 })).json).toMatchObject({
      waits: waits.map(({ id }) => id),
      kept: false,
    });
    for (const { run_id } of waits) expect((await scene.server.ended(run_id)).status).toBe('succeeded');
  });

  it('passes over deliveries that its `if` does not pick, early or late', async () => {
    const order = unique();
    await deliver(scene.server, { order, type: 'created' });
    const { run_id } = await park({ webhook: 'payments', key: order, if: 'body.type == "paid"' });
    expect((await deliver(scene.server, { order })).json.waits).toEqual([]);
    await deliver(scene.server, { order, type: 'paid' });
    expect((await scene.server.ended(run_id)).output).toMatchObject({ event: { type: 'paid' } });
  });

  it('spends no delivery on a run that was cancelled', async () => {
    const { id, run_id, key } = await park({ webhook: 'payments', key: unique() });
    await scene.server.admin.runs.cancel(run_id);
    expect((await deliver(scene.server, { order: key })).json).toMatchObject({ waits: [], kept: true });
    expect(await scene.server.admin.waits.get(id)).toMatchObject({ status: 'cancelled', ended_by: 'admin' });
  });
});

describe('a timeout', () => {
  it.each([
    [undefined, 'expired'],
    ['cancel', 'cancelled'],
    ['resume', 'succeeded'],
  ])('with on_timeout: %s leaves the run %s, and refuses a late answer', async (on_timeout, status) => {
    const run = await scene.finish(waiting({ condition: unique(), timeout: '100ms', on_timeout }));
    expect(run.status).toBe(status);
    expect(await refusalOf(scene.server.admin.waits.resolve(run.steps[0].wait_id))).toMatchObject({
      status: 409,
      current_status: 'timed_out',
    });
  });

  it('stops the run’s other waits, and a retry waits afresh', async () => {
    const run_id = await scene.server.run({
      steps: [
        { id: 'ask', wait: { approval: {} } },
        { id: 'brief', needs: [], wait: { condition: unique(), timeout: '100ms' } },
      ],
    });
    const run = await scene.server.ended(run_id);
    expect(statuses(run)).toEqual({ ask: 'cancelled', brief: 'expired' });
    expect((await scene.server.admin.approvals.get(run.steps[0].approval_id)).status).toBe('cancelled');
    await scene.server.admin.runs.retry(run_id);
    await scene.server.ended(run_id);
    expect(await eventsOf(scene.server, 'wait.started', run_id)).toHaveLength(4);
  });
});

it('lists, shows and resolves from the command line', async () => {
  const { id, run_id, key } = await park({ condition: unique() });
  expect((await scene.server.cli(['waits', '--key', key])).stdout).toMatch(new RegExp(`${id} +${run_id} +w +waiting`));
  expect((await scene.server.cli(['resolve', id, '--payload', '{"paid":true}'])).stdout).toBe(`${id}: woken\n`);
  expect((await scene.server.cli(['waits', id])).stdout).toContain('"paid": true');
});

it('loses no timer, no wait and no early delivery to kill -9', async () => {
  const [order, condition] = [unique(), await park({ condition: unique() })];
  await deliver(scene.server, { order });
  const timer = await scene.server.run({
    steps: [
      { id: 'nap', wait: { timer: '1s' } },
      { id: 'paid', wait: { webhook: 'payments', key: order } },
    ],
  });
  await eventually(async () => (await eventsOf(scene.server, 'wait.started', timer)).length);
  await scene.server.kill();
  await scene.server.boot();
  await scene.server.admin.waits.resolve(condition.id);
  for (const run_id of [timer, condition.run_id]) expect((await scene.server.ended(run_id)).status).toBe('succeeded');
});
