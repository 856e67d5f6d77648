import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import getPort from 'get-port';
import { createDatabase, POSTGRES_URL } from '../support/postgres.ts';
import { Project } from '../support/server.ts';
import { eventually } from '../support/wait.ts';

let project: Project, running: ReturnType<Project['spawn']>;
beforeEach(async () => {
  project = new Project();
  project.env.TOLLGATE_DATABASE_URL = POSTGRES_URL && (await createDatabase());
});
afterEach(async () => {
  running.child.kill('SIGKILL');
  await running.ended;
  await project.remove();
});

/** Starts the command, and gives the words of the approve command that it prints. */
async function untilGate(args: string[]): Promise<string[]> {
  running = project.spawn(args);
  return (await eventually(() => /^ {2}tollgate (approve .*)\n/m.exec(running.stdout)))[1].split(' ');
}
const serveExample = async () => untilGate(['serve', '--example', '--port', `${await getPort({ host: '127.0.0.1' })}`]);

it('serves the example from an empty folder, keeps its gate over a restart, and writes once the printed command is run', async () => {
  const command = await serveExample();
  running.child.kill('SIGTERM');
  expect(await running.ended).toBe(0);
  expect(await serveExample()).toEqual(command);
  expect(existsSync(join(project.folder, 'workspace/digest.md'))).toBe(false);

  expect(await project.cli(command)).toMatchObject({ code: 0, stdout: expect.stringContaining('approved by admin') });
  await eventually(() => running.stdout.includes('The example ended as succeeded.'));
  expect(project.read('workspace/digest.md')).toContain('- [ ] Tag the release');

  const { token, source } = (await project.cli(['token', 'show', '--json'])).json();
  expect(running.stdout + running.stderr).not.toContain(token);
  // Only Linux leaves a process with a home of its own without a keychain.
  if (process.platform === 'linux') expect(statSync(source).mode & 0o777).toBe(0o600);
});

it('runs a file on a server of its own, and carries on after Ctrl-C with the same key', async () => {
  await project.cli(['init']);
  const run = ['run', 'automations/digest.yaml', '--idempotency-key', 'monday'];
  const command = await untilGate(run);
  running.child.kill('SIGINT');
  expect(await running.ended).toBe(130);
  expect(running.stdout).toContain('It is saved');

  expect(await untilGate(run)).toEqual(command);
  await project.cli(command);
  expect(await running.ended).toBe(0);
  expect(running.stdout).toMatch(/✓ folder[^]*save: approved by admin[^]*✓ save[^]*"notes_read": 2/);
  expect(existsSync(join(project.folder, '.tollgate/server.json'))).toBe(false);
});
