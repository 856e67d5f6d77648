import { call, mcpClient } from '../gate/agents.ts';
import { stage } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';
import { DONE, edges, goalsOn, LIST } from './graphs.ts';

const s = stage(() => ({
  members: {
    planner: {
      role: 'agent',
      capabilities: ['orchestration.write', 'orchestration.resolve_wait'],
      may_run: ['look', 'sly'],
    },
    rival: { role: 'agent', capabilities: ['orchestration.write', 'orchestration.resolve_wait'], may_run: ['look'] },
    coder: { role: 'agent' },
    ada: { role: 'approver' },
  },
}));
const { until } = goalsOn(() => s.server);
const clients = [];
afterEach(() => Promise.all(clients.splice(0).map((client) => client.close())));
beforeAll(() =>
  Promise.all(['look', 'secret'].map((name) => s.server.admin.automations.save(name, { name, steps: [LIST] }))),
);

async function as(member: string) {
  const client = await mcpClient(s.server, member);
  clients.push(client);
  return Object.assign(async (name: string, args = {}) => (await call(client, name, args)).structuredContent, {
    names: async () => (await client.listTools()).tools.map(({ name }) => name),
  });
}

it('lets an agent take a goal from a draft to its end, with a person deciding the handoff', async () => {
  const [agent, rival, ada] = [await as('planner'), await as('rival'), await as('ada')];
  const look = { automation: 'look' };
  const draft = {
    ...{
      name: 'launch',
      root: 'a',
      nodes: { a: look, w: { wait: { condition: 'ready' } }, b: look, no: { terminal: 'fail' }, done: DONE },
    },
    edges: edges(['a go w', { approval: {} }], 'a stop no', 'w woken b', 'b good done', 'b bad no'),
  };
  expect(await agent('orchestration_create_draft', { ...draft, root: 'x', idempotency_key: '1' })).toMatchObject({
    revision: 1,
    valid: false,
  });
  expect(await agent('orchestration_create_draft', { ...draft, idempotency_key: '2' })).toMatchObject({
    status: 'precondition_failed',
  });
  await agent('orchestration_create_draft', { ...draft, revision: 1, idempotency_key: '2' });
  expect(await agent('orchestration_validate', { name: 'launch' })).toMatchObject({ valid: true });
  expect(await rival('orchestration_publish', { name: 'launch', idempotency_key: '3' })).toMatchObject({
    status: 'not_found',
  });
  expect(await agent('orchestration_publish', { name: 'launch', idempotency_key: '3' })).toMatchObject({ version: 1 });

  const request = { orchestration: 'launch', objective: 'Launch', idempotency_key: '4' };
  const { id: goal_id } = await agent('goal_start', request);
  expect((await agent('goal_start', request)).id).toBe(goal_id);
  expect(await agent('goal_start', { ...request, objective: 'Other' })).toMatchObject({ status: 'conflict' });

  await until(goal_id, 'awaiting_transition');
  expect((await agent('goal_get', { goal_id })).actions[0]).toMatchObject({ transition: 'go', allowed: true });
  expect(await rival('goal_cancel', { goal_id, idempotency_key: '5' })).toMatchObject({ status: 'not_found' });
  const { id: handoff_id } = await agent('handoff_emit', {
    goal_id,
    transition: 'go',
    artifact: { type: 'plan', value: 1 },
    idempotency_key: '5',
  });
  const vote = { goal_id, handoff_id, decision: 'approve', idempotency_key: '6' };
  expect(await agent('handoff_approve', vote)).toMatchObject({ status: 'forbidden' });
  expect(await ada('handoff_approve', vote)).toMatchObject({ status: 'approved' });

  const wait_id = await eventually(async () => (await agent('goal_get', { goal_id })).wait_id);
  expect(await agent('wait_inspect', { wait_id })).toMatchObject({ kind: 'condition', key: 'ready' });
  expect(await ada('wait_resolve', { wait_id, idempotency_key: '7' })).toMatchObject({ status: 'forbidden' });
  await agent('wait_resolve', { wait_id, idempotency_key: '7' });
  await until(goal_id, 'awaiting_transition');
  await agent('goal_complete', { goal_id, idempotency_key: '8' });
  expect(await agent('goal_get', { goal_id })).toMatchObject({ status: 'completed', created_by: 'planner' });
  expect((await agent('goal_artifacts', { goal_id })).items).toMatchObject([{ type: 'plan', value: 1 }]);
});

it('does not let an agent reach an automation by publishing a graph under a name that it may run', async () => {
  const agent = await as('planner');
  await agent('orchestration_create_draft', {
    name: 'sly',
    root: 'a',
    nodes: { a: { automation: 'secret' }, done: DONE },
    edges: edges('a on done'),
    idempotency_key: 'a',
  });
  await agent('orchestration_publish', { name: 'sly', idempotency_key: 'b' });
  expect(await agent('goal_start', { orchestration: 'sly', objective: 'x', idempotency_key: 'c' })).toMatchObject({
    status: 'forbidden',
  });
});

it('lists for each member only the tools that they could use', async () => {
  expect((await (await as('coder')).names()).filter((name) => /^(goal|orch|handoff|wait_(r|i))/.test(name))).toEqual(
    [],
  );
  const planner = await (await as('planner')).names();
  expect([planner.includes('goal_start'), planner.includes('handoff_approve')]).toEqual([true, false]);
});
