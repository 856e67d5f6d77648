import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { defaultPayloadConverter } from '@temporalio/common';
import { stage } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';
import { temporalOf, withTemporal } from './scene.ts';

const context = stage();
const decodePayload = (payload): any => defaultPayloadConverter.fromPayload(payload);
const withHandle = (id: string, use): Promise<any> =>
  withTemporal(context.server, ({ workflow }) => use(workflow.getHandle(id)));
const getEvents = async (id: string) => (await withHandle(id, (handle) => handle.fetchHistory())).events;
const getResult = (id: string) => withHandle(id, (handle) => handle.result());
const queryStatus = (id: string) => withHandle(id, (handle) => handle.query('status'));
const waitForBlocker = (id: string, kind: string) =>
  eventually(async () => {
    const answer = await queryStatus(id);
    return answer.waiting_for.some((blocker) => blocker.kind === kind) && answer;
  });

const listAttributes = (events, name: string) => events.flatMap((event) => event[`${name}EventAttributes`] ?? []);
const listReports = (events) =>
  listAttributes(events, 'markerRecorded').flatMap(({ details }) => details.result?.payloads.map(decodePayload) ?? []);
const listSignals = (events) =>
  listAttributes(events, 'workflowExecutionSignaled').map(({ signalName, input }) => [
    signalName,
    ...(input?.payloads ?? []).map(decodePayload),
  ]);
const listSummaries = (events) =>
  events.flatMap(({ userMetadata }) => (userMetadata?.summary ? decodePayload(userMetadata.summary) : []));

async function startGoal(name: string, steps: object[]): Promise<string> {
  const { automations, orchestrations, goals } = context.server.admin;
  await automations.save(name, { name, steps } as any);
  const nodes = { work: { automation: name }, done: { terminal: 'complete' } };
  const edges = [{ from: 'work', transition: 'worked', to: 'done' }];
  await orchestrations.save(name, { name, root: 'work', nodes, edges } as any);
  await orchestrations.publish(name);
  return (await goals.start({ orchestration: name, objective: 'private objective' })).id;
}
const waitForGoalApproval = (goal_id: string) =>
  eventually(async () => (await context.server.admin.approvals.pending({ goal_id })).items[0]);

describe('a run', () => {
  it('shows what it waits for, who decided, and the steps that it ran', async () => {
    const id = await context.server.run({ steps: [context.get('look', '/look'), context.post('pay', '/pay')] });
    const gate = await context.server.gate(id);
    expect(await waitForBlocker(id, 'approval')).toEqual({
      status: 'waiting',
      waiting_for: [{ kind: 'approval', id: gate.id, step_id: 'pay', tool: 'http.post', until: gate.expires_at }],
    });
    expect(await withHandle(id, (handle) => handle.query('__stack_trace'))).toMatch(/workflows\/run\.ts:\d+/);

    const { decided_at } = (await context.approve(gate)).winning_decision;
    expect(await getResult(id)).toEqual({ status: 'succeeded' });
    expect(await queryStatus(id)).toEqual({ status: 'succeeded', waiting_for: [] });
    const events = await getEvents(id);
    expect(listSignals(events)).toEqual([
      ['decision', { approval_id: gate.id, status: 'approved', actor: 'admin', decided_at }],
    ]);
    const approval = { id: gate.id, status: 'approved', actor: 'admin' };
    expect(listReports(events).flatMap(({ steps }) => steps)).toEqual(
      expect.arrayContaining([
        { step_id: 'look', tool: 'http.get', status: 'succeeded' },
        { step_id: 'pay', tool: 'http.post', status: 'succeeded', approval },
      ]),
    );
    expect(listSummaries(events)).toEqual(
      expect.arrayContaining([
        'Advance the run',
        `Wait for approval ${gate.id} of step pay (http.post)`,
        'Confirm the decision in the store and advance the run',
      ]),
    );
  });

  it('answers each command of “Debug a stuck run” in Temporal’s CLI', async () => {
    const id = await context.server.run({ steps: [context.post('pay', '/debugged')] });
    const gate = await context.server.gate(id);
    await eventually(() =>
      withTemporal(context.server, async ({ workflow }) => (await workflow.count(`WorkflowId = '${id}'`)).count),
    );
    const env = { ...context.server.env, ID: id, TEMPORAL_ADDRESS: temporalOf(context.server).address };
    const outputs = {};
    for (const [command, name] of readFileSync('docs/operating/debugging.md', 'utf8').matchAll(
      /^temporal workflow (\w+).*/gm,
    )) {
      const script = command.replace('temporal', '"$TOLLGATE_TEMPORAL_BIN"');
      outputs[name] = (await promisify(execFile)('sh', ['-c', script], { env })).stdout;
    }
    expect(outputs).toEqual({
      query: expect.stringContaining(gate.id),
      show: expect.stringContaining(`Wait for approval ${gate.id}`),
      list: expect.stringContaining(id),
      describe: expect.stringContaining('TaskQueue'),
      stack: expect.stringContaining('workflows/run.ts'),
      signal: expect.stringContaining('succeeded'),
    });
  });

  it('completes with the status rejected', async () => {
    const id = await context.server.run({ steps: [context.post('pay', '/rejected')] });
    await context.reject(await context.server.gate(id));
    expect(await getResult(id)).toEqual({ status: 'rejected' });
  });

  it('fails its workflow without a warning, and a retry succeeds under the same workflow id', async () => {
    context.answer('/flaky', 400);
    const { id } = await context.finish({ steps: [context.get('look', '/flaky')] });
    await expect(getResult(id)).rejects.toMatchObject({
      cause: {
        type: 'RunFailed',
        details: [{ status: 'failed', step_id: 'look' }],
        stack: expect.stringMatching(/workflows\/run\.ts:\d+/),
      },
    });
    expect(context.server.process.stderr).not.toContain('Workflow failed');

    await context.server.admin.runs.retry(id);
    expect((await context.server.ended(id)).status).toBe('succeeded');
    expect(await getResult(id)).toEqual({ status: 'succeeded' });
  });

  it('limits the size of a report, and keeps the step that failed', async () => {
    const reads = Array.from({ length: 90 }, (_, index) => context.get(`read_${index}_${'x'.repeat(40)}`, '/read'));
    context.answer('/last', 400);
    const { id } = await context.finish({ steps: [...reads, context.get('last', '/last')] });
    await getResult(id).catch(() => undefined);
    const reports = listReports(await getEvents(id));
    for (const { steps } of reports) expect(JSON.stringify(steps).length).toBeLessThanOrEqual(4096);
    expect(reports.at(-1).steps.at(-1)).toEqual({ step_id: 'last', tool: 'http.get', status: 'failed' });
    const counts = reports.map(({ steps, omitted_step_count = 0 }) => steps.length + omitted_step_count);
    expect(counts.reduce((sum, count) => sum + count)).toBeGreaterThanOrEqual(91);
  });

  it('has one watcher for 50 calls in flight', async () => {
    const release = context.hold('/slow');
    const items = Array.from({ length: 50 }, (_, index) => index);
    const loop = context.get('slow', '/slow', { for_each: '${{ input.items }}', concurrency: 50 });
    const id = await context.server.run({ inputs: { items: { type: 'array' } }, steps: [loop] }, { items });
    await eventually(async () => (await queryStatus(id)).waiting_for[0].count === 50);
    expect(await queryStatus(id)).toEqual({
      status: 'running',
      waiting_for: [{ kind: 'call', step_id: 'slow', tool: 'http.get', count: 50 }],
    });
    expect(listAttributes(await getEvents(id), 'activityTaskScheduled')).toHaveLength(1);
    release();
    expect(await getResult(id)).toEqual({ status: 'succeeded' });
    expect(context.world.calls('/slow')).toHaveLength(50);
    const succeeded = listReports(await getEvents(id))
      .flatMap(({ steps }) => steps)
      .filter(({ status }) => status === 'succeeded');
    expect(succeeded.reduce((sum, { count = 1 }) => sum + count, 0)).toBe(50);
  });
});

