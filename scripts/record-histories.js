// usage: node scripts/record-histories.js [SUBDIRECTORY]
// Records the workflow history of each scene that test/fixtures/histories/SUBDIRECTORY lacks. Build first.
// A recorded history stands for runs that are still open somewhere: if it no longer replays, use `patched()`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Connection } from '@temporalio/client';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import getPort from 'get-port';
import { Tollgate } from '../dist/sdk/typescript/index.js';
import { ensureTemporal } from '../dist/workers/temporal/binary.js';

const outputDirectory = join('test/fixtures/histories', process.argv[2] ?? '');
mkdirSync(outputDirectory, { recursive: true });

const REPLY = { choices: [{ index: 0, message: { role: 'assistant', content: 'Hello' }, finish_reason: 'stop' }] };
const world = createServer(({ url }, response) => {
  if (url === '/chat/completions') response.setHeader('content-type', 'application/json').end(JSON.stringify(REPLY));
  else if (url !== '/hang')
    setTimeout(() => response.writeHead(url === '/busy' ? 503 : 200).end(), url === '/slow' ? 2000 : 0);
});
await once(world.listen(0, '127.0.0.1'), 'listening');
const host = `127.0.0.1:${world.address().port}`;
const call = (tool, path, more) => ({ id: 'call', tool, args: { url: `http://${host}${path}` }, ...more });

async function until(probe) {
  const deadline = Date.now() + 60_000;
  while (Date.now() < deadline) {
    const value = await probe().catch(() => undefined);
    if (value) return value;
    await sleep(100);
  }
  throw new Error(`Never became true: ${probe}`);
}

const gateOf = (run_id) => until(async () => (await tollgate.approvals.pending({ run_id })).items[0]);
const approve = async (id) => tollgate.approvals.decide((await gateOf(id)).id, { decision: 'approve' });
const runOf = (step, act) => async (name) => {
  await tollgate.automations.save(name, { name, steps: [step] });
  return { id: (await tollgate.runs.start(name)).id, act };
};
const goalOf = (step) => async (name) => {
  await tollgate.automations.save(name, { name, steps: [step] });
  const nodes = { work: { automation: name }, done: { terminal: 'complete' } };
  const edges = [{ from: 'work', transition: 'worked', to: 'done' }];
  await tollgate.orchestrations.save(name, { name, root: 'work', nodes, edges });
  await tollgate.orchestrations.publish(name);
  return tollgate.goals.start({ orchestration: name, objective: name });
};
/** Records the scene's workflow while it is open, once its history has an event with `attributes`. */
const openUntil = (attributes, begin) => async (name) => ({ ...(await begin(name)), attributes });
const failingCall = call('http.get', '/busy', { retry: { attempts: 1 } });
const SCENES = {
  approve: runOf(call('http.post', '/'), approve),
  expire: runOf(call('http.post', '/', { approval: { expires_after: '2s' } })),
  'slow-call': runOf(call('http.post', '/slow'), approve),
  cancel: runOf(call('http.post', '/'), (id) => gateOf(id).then(() => tollgate.runs.cancel(id))),
  'retry-timer': runOf(call('http.get', '/busy', { retry: { attempts: 2, delay: '2s' } })),
  'continue-as-new': runOf(call('http.get', '/busy', { retry: { attempts: 8, delay: '1s', backoff: 1 } })),
  async goal(name) {
    await tollgate.automations.save(name, { name, steps: [call('http.get', '/')] });
    const nodes = { nap: { wait: { timer: '1s' } }, work: { automation: name }, done: { terminal: 'complete' } };
    const edges = [
      { from: 'nap', transition: 'woken', to: 'work' },
      { from: 'work', transition: 'worked', to: 'done' },
    ];
    await tollgate.orchestrations.save(name, { name, root: 'nap', nodes, edges });
    await tollgate.orchestrations.publish(name);
    return tollgate.goals.start({ orchestration: name, objective: name });
  },
  'lone-approval': (title) => tollgate.approvals.request({ title, args: {}, approval: { expires_after: '2s' } }),
  async trigger(name) {
    await tollgate.automations.save(name, { name, triggers: [{ every: '2s' }], steps: [call('http.get', '/')] });
    const rings = () => temporal.workflow.list({ query: "WorkflowType = 'trigger'" })[Symbol.asyncIterator]().next();
    return { id: await until(async () => (await rings()).value?.workflowId) };
  },
  conversation: async () => ({ id: (await tollgate.conversations.start('Hello', { wait: 0 })).conversation_id }),
  'failed-run': runOf(failingCall),
  'failed-goal': goalOf(failingCall),
  'open-gate': openUntil('timerStartedEventAttributes', runOf(call('http.post', '/'))),
  'open-calls': openUntil(
    'activityTaskScheduledEventAttributes',
    runOf(call('http.get', '/hang', { for_each: '${{ [1, 2, 3] }}' })),
  ),
  'open-goal': openUntil('childWorkflowExecutionStartedEventAttributes', goalOf(call('http.post', '/'))),
  'open-approval': openUntil('timerStartedEventAttributes', (title) => tollgate.approvals.request({ title, args: {} })),
  'open-restarted-goal': openUntil('startChildWorkflowExecutionFailedEventAttributes', async (name) => {
    const { id } = await goalOf(call('http.post', '/'))(name);
    await until(async () => (await tollgate.approvals.pending({ goal_id: id })).items[0]);
    await temporal.workflow.getHandle(id).terminate();
    await tollgate.goals.pause(id);
    await until(async () => (await temporal.workflow.getHandle(id).describe()).status.name === 'RUNNING');
    return { id };
  }),
};

