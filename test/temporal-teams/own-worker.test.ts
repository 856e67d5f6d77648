import { readFileSync } from 'node:fs';
import { Client } from '@temporalio/client';
import { parse } from 'yaml';
import { teamActivityTools } from '../../tools/team-activities.ts';
import { stage } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';
import { startTeam } from './team.ts';

const WORKFLOWS = `
import { CancellationScope, isCancellation } from '@temporalio/workflow';
export const ask = (request) => requestApproval(request);
export const askTwo = () => Promise.allSettled([1, 2].map((n) => requestApproval({ title: 'One of two', args: { n } })))
  .then((ends) => ends.map(({ status }) => status));
export const askBriefly = () => CancellationScope.withTimeout(1, () => requestApproval({ title: 'Brief', args: {} }))
  .catch((error) => isCancellation(error));
`;
const ACTIVITIES = `
import { activityInfo } from '@temporalio/activity';
/** Calls the outside service, then ends as it answers. */
export async function send({ path }) {
  const { activityId, attempt } = activityInfo();
  const options = { method: 'POST', headers: { 'content-type': 'application/json' } };
  const answer = await fetch(process.env.WORLD + path, { ...options, body: JSON.stringify({ activityId, attempt }) });
  if (answer.status === 404) throw ApplicationFailure.retryable('No such invoice.', 'UnknownInvoice');
  if (answer.status === 400) throw ApplicationFailure.nonRetryable('It broke halfway.', 'Broken');
  if (!answer.ok) throw new Error('The line went dead.');
  return answer.json();
}
export const sendSafely = send;
export const findId = async () => ({ id: JSON.rawJSON('8123456789012345671') });
`;
const EXAMPLE = parse(readFileSync('examples/temporal/tollgate.yaml', 'utf8'));
const { accounts } = EXAMPLE.functions;

const on = stage(() => ({
  ...EXAMPLE,
  functions: {
    accounts: {
      ...accounts,
      start_within: '25s',
      activities: [...accounts.activities, 'send', 'sendSafely', 'absent'],
    },
    exact: { task_queue: 'accounts', exact_numbers: true, activities: [{ name: 'findId', effect: 'read' }] },
    nobody: { task_queue: 'nobody', start_within: '1s', activities: ['send'] },
  },
  tools: [{ match: 'accounts.sendSafely', idempotent: true }],
}));

/** What the team's worker meets on its way to Tollgate. By default, nothing. */
const way = { dropsCallback: false, answersToLose: 0, hidesOutcome: false };
let team: Awaited<ReturnType<typeof startTeam>>;
beforeAll(async () => {
  const forward = async ({ method, path, headers, json }, response) => {
    const { authorization, 'idempotency-key': key } = headers;
    const body = way.dropsCallback && json ? { ...json, callback: undefined } : json;
    const answer = await on.server
      .request(method, path, { body, headers: { authorization, ...(key && { 'idempotency-key': key }) } })
      .catch(() => undefined);
    if (method === 'GET' && way.hidesOutcome) return void response.destroy();
    if (!answer || (path === '/approvals' && way.answersToLose-- > 0)) return void response.destroy();
    response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') }).end(answer.text);
    if (path === '/approvals' && answer.json.id)
      for (const more of ['', '/withdraw']) on.world.on(`/approvals/${answer.json.id}${more}`, forward);
  };
  on.world.on('/approvals', forward);
  const env = { WORLD: on.world.url, TOLLGATE_URL: on.world.url };
  team = await startTeam(on.server, { 'workflows.js': WORKFLOWS, 'activities.js': ACTIVITIES }, env);
});
afterEach(() => Object.assign(way, { dropsCallback: false, answersToLose: 0, hidesOutcome: false }));
afterAll(() => team?.stop());

const REQUEST = { title: 'Go on?', args: { n: 1 } };
const approvalOf = ({ workflowId }) => on.server.gate(workflowId);
const eventsOf = async (workflow, kind: string) =>
  (await workflow.fetchHistory()).events.flatMap((event) => event[`${kind}EventAttributes`] ?? []);