describe('a goal', () => {
  it('fails with its run and no delay, and completes after a retry', async () => {
    context.answer('/goal-flaky', 400);
    const id = await startGoal('flaky', [context.get('look', '/goal-flaky')]);
    await expect(eventually(() => getEvents(id)).then(() => getResult(id))).rejects.toMatchObject({
      cause: { type: 'GoalFailed', details: [{ status: 'failed', node: 'work' }] },
    });
    expect(listSummaries(await getEvents(id)).join()).not.toContain('restarting');

    await context.server.admin.goals.retry(id);
    expect(await eventually(() => getResult(id))).toEqual({ status: 'completed' });
  });

  it('adopts its open run when its workflow is restarted, and is told when that ends', async () => {
    const id = await startGoal('restarted', [context.post('pay', '/restarted')]);
    const gate = await waitForGoalApproval(id);
    await eventually(async () => (await queryStatus(id)).status === 'waiting');
    expect((await queryStatus(id)).waiting_for).toEqual([{ kind: 'run', id: gate.run_id, step_id: 'work' }]);
    await withHandle(id, (handle) => handle.terminate());
    await context.server.kill();
    await context.server.boot();

    await eventually(async () => listAttributes(await getEvents(id), 'externalWorkflowExecutionSignaled').length);
    await context.approve(gate);
    expect(await getResult(id)).toEqual({ status: 'completed' });
    expect(listSummaries(await getEvents(id)).join()).not.toContain('restarting');
    expect(listSignals(await getEvents(gate.run_id))).toContainEqual(['adopt']);
  });
});

it('shows a standalone approval’s decision, and none of its caller’s text', async () => {
  const request = { title: 'private title', tool: 'private.tool', args: { note: 'private argument' } };
  const { id, expires_at } = await context.server.admin.approvals.request(request);
  expect(await waitForBlocker(id, 'approval')).toEqual({
    status: 'pending',
    waiting_for: [{ kind: 'approval', id, until: expires_at }],
  });
  await context.reject({ id }, 'private reason');
  expect(await getResult(id)).toEqual({ status: 'rejected' });
  const events = await getEvents(id);
  expect(listSignals(events)).toMatchObject([['decision', { approval_id: id, status: 'rejected', actor: 'admin' }]]);
  expect(JSON.stringify([listSignals(events), listReports(events), listSummaries(events)])).not.toContain('private');
});
