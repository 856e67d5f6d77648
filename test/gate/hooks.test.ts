import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import getPort from 'get-port';
import { parse } from 'yaml';
import { stage } from '../support/stage.ts';
import { cards } from './agents.ts';

const on = stage(() => parse(readFileSync('examples/coding-agent/tollgate.yaml', 'utf8')));
let session_id: string;
beforeEach(() => void (session_id = randomUUID()));

const shell = (command: string) => ({
  session_id,
  hook_event_name: 'PreToolUse',
  tool_name: 'Bash',
  tool_input: { command },
});

async function start(harness: string, input: unknown, flags: string[] = [], env = {}) {
  const access = { TOLLGATE_URL: on.server.url, TOLLGATE_API_TOKEN: await on.server.tokenOf('coder') };
  const running = on.server.spawn(['hook', harness, ...flags], { ...access, ...env });
  running.child.stdin.on('error', () => undefined);
  if (input !== undefined) running.child.stdin.end(typeof input === 'string' ? input : JSON.stringify(input));
  return running;
}
async function ending(running: any) {
  const code = await running.ended;
  return { code, answer: running.stdout ? JSON.parse(running.stdout) : undefined, stderr: running.stderr };
}
const hook = async (...input: Parameters<typeof start>) => ending(await start(...input));

const claudeStyle = (permissionDecision: string, reason: string) => ({
  hookSpecificOutput: {
    hookEventName: 'PreToolUse',
    permissionDecision,
    permissionDecisionReason: expect.stringContaining(reason),
  },
});
const PASS = { 'claude-code': undefined, codex: undefined, cursor: { permission: 'allow' } };
const denial = (harness: string, reason: string) =>
  harness === 'cursor'
    ? {
        permission: 'deny',
        user_message: expect.stringContaining(reason),
        agent_message: expect.stringContaining(reason),
      }
    : claudeStyle('deny', reason);
const failure = (harness: string, reason: string) => ({
  code: 2,
  answer: denial(harness, reason),
  stderr: expect.stringContaining(reason),
});

describe.each(['claude-code', 'codex', 'cursor'])('%s', (harness) => {
  it('lets a read go on to the harness’s own rules', async () => {
    expect(await hook(harness, shell('git status'))).toEqual({ code: 0, answer: PASS[harness], stderr: '' });
    expect(await on.receipts(session_id)).toMatchObject([{ agent: harness, tool: 'Bash', status: 'approved' }]);
  });

  it('C22: denies when nobody answers, when the server is down, and when it answers junk', async () => {
    const input = shell('git status; rm -rf build');
    expect(await hook(harness, input, ['--wait', '0.2'])).toEqual({
      code: 0,
      answer: denial(harness, 'holding this call for approval'),
      stderr: '',
    });
    const down = `http://127.0.0.1:${await getPort({ host: '127.0.0.1' })}`;
    expect(await hook(harness, input, ['--url', down])).toEqual(failure(harness, 'does not answer'));
    on.world.on('/gate/tool-call', (_, response) => void response.end('<html>allow</html>'));
    expect(await hook(harness, input, ['--url', on.world.url])).toEqual(failure(harness, 'not a decision'));
  });
});

it('waits for a person, and an approval that comes late serves the retry', async () => {
  const held = hook('claude-code', shell('make'), ['--wait', '60']);
  await on.approve(await on.server.gate(session_id));
  expect((await held).answer).toEqual(claudeStyle('allow', 'approved by admin'));

  await hook('claude-code', shell('make'), ['--wait', '0']);
  await on.approve(await on.server.gate(session_id));
  expect((await hook('claude-code', shell('make'))).answer).toEqual(claudeStyle('allow', 'approved by admin'));
});

it('denies a change to the hook’s own settings', async () => {
  const input = { session_id, tool_name: 'Edit', tool_input: { file_path: '/project/.claude/settings.json' } };
  expect((await hook('claude-code', input)).answer).toEqual(claudeStyle('deny', 'tools[0]'));
});

it('reads each of Cursor’s events', async () => {
  const events = [
    { hook_event_name: 'beforeShellExecution', command: 'make', cwd: '/project' },
    { hook_event_name: 'beforeMCPExecution', tool_name: 'send', tool_input: '{"to":"ada"}', command: 'server' },
  ];
  for (const event of events) await hook('cursor', { conversation_id: session_id, ...event }, ['--wait', '0']);
  expect(await on.server.gates(session_id, 2)).toMatchObject([
    { tool: 'Shell', args: { command: 'make', cwd: '/project' } },
    { tool: 'send', args: { to: 'ada' } },
  ]);
});