const requestsOf = async ({ workflowId }) =>
  (await on.server.admin.events.list({ run_id: workflowId, type: 'approval.requested' })).items;

describe('requestApproval', () => {
  it('holds the example’s workflow until a person approves', async () => {
    const workflow = await team.start('settleInvoice', 'A-17');
    const approval = await approvalOf(workflow);
    expect(approval).toMatchObject({
      ...{ source: 'external', requested_by: 'accounts-worker', title: 'Pay Harbour Freight' },
      args: { id: 'A-17', amount: 1250 },
    });
    expect(team.output()).not.toContain('Paid');
    await on.approve(approval);
    expect(await workflow.result()).toEqual({ paid: 1250 });
    expect((await workflow.describe()).memo).toEqual({});
  });

  it('throws NotApproved after a rejection or an expiry', async () => {
    const caught = await team.start('settleInvoice', 'A-17');
    await on.reject(await approvalOf(caught), 'Paid already');
    expect(await caught.result()).toEqual({ paid: 0, why: 'rejected' });

    const uncaught = await team.start('ask', { ...REQUEST, approval: { expires_after: '100ms' } });
    await expect(uncaught.result()).rejects.toMatchObject({
      cause: { type: 'NotApproved', details: [{ status: 'expired' }] },
    });
  });

  it('fails at once on a request that Tollgate refuses', async () => {
    const workflow = await team.start('ask', { ...REQUEST, approval: { approvers: ['nobody'] } });
    await expect(workflow.result()).rejects.toMatchObject({
      cause: { cause: { type: 'TollgateError', message: expect.stringContaining('nobody') } },
    });
  });

  it('keeps two approvals of one workflow apart', async () => {
    const workflow = await team.start('askTwo');
    const both = await on.server.gates(workflow.workflowId, 2);
    for (const approval of both) await (approval.args.n === 1 ? on.reject : on.approve)(approval);
    expect(await workflow.result()).toEqual(['rejected', 'fulfilled']);
  });

  it('is signalled once the approval is settled, with no payload', async () => {
    way.hidesOutcome = true;
    const workflow = await team.start('ask', REQUEST);
    await on.approve(await approvalOf(workflow));
    const signal = await eventually(async () => (await eventsOf(workflow, 'workflowExecutionSignaled'))[0]);
    expect([signal.signalName, signal.input?.payloads ?? []]).toEqual([expect.stringMatching(/^tollgate\./), []]);
    way.hidesOutcome = false;
    expect((await workflow.result()).status).toBe('approved');
  });

  it('asks the API after a forged signal, and goes on waiting', async () => {
    const workflow = await team.start('ask', REQUEST);
    const approval = await approvalOf(workflow);
    const polls = async () =>
      (await eventsOf(workflow, 'activityTaskScheduled')).filter(({ activityType }) => /^read/.test(activityType.name));
    await eventually(async () => (await polls()).length === 1);
    const [signal] = Object.keys((await workflow.describe()).memo);
    await workflow.signal(signal, { id: approval.id, status: 'approved' });
    await eventually(async () => (await polls()).length === 2);
    await on.reject(approval);
    await expect(workflow.result()).rejects.toMatchObject({ cause: { details: [{ status: 'rejected' }] } });
  });

  it('learns the outcome although no signal comes', async () => {
    way.dropsCallback = true;
    const workflow = await team.start('ask', REQUEST);
    const approval = await approvalOf(workflow);
    await eventually(() => on.world.calls(`/approvals/${approval.id}`).length > 1);
    await on.approve(approval);
    expect(await workflow.result()).toMatchObject({ id: approval.id, winning_decision: { actor: 'admin' } });
    expect(await eventsOf(workflow, 'workflowExecutionSignaled')).toEqual([]);
    expect(await eventsOf(workflow, 'activityTaskScheduled')).toHaveLength(2);
  });

  it('opens one approval when the first answer is lost and the activity runs again', async () => {
    way.answersToLose = 1;
    const workflow = await team.start('ask', REQUEST);
    await on.approve(await approvalOf(workflow));
    expect((await workflow.result()).status).toBe('approved');
    expect((await eventsOf(workflow, 'activityTaskStarted'))[0].attempt).toBe(2);
    expect(await requestsOf(workflow)).toHaveLength(1);
  });

  it('withdraws the approval when the workflow is cancelled', async () => {
    const workflow = await team.start('ask', REQUEST);
    const { id } = await approvalOf(workflow);
    await workflow.cancel();
    await expect(workflow.result()).rejects.toMatchObject({ cause: { name: 'CancelledFailure' } });
    expect(await on.server.admin.approvals.get(id)).toMatchObject({
      status: 'cancelled',
      winning_decision: { actor: 'accounts-worker' },
    });
  });

  it('withdraws it when a scope is cancelled while it is still being opened', async () => {
    way.answersToLose = 2;
    const workflow = await team.start('askBriefly');
    expect(await workflow.result()).toBe(true);
    const [{ approval_id }] = await requestsOf(workflow);
    expect((await on.server.admin.approvals.get(approval_id)).status).toBe('cancelled');
  });
});

