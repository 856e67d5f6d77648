import { spawn } from 'node:child_process';
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import getPort from 'get-port';
import { isRunning } from '../support/processes.ts';
import { stage } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';

const EVERYTHING = resolve('node_modules/@modelcontextprotocol/server-everything/dist/index.js');
const preload = (code: string) => `--import=data:text/javascript,${encodeURIComponent(code)}`;
// Left to itself, its HTTP mode listens on every interface.
const ON_LOOPBACK = preload(`import { Server } from 'node:net';
  const { listen } = Server.prototype;
  Server.prototype.listen = function (port, ready) { return listen.call(this, port, '127.0.0.1', ready); };`);
const recordPid = (file: string) =>
  preload(`import { writeFileSync } from 'node:fs'; writeFileSync('${file}', String(process.pid));`);

let port: number, remote: ChildProcess;
async function startRemote() {
  const options: any = { env: { PORT: String(port) }, stdio: ['ignore', 'ignore', 'pipe'] };
  remote = spawn(process.execPath, [ON_LOOPBACK, EVERYTHING, 'streamableHttp'], options);
  let said = '';
  remote.stderr.on('data', (chunk) => (said += chunk));
  await eventually(() => said.includes('listening'));
}
async function stopRemote() {
  if (remote.kill('SIGKILL')) await once(remote, 'close');
}
afterAll(stopRemote);

const SLOW = 'trigger-long-running-operation';
const on = stage(
  async () => {
    port = await getPort({ host: '127.0.0.1' });
    await startRemote();
    return {
      mcp: {
        docs: { command: 'mcp-server-filesystem', args: ['./docs'], preset: 'filesystem' },
        local: { command: process.execPath, args: [recordPid('local.pid'), EVERYTHING], env: { GIVEN: 'yes' } },
        // `exit` keeps the shell from replacing itself with the command.
        wrapped: {
          command: 'sh',
          args: ['-c', '"$@"; exit', 'sh', process.execPath, recordPid('wrapped.pid'), EVERYTHING],
        },
        remote: { url: `http://127.0.0.1:${port}/mcp`, preset: 'everything' },
        broken: { command: process.execPath, args: ['-e', 'console.error("no licence"); process.exit(1)'] },
      },
      tools: [{ match: `remote.${SLOW}`, effect: 'write' }],
    };
  },
  { prepare: (server) => server.write('docs/note.txt', 'hello') },
);
const only = (tool: string, args = {}, more = {}) => ({
  steps: [{ id: 'a', tool, args, ...more }],
  output: '${{ steps.a }}',
});
const doc = (name: string) => join(on.server.folder, 'docs', name);

it('passes the reads of a preset, gates the rest, and says which server did not start', async () => {
  const { items, unavailable } = await on.server.admin.tools.list();
  const gated = items.filter(({ name, gate }) => name.startsWith('docs.') && gate !== 'pass').map(({ name }) => name);
  expect(gated.sort()).toEqual(['docs.create_directory', 'docs.edit_file', 'docs.move_file', 'docs.write_file']);
  expect(new Set(items.filter(({ name }) => name.startsWith('local.')).map(({ gate }) => gate))).toEqual(
    new Set(['ask']),
  );
  expect(unavailable).toEqual([{ source: 'broken', error: expect.stringContaining('no licence') }]);
});

it('reads and, once approved, writes through the filesystem server', async () => {
  const id = await on.server.run({
    steps: [
      { id: 'read', tool: 'docs.read_text_file', args: { path: doc('note.txt') } },
      { id: 'copy', tool: 'docs.write_file', args: { path: doc('copy.txt'), content: '${{ steps.read.text }}!' } },
    ],
  });
  const gate = await on.server.gate(id);
  expect(existsSync(doc('copy.txt'))).toBe(false);
  await expect(on.approve(gate, { args: { path: doc('copy.txt') } })).rejects.toMatchObject({ status: 422 });
  await on.approve(gate);
  await on.server.ended(id);
  expect(on.server.read('docs/copy.txt')).toBe('hello!');
});

it('fails with the error that a tool reports, and suggests the name of a misspelt tool', async () => {
  expect((await on.finish(only('docs.read_text_file', { path: doc('absent') }))).error.message).toContain('ENOENT');
  await expect(on.server.run(only('docs.read_txt_file'))).rejects.toThrow('docs.read_text_file');
});