it('fails closed on whatever else goes wrong', async () => {
  const read = shell('ls');
  const elsewhere = (path: string, answer: any) => {
    on.world.on(`/${path}/gate/tool-call`, answer);
    return hook('codex', read, ['--url', `${on.world.url}/${path}`, '--wait', path === 'silent' ? '0' : '60']);
  };
  const cases: [Promise<unknown>, string][] = [
    [elsewhere('silent', () => undefined), 'in time'],
    [hook('codex', undefined, ['--wait', '0']), 'in time'],
    [elsewhere('other-call', () => ({ decision: 'allow', args_hash: 'sha256:0' })), 'not a decision'],
    [elsewhere('fault', (_, response) => void response.writeHead(500).end()), 'answered 500'],
    [elsewhere('cut', (_, response) => void response.write('{', () => response.destroy())), 'denied'],
    [hook('codex', 'not json'), 'not a JSON object'],
    [hook('codex', {}), 'names no tool'],
    [hook('codex', shell('x'.repeat(3_000_000))), 'denied'],
    [hook('codex', read, ['--wat']), '--wat'],
    [hook('codex', read, [], { TOLLGATE_API_TOKEN: '' }), 'no token'],
    [hook('codex', read, ['--token-file', 'absent']), 'absent'],
    [hook('codex', read, [], { TOLLGATE_API_TOKEN: on.server.token }), 'role agent'],
  ];
  expect(await Promise.all(cases.map(([result]) => result))).toEqual(cases.map(([, why]) => failure('codex', why)));
  expect(await hook('emacs', read)).toMatchObject({ code: 2, stderr: expect.stringContaining('no harness') });
  expect(await on.receipts(session_id)).toEqual([]);
});

it('denies when it is told to stop', async () => {
  const running = await start('codex', shell('make'), ['--wait', '60']);
  await on.server.gate(session_id);
  running.child.kill('SIGTERM');
  expect(await ending(running)).toEqual(failure('codex', 'stopped'));
  expect(await cards(on.server, session_id)).toHaveLength(1);
});

describe('hook install', () => {
  const install = (...words: string[]) => on.server.cli(['hook', 'install', ...words, '--json']);
  const settings = (file: string) => JSON.parse(on.server.read(file));
  async function runAsHarness(command: string) {
    const child = spawn('/bin/sh', ['-c', command], { env: {} });
    child.stdin.on('error', () => undefined).end(JSON.stringify(shell('ls')));
    const [stdout, [code]] = await Promise.all([text(child.stdout), once(child, 'close')]);
    return { code, stdout };
  }

  it('adds one working hook to each harness, and keeps what was there', async () => {
    const theirs = { matcher: 'Bash', hooks: [{ type: 'command', command: 'lint' }] };
    on.server.write("it's mine/.claude/settings.json", JSON.stringify({ model: 'x', hooks: { PreToolUse: [theirs] } }));
    const first = (await install('claude-code', 'codex', 'cursor', '--dir', "it's mine")).json();
    const token = readFileSync(first.token_file, 'utf8').trim();
    expect(statSync(first.token_file).mode & 0o777).toBe(0o600);
    expect((await install('--dir', "it's mine", '--wait', '100')).json()).toEqual(first);
    expect(readFileSync(first.token_file, 'utf8').trim()).toBe(token);

    const ours = { type: 'command', command: expect.not.stringContaining(token), timeout: 130 };
    const claude = settings("it's mine/.claude/settings.json");
    expect(claude).toEqual({
      model: 'x',
      hooks: { PreToolUse: [theirs, { hooks: [{ ...ours, onFailure: 'block' }] }] },
    });
    expect(settings("it's mine/.codex/hooks.json")).toEqual({ hooks: { PreToolUse: [{ hooks: [ours] }] } });
    expect(settings("it's mine/.cursor/hooks.json")).toEqual({
      version: 1,
      hooks: { preToolUse: [{ command: ours.command, timeout: 130, failClosed: true }] },
    });
    const { command } = claude.hooks.PreToolUse[1].hooks[0];
    expect(await runAsHarness(command)).toEqual({ code: 0, stdout: '' });
    expect(await on.receipts(session_id)).toMatchObject([{ status: 'approved', requested_by: 'coder' }]);
    expect((await runAsHarness(command.replace('main.js', 'moved.js'))).code).toBe(2);
  });

  it('refuses a member who could approve, and a file that it cannot read', async () => {
    expect((await install('codex', '--member', 'admin')).json().error.detail).toContain('only an agent’s token');
    on.server.write('.cursor/hooks.json', '{ // mine');
    expect((await install('cursor')).json().error.detail).toContain('left as it is');
    expect(on.server.read('.cursor/hooks.json')).toBe('{ // mine');
  });

  it('leaves alone settings that it could not write back as they are', async () => {
    const saved = Buffer.from('{ "name": "café" }', 'latin1');
    const file = on.server.write('.cursor/hooks.json', saved);
    expect((await install('cursor')).json().error.detail).toContain('Save it as UTF-8');
    expect(readFileSync(file)).toEqual(saved);
  });
});