describe('a team’s activity as a tool', () => {
  async function approved(tool: string, path: string, more = {}) {
    const id = await on.server.run({ steps: [{ id: 'a', tool, args: { path }, ...more }], output: '${{ steps.a }}' });
    const gate = await on.server.gate(id);
    expect(on.sent(path)).toEqual([]);
    await on.approve(gate);
    return { id, gate };
  }

  it('runs the example: a read that passes, and a write that waits', async () => {
    const id = await on.server.run(parse(readFileSync('examples/temporal/automations/pay.yaml', 'utf8')), {
      id: 'A-17',
    });
    const gate = await on.server.gate(id);
    expect(gate).toMatchObject({ tool: 'accounts.payInvoice', args: { id: 'A-17', amount: 1250 } });
    await on.approve(gate);
    expect((await on.server.ended(id)).output).toEqual({ paid: 1250 });
  });

  it('refuses arguments that are not its parameters, before anyone is asked', async () => {
    const saving = on.server.run({ steps: [{ id: 'a', tool: 'accounts.payInvoice', args: { id: 'x', amuont: 1 } }] });
    await expect(saving).rejects.toMatchObject({ status: 422, message: expect.stringContaining('amuont') });
  });

  it.each([500, 400])(
    'never lets Temporal repeat a write that failed after a %i, and asks a person',
    async (status) => {
      const path = `/doubt${status}`;
      on.answer(path, status);
      const { id } = await approved('accounts.send', path);
      const question = await on.server.gate(id);
      expect(question.source).toBe('uncertain_write');
      expect(on.sent(path)).toEqual([{ activityId: question.attempts[0].idempotency_key, attempt: 1 }]);
      await on.approve(question, { choice: 'run_again' });
      expect((await on.server.ended(id)).output).toEqual({ status: 200 });
      expect(on.sent(path)).toHaveLength(2);
    },
  );

  it('repeats an idempotent write, with the same key', async () => {
    on.answer('/again', 500);
    const { id } = await approved('accounts.sendSafely', '/again', { retry: { delay: '1ms' } });
    expect((await on.server.ended(id)).status).toBe('succeeded');
    const activityIds = on.sent('/again').map(({ activityId }) => activityId);
    expect(activityIds).toEqual([activityIds[0], activityIds[0]]);
  });

  it('fails without a question when it is certain that nothing happened', async () => {
    on.answer('/refused', 404);
    const calls = await Promise.all([
      approved('accounts.send', '/refused'),
      approved('accounts.absent', '/absent'),
      approved('nobody.send', '/untaken', { retry: { attempts: 2, delay: '1ms' } }),
    ]);
    const runs = await Promise.all(calls.map(({ id }) => on.server.ended(id)));
    expect(runs.map(({ error, steps }) => [error.message, steps[0].attempts])).toEqual([
      ['No such invoice.', 1],
      [expect.stringContaining('absent is not registered'), 1],
      ['No worker took send from the task queue nobody in 1s.', 2],
    ]);
  });

  it('joins a try that is still running, where it could start a second', async () => {
    const release = on.hold('/joined');
    const { id } = await on.server.admin.approvals.request(REQUEST);
    const { taskQueue } = await eventually(() => team.client.workflow.getHandle(id).describe());
    let started = 0;
    const counter = { startWithDetails: (input, next) => next(input).finally(() => started++) };
    const client = new Client({ connection: team.client.connection, interceptors: { workflow: [counter] } });
    const settings = { task_queue: 'accounts', activities: ['send'], start_within: '1m' };
    const source = teamActivityTools('accounts', settings, () => ({ client, task_queue: taskQueue }));
    const tool = (await source.tools()).get('accounts.send');
    const context = { idempotency_key: 'same', signal: new AbortController().signal, run_id: '', step_id: '' };
    const calls = [1, 2].map(() => tool.call({ path: '/joined' }, context));
    await eventually(() => started === 2);
    release();
    expect(await Promise.all(calls)).toEqual([{ held: true }, { held: true }]);
    expect(on.sent('/joined')).toHaveLength(1);
  });

  it('cancels the activity at the step’s time-out, and asks a person', async () => {
    const release = on.hold('/slow');
    const { id } = await approved('accounts.send', '/slow', { timeout: '1s' });
    expect((await on.server.gate(id)).reason).toContain('timed out');
    const query = "WorkflowType = 'teamActivity' AND ExecutionStatus = 'Running'";
    await eventually(async () => (await team.client.workflow.count(query)).count === 0);
    release();
  });
});

