import { call, desk, say } from '../agents/desk.ts';
import { withTemporal } from '../durability/scene.ts';
import { eventually } from '../support/wait.ts';
import { DONE, edges, goalsOn } from './graphs.ts';

const s = desk(() => ({ members: { olga: { role: 'operator' } } }));
const { start, until, asked } = goalsOn(() => s.server);
const goals = () => s.server.admin.goals;
const loopOf = (hops: number, more = {}) =>
  [
    { a: { transition: `\${{ goal.hop < ${hops} ? 'again' : 'enough' }}`, ...more }, done: DONE },
    edges('a again a', 'a enough done'),
  ] as const;

it('pauses at its last hop until the limit is raised, with a short history and a state for every cursor', async () => {
  const id = await start(...loopOf(55), { policy: { max_hops: 2 } });
  const raise = await asked(id);
  expect(raise).toMatchObject({ source: 'budget', args: { max_hops: 4 } });
  expect(await goals().get(id)).toMatchObject({ status: 'paused', hops: 2 });
  await expect(goals().resume(id)).rejects.toMatchObject({ status: 409 });
  await s.approve(raise, { choice: 'raise', value: { max_hops: 60 } });
  await eventually(async () => (await goals().get(id)).ended_at, 150_000);
  expect(await goals().budgets(id)).toMatchObject({ hops: 55, max_hops: 60 });

  const { historyLength } = await withTemporal(s.server, (client) => client.workflow.getHandle(id).describe());
  expect(historyLength).toBeLessThan(300);
  const entries = (await goals().events(id, { type: 'goal.entered' })).items;
  for (const hop of [0, 24, 25, 26, 51])
    expect(await goals().state(id, { cursor: entries[hop].seq })).toMatchObject({
      hops: hop,
      nodes: { a: { visits: hop + 1, run_id: entries[hop].data.run_id } },
    });
}, 200_000);

it('fails at its last hop if it is set to, or if nobody raises it', async () => {
  expect(await until(await start(...loopOf(9), { policy: { max_hops: 1, on_limit: 'fail' } }))).toMatchObject({
    status: 'failed',
    hops: 1,
  });
  const id = await start(...loopOf(9), { policy: { max_hops: 1 } });
  await s.approve(await asked(id), { choice: 'stop' });
  expect(await until(id)).toMatchObject({ status: 'failed', reason: expect.stringContaining('not raised') });
});

it('stops a run in the middle at the deadline, and lets it go on once that is moved', async () => {
  const steps = [{ id: 'nap', wait: { condition: 'late' } }, s.post('pay', '/late', {}, { skip_approval: true })];
  const id = await start(...loopOf(0, { steps }), { policy: { deadline: '2s' } });
  const raise = await asked(id, 'budget');
  expect((await s.server.admin.runs.get((await goals().get(id)).run_id)).status).toBe('paused');
  await s.approve(raise, { choice: 'raise', value: { deadline: '1 day' } });
  await s.server.admin.waits.resolve((await eventually(async () => (await goals().waits(id)).items[0])).id, {});
  expect([(await until(id)).status, s.sent('/late')]).toEqual(['completed', [{}]]);
});

it('expires at the deadline if it is set to fail, and cancels its run', async () => {
  const goal = await until(
    await start(...loopOf(0, { steps: [s.post('pay', '/never')] }), { policy: { deadline: '1s', on_limit: 'fail' } }),
  );
  expect([goal.status, (await s.server.admin.runs.get(goal.run_id)).status]).toEqual(['expired', 'cancelled']);
});

it('holds a cap on tokens across runs and inside one', async () => {
  const usage = { prompt_tokens: 100, completion_tokens: 900 };
  const script = s.script([say('One', { usage }), { ...call(['file_list', {}]), usage }, say('Two', { usage })]);
  const id = await start(...loopOf(1, { steps: [script.step({ tools: ['file.list'] })] }), {
    policy: { max_tokens: 3200 },
  });
  const raise = await asked(id, 'budget');
  expect(raise).toMatchObject({
    tool: 'budget.raise_goal',
    step_id: 'work',
    spend: { tokens: 1000, caps: [{ scope: 'goal', tokens: 2000 }] },
  });
  expect(await goals().get(id)).toMatchObject({ status: 'paused', hops: 1, spend: { tokens: 2000 } });
  await s.approve(raise, { choice: 'raise' });
  expect(await until(id)).toMatchObject({ status: 'completed', spend: { tokens: 3000 } });
  expect((await goals().state(id)).spend).toEqual((await goals().get(id)).spend);
});

it('stands still once its owner may no longer run it', async () => {
  const id = await start({ w: { wait: { condition: 'go' } }, a: {}, done: DONE }, edges('w woken a', 'a on done'), {
    as: 'olga',
  });
  await s.server.kill();
  s.server.write('tollgate.yaml', s.server.read('tollgate.yaml').replace('operator', 'viewer'));
  await s.server.boot();
  await s.server.admin.waits.resolve((await goals().get(id)).wait_id, {});
  expect(await until(id, 'paused')).toMatchObject({
    hops: 0,
    reason: expect.stringContaining('olga, who may no longer'),
  });
  await expect((await s.server.as('olga')).goals.resume(id)).rejects.toMatchObject({ status: 403 });
});
