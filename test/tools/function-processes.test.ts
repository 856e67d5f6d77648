import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isRunning } from '../support/processes.ts';
import { stage } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';

const MODULE = `
import { spawn } from 'node:child_process';
import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineTool, z } from '${pathToFileURL(resolve('dist/sdk/typescript/index.js'))}';

const FAULTS = {
  exit: () => process.exit(3),
  uncaught: () => new Promise(() => setTimeout(() => { throw new Error('thrown in a timer'); })),
  kill: () => process.kill(process.pid, 'SIGKILL'),
  block: () => { for (;;); },
  heap: () => { for (const rows = []; ; ) rows.push(new Array(100_000).fill(1.5)); },
  buffers: () => { for (const buffers = []; ; ) buffers.push(Buffer.alloc(2 ** 20, 1)); },
};
const input = z.object({ fault: z.string().optional(), id: z.string().default('') });
async function run({ fault, id }) {
  appendFileSync(id + '.started', process.pid + '\\n');
  if (fault) return FAULTS[fault]();
  while (!existsSync(id + '.released')) await sleep(10);
  return 'done';
}
const defineRead = (run, input = z.object({})) => defineTool({ effect: 'read', input, run });
let count = 0;

export const read = defineRead(run, input);
export const write = defineTool({ input, run });
export const increment = defineTool({ input: z.object({}), run: async () => (await sleep(5), ++count) });
export const getState = defineRead(() => ({ count, pid: process.pid }));
export const reject = defineRead(() => (void Promise.reject(new Error('left unhandled')), 'done'));
export const printSecret = defineRead(() => console.log('printed', process.env.SHOP_API_KEY));
export const observeSignal = defineRead((_, { signal }) => new Promise(() => (signal.onabort = () => writeFileSync('aborted', ''))));
export const spawnAndBlock = defineRead(() => {
  writeFileSync('pids.json', JSON.stringify([process.pid, spawn('sleep', ['600']).pid]));
  for (;;);
});`;
const SECRET = 'a-key-that-must-not-be-logged';

const on = stage(() => ({ functions: { shop: { module: './tools.mjs', max_memory_mb: 160 } } }), {
  env: { SHOP_API_KEY: SECRET },
  prepare: (server) => server.write('tools.mjs', MODULE),
});
const createAutomation = (name: string, args = {}, more = {}) => ({
  steps: [{ id: 'a', tool: `shop.${name}`, args, retry: { attempts: 1 }, ...more }],
  output: '${{ steps.a }}',
});
const listStarts = (id: string) => on.server.read(`${id}.started`).trim().split('\n');
const getState = async () => (await on.finish(createAutomation('getState'))).output;

async function startCall(name: string, args, more = {}) {
  const run_id = await on.server.run(createAutomation(name, args, { skip_approval: name === 'write', ...more }));
  await eventually(() => listStarts(args.id));
  return run_id;
}

it('keeps module variables across concurrent and sequential calls', async () => {
  const loop = { for_each: Array.from({ length: 20 }, (_, index) => index), skip_approval: true };
  expect(new Set((await on.finish(createAutomation('increment', {}, loop))).output).size).toBe(20);
  const state = await getState();
  expect(state.count).toBe(20);
  expect(state.pid).not.toBe(on.server.process.child.pid);
});

it('logs an unhandled rejection, and keeps the result and the process', async () => {
  const before = await getState();
  expect((await on.finish(createAutomation('reject'))).output).toBe('done');
  await eventually(() => on.server.process.stderr.includes('left unhandled'));
  expect(await getState()).toEqual(before);
});

it('masks secrets in what a function prints', async () => {
  await on.finish(createAutomation('printSecret'));
  await eventually(() => on.server.process.stderr.includes('printed [hidden]'));
  expect(on.server.process.stderr + on.server.process.stdout).not.toContain(SECRET);
});

it('aborts the signal at the timeout', async () => {
  await on.finish(createAutomation('observeSignal', {}, { timeout: '1s' }));
  expect(await eventually(() => existsSync(join(on.server.folder, 'aborted')))).toBe(true);
});

it.each([
  ['exit', 'called process.exit(3)'],
  ['uncaught', 'thrown in a timer'],
  ['kill', 'killed by SIGKILL'],
  ['block', 'timed out after 3s'],
  ['heap', 'memory limit of 160 MB'],
  ['buffers', 'memory limit of 160 MB'],
])('fails only the faulty read on "%s", beside a read and a write in flight', async (fault, message) => {
  const otherRuns = [
    await startCall('write', { id: `write-${fault}` }),
    await startCall('read', { id: `read-${fault}` }),
  ];
  const timeout = fault === 'block' ? '3s' : '30s';
  const failed = await on.finish(createAutomation('read', { fault, id: fault }, { timeout }));
  expect(failed.error.message).toContain(message);

  for (const name of ['write', 'read']) on.server.write(`${name}-${fault}.released`, '');
  for (const run_id of otherRuns) expect((await on.server.ended(run_id)).output).toBe('done');
  expect(listStarts(`write-${fault}`)).toHaveLength(1);
});

it('completes a write while another call of the same function exits', async () => {
  const run_id = await startCall('write', { id: 'sibling' });
  const exiting = await startCall('write', { id: 'exiting', fault: 'exit' });
  expect((await on.server.gate(exiting)).source).toBe('uncertain_write');
  on.server.write('sibling.released', '');
  expect((await on.server.ended(run_id)).output).toBe('done');
});

it('asks about a write whose process died, and does not send it again', async () => {
  const run_id = await startCall('write', { id: 'killed', fault: 'kill' }, { retry: { attempts: 3 } });
  expect(await on.server.gate(run_id)).toMatchObject({ source: 'uncertain_write' });
  expect(listStarts('killed')).toHaveLength(1);
});

it('stops retrying a read that kills its process', async () => {
  const retry = { attempts: 3, delay: '10ms' };
  expect((await on.finish(createAutomation('read', { id: 'repeated', fault: 'kill' }, { retry }))).status).toBe(
    'failed',
  );
  expect(new Set(listStarts('repeated')).size).toBe(3);
});

it('leaves no process behind when the server is killed while a function blocks', async () => {
  await on.server.run(createAutomation('spawnAndBlock'));
  const pids = await eventually(() => JSON.parse(on.server.read('pids.json')));
  expect(pids.filter(isRunning)).toHaveLength(2);
  await on.server.kill();
  await eventually(() => !pids.some(isRunning));
});
