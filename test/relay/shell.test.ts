import { Project } from '../support/server.ts';
import { eventually } from '../support/wait.ts';
import { startWorld } from '../support/world.ts';
import { startExample } from './example.ts';
import type { Example } from './example.ts';
import { post, SECRET, seconds, signature } from './relay.ts';
import type { World } from './relay.ts';

let shell: Example, gate: World;
beforeEach(async () => {
  gate = await startWorld();
  shell = await startExample('examples/relays/shell/relay.sh', [], { RELAY_IDENTITY: 'ada@example.com' });
});
afterEach(async () => {
  gate.close();
  await shell.stop();
});

const dispatch = (body: string, actions = [{ verb: 'approve' }, { verb: 'skip' }]) => ({
  draft: { body },
  actions,
  callback: { url: `${gate.url}/decisions`, nonce: 'n' },
});

it.each(['approve', 'adjust Say "less", $HOME \\ é'])('passes hitl verify when one types: %s', async (line) => {
  const project = new Project();
  shell.stdin.write(`${line}\n`);
  const { code, json } = await project
    .cli(['hitl', 'verify', shell.url, '--json', '--identity', 'ada@example.com'], { TOLLGATE_RELAY_SECRET: SECRET })
    .finally(() => project.remove());
  expect([code, json().failed]).toEqual([0, 0]);
});

it('shows only what is signed with the secret, within the window, and without control characters', async () => {
  for (const sign of [
    () => '',
    () => signature('{}'),
    () => 't=1+1,v1=0',
    (body: string) => signature(body, { secret: 'another' }),
    (body: string) => signature(body, { t: seconds() - 301 }),
    (body: string) => signature(body, { t: seconds() + 400 }),
  ]) {
    expect((await post(shell.url, dispatch('Unsigned'), sign)).status).toBe(401);
  }
  expect((await post(shell.url, dispatch('A\nnotice\u001b[2J', []))).status).toBe(202);
  await eventually(() => shell.output().includes('A\nnotice?[2J'));
  expect(shell.output()).not.toMatch(/Unsigned|Type one of/);
});

it('decides nothing on an empty line, another word, a verb not on offer or the end of input', async () => {
  shell.stdin.end('\nyes\nadjust less\n');
  for (let count = 0; count < 4; count++) await post(shell.url, dispatch('Refund 40'));
  await eventually(() => shell.output().match(/Left open/g)?.length === 4);
  expect(gate.requests).toEqual([]);
});