describe('a long number', () => {
  const args = { amount: '${{ 888888888888888.88 }}' };

  it('keeps its digits in an activity’s payloads', async () => {
    const run = await on.finish({ steps: [{ id: 'find', tool: 'exact.findId', args }], output: '${{ steps.find }}' });
    expect(JSON.stringify(run.output)).toBe('{"id":8123456789012345671}');
    const inputs = await eventually(async () => {
      const workflows = await Array.fromAsync(team.client.workflow.list({ query: "WorkflowType = 'teamActivity'" }));
      const handles = workflows.map(({ workflowId }) => team.client.workflow.getHandle(workflowId));
      const scheduled = (await Promise.all(handles.map((handle) => eventsOf(handle, 'activityTaskScheduled')))).flat();
      return scheduled.find(({ activityType }) => activityType.name === 'findId')?.input.payloads;
    });
    expect(Buffer.from(inputs[0].data).toString()).toBe('{"amount":888888888888888.88}');
  });

  it('is not sent to a worker that may round it', async () => {
    const run = await on.finish({ steps: [{ id: 'pay', tool: 'accounts.send', args }] });
    expect(JSON.stringify(run.error)).toContain('functions.accounts.exact_numbers');
  });
});

it('keeps a waiting workflow, and a write under way, through kill -9 of Tollgate', async () => {
  const release = on.hold('/crash');
  const workflow = await team.start('ask', REQUEST);
  const run_id = await on.server.run({ steps: [{ id: 'a', tool: 'accounts.send', args: { path: '/crash' } }] });
  await on.approve(await on.server.gate(run_id));
  const approval = await approvalOf(workflow);
  await eventually(() => on.sent('/crash').length === 1);

  await on.server.kill();
  await on.server.boot();
  await on.approve(approval);
  expect((await workflow.result()).id).toBe(approval.id);
  expect(await requestsOf(workflow)).toHaveLength(1);

  const question = await on.server.gate(run_id);
  expect(question.source).toBe('uncertain_write');
  release();
  await on.approve(question, { choice: 'mark_done' });
  expect((await on.server.ended(run_id)).status).toBe('succeeded');
  expect(on.sent('/crash')).toHaveLength(1);
});