const model = { provider: 'openai-compatible', base_url: `http://${host}`, model: 'small' };
const folder = mkdtempSync(join(tmpdir(), 'tollgate-histories-'));
writeFileSync(
  join(folder, 'tollgate.yaml'),
  JSON.stringify({ http: { allow: [host] }, models: { default: model }, conversations: { idle_after: '2s' } }),
);
const [temporalPort, port] = [await getPort(), await getPort()];
const env = { TEMPORAL_ADDRESS: `127.0.0.1:${temporalPort}`, TOLLGATE_API_TOKEN: crypto.randomUUID() };
const children = [
  spawn(await ensureTemporal(console.log), [
    ...['server', 'start-dev', '--headless', '--ip', '127.0.0.1', '--port', temporalPort, '--log-level', 'error'],
    ...['--dynamic-config-value', 'limit.historyCount.suggestContinueAsNew=30'],
  ]),
  spawn(process.execPath, ['dist/cli/main.js', 'serve', '--config', join(folder, 'tollgate.yaml'), '--port', port], {
    env,
  }),
];
const tollgate = new Tollgate({ url: `http://127.0.0.1:${port}`, token: env.TOLLGATE_API_TOKEN });
let temporal;

try {
  await until(() => tollgate.me());
  temporal = new Client({ connection: await Connection.connect({ address: env.TEMPORAL_ADDRESS }) });
  const { workflow } = temporal;
  for (const [name, begin] of Object.entries(SCENES)) {
    const file = join(outputDirectory, `${name}.json`);
    if (existsSync(file)) continue;
    const { id, act, attributes } = await begin(name);
    const { runId } = await until(() => workflow.getHandle(id).describe());
    await act?.(id);
    await until(async () => {
      if (!attributes) return (await workflow.getHandle(id).describe()).status.name !== 'RUNNING';
      const { events } = await workflow.getHandle(id).fetchHistory();
      const { pendingWorkflowTask } = (await workflow.getHandle(id).describe()).raw;
      return !pendingWorkflowTask && events.some((event) => event[attributes]);
    });
    const history = historyToJSON(await workflow.getHandle(id, runId).fetchHistory());
    // Workers and their queues are named after the machine.
    writeFileSync(file, `${JSON.stringify(JSON.parse(history.replaceAll(`@${hostname()}`, '@host')))}\n`);
    console.log(`Recorded ${file}`);
  }
} finally {
  for (const child of children) child.kill('SIGKILL');
  world.close();
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