it('gives text, structured and other content over HTTP', async () => {
  const output = async (tool: string, args = {}) => (await on.finish(only(`remote.${tool}`, args))).output as any;
  expect((await output('get-sum', { a: 1, b: 2 })).text).toContain('3');
  expect((await output('get-structured-content', { location: 'Chicago' })).json).toHaveProperty('temperature');
  expect((await output('get-tiny-image')).content).toMatchObject([{ type: 'image' }]);
});

it('gives a server its own variables and not the token of Tollgate', async () => {
  const { output } = (await on.finish(only('local.get-env', {}, { skip_approval: true }))) as any;
  expect(JSON.parse(output.text).GIVEN).toBe('yes');
  expect(output.text).not.toContain(on.server.token);
});

async function slowWrite(source: string) {
  const more = { skip_approval: true, timeout: '10m' };
  const id = await on.server.run(only(`${source}.${SLOW}`, { duration: 600, steps: 1 }, more));
  await on.stepReaches(id, 'a', 'running');
  // The server has heard the first call once it has answered a later one.
  await on.finish(only(`${source}.echo`, { message: 'later' }, { skip_approval: true }));
  return id;
}

it('asks a person when a stdio server dies during a write, and starts it again for the next call', async () => {
  const id = await slowWrite('local');
  process.kill(Number(on.server.read('local.pid')), 'SIGKILL');
  expect((await on.server.gate(id)).source).toBe('uncertain_write');
  expect((await on.finish(only('local.echo', { message: 'back' }, { skip_approval: true }))).status).toBe('succeeded');
});

it('asks a person when an HTTP server dies during a write, and carries on once it is back', async () => {
  const id = await slowWrite('remote');
  await stopRemote();
  expect((await on.server.gate(id)).source).toBe('uncertain_write');

  const retry = { attempts: 1000, delay: '100ms', backoff: 1 };
  const next = await on.server.run(only('remote.toggle-simulated-logging', {}, { skip_approval: true, retry }));
  await on.stepReaches(next, 'a', 'retrying');
  await startRemote();
  expect((await on.server.ended(next)).status).toBe('succeeded');
});

describe('a frozen server', () => {
  const echo = (source: string) =>
    only(`${source}.echo`, { message: 'hi' }, { timeout: '1s', skip_approval: true, retry: { attempts: 1 } });
  const listUnavailable = async () => (await on.server.admin.tools.list()).unavailable.map(({ source }) => source);

  it('over stdio is replaced after a call times out, and that write is not sent again', async () => {
    await listUnavailable();
    const pid = Number(on.server.read('local.pid'));
    process.kill(pid, 'SIGSTOP');
    expect((await on.server.gate(await on.server.run(echo('local')))).source).toBe('uncertain_write');
    await eventually(() => !isRunning(pid));
    await eventually(async () => !(await listUnavailable()).includes('local'));
    expect((await on.finish(echo('local'))).output.text).toBe('Echo: hi');
  });

  it.each([
    ['over stdio', 'local.pid'],
    ['behind a shell', 'wrapped.pid'],
  ])('%s is killed and replaced when the tools are listed', async (_, pidFile) => {
    const pid = Number(on.server.read(pidFile));
    process.kill(pid, 'SIGSTOP');
    await eventually(async () => (await listUnavailable()) && !isRunning(pid));
    await eventually(async () => (await listUnavailable()) && Number(on.server.read(pidFile)) !== pid);
  });

  it('over HTTP is reported as unavailable, does not prevent a save, and is used again when it responds', async () => {
    await eventually(async () => !(await listUnavailable()).includes('remote'));
    remote.kill('SIGSTOP');
    expect(await listUnavailable()).toContain('remote');
    expect(await on.server.admin.automations.save('frozen', { name: 'frozen', ...echo('remote') })).toMatchObject({
      version: 1,
    });
    remote.kill('SIGCONT');
    await eventually(async () => !(await listUnavailable()).includes('remote'));
    expect((await on.finish(echo('remote'))).output.text).toBe('Echo: hi');
  });
});
