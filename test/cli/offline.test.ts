import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import getPort from 'get-port';
import { Project } from '../support/server.ts';

let project: Project;
beforeEach(() => void (project = new Project()));
afterEach(() => project.remove());

it('writes a starter that validates, and never overwrites a file', async () => {
  project.write('tollgate.yaml', '# mine\n');
  const { created, kept } = (await project.cli(['init', '--json'])).json();
  expect(created).toContain('automations/digest.yaml');
  expect(kept).toEqual(['tollgate.yaml']);
  expect(project.read('tollgate.yaml')).toBe('# mine\n');
  expect(await project.cli(['validate'])).toMatchObject({
    code: 0,
    stdout: 'tollgate.yaml: valid\nautomations/digest.yaml: valid\n',
  });
});

it('says that it has not checked the automations while the config is faulty', async () => {
  await project.cli(['init']);
  project.write('tollgate.yaml', 'member: {}');
  expect(await project.cli(['validate'])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^tollgate.yaml:1:1: error.*\nautomations\/digest.yaml: not checked/),
  });
});

it('says which steps will ask, and why', async () => {
  await project.cli(['init']);
  const { stdout } = await project.cli(['plan', 'automations/digest.yaml']);
  expect(stdout).toMatch(/save +file.write +asks +1 of admin +Tollgate lists it as a write/);
  expect(stdout).toContain('1 of 3 steps will ask.');
});

it('plans the refund example by its strictest rule, and names the condition that may relax it', async () => {
  cpSync('examples/refund', project.folder, { recursive: true });
  mkdirSync(join(project.folder, 'node_modules'));
  symlinkSync(resolve('.'), join(project.folder, 'node_modules/tollgate'));
  expect((await project.cli(['plan', 'automations/refund.yaml', '--json'])).json().steps).toMatchObject([
    { id: 'order', gate: 'pass' },
    { id: 'pay', gate: 'ask', risk: 'high', quorum: 2, depends_on: ['args.amount < 50'] },
  ]);
});

it('lists the tools that match, each with its class', async () => {
  project.write('tollgate.yaml', { tools: [{ match: 'file.delete', deny: true }] });
  const { items } = (await project.cli(['tools', 'file', '--json'])).json();
  expect(Object.fromEntries(items.map(({ name, gate }) => [name, gate]))).toEqual({
    'file.read': 'pass',
    'file.list': 'pass',
    'file.write': 'ask',
    'file.append': 'ask',
    'file.delete': 'deny',
  });
});

it('finds a fresh folder healthy, and a faulty config not', async () => {
  expect((await project.cli(['doctor'])).code).toBe(0);
  project.write('tollgate.yaml', 'member: {}');
  const { code, json } = await project.cli(['doctor', '--json']);
  expect(code).toBe(1);
  expect(json().checks).toContainEqual({ name: 'config', ok: false, detail: expect.stringContaining('"members"') });
});

it('exits with 2 for a mistake in the command line, and with 0 for help', async () => {
  expect(await project.cli(['aprove'])).toMatchObject({ code: 2, stderr: expect.stringContaining('approve') });
  expect((await project.cli(['serve', '--port', 'x'])).code).toBe(2);
  expect((await project.cli(['--help'])).code).toBe(0);
});

it('names a file that is missing, on stderr or as JSON', async () => {
  expect(await project.cli(['plan', 'gone.yaml'])).toMatchObject({
    code: 1,
    stdout: '',
    stderr: 'error: gone.yaml cannot be read: there is no such file.\n',
  });
  expect((await project.cli(['plan', 'gone.yaml', '--json'])).json().error.type).toBe('not_found');
});

it('says how to start a server when none answers', async () => {
  const url = `http://127.0.0.1:${await getPort({ host: '127.0.0.1' })}`;
  expect(await project.cli(['pending', '--url', url])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('tollgate serve'),
  });
});

it('reads a token file as Windows saves it, and refuses one that holds no token', async () => {
  const env = { TOLLGATE_API_TOKEN_FILE: project.write('token', Buffer.from('\ufeffs3cret\r\n', 'utf16le')) };
  expect((await project.cli(['token', 'show'], env)).stdout).toBe('s3cret\n');
  project.write('token', '\n');
  expect(await project.cli(['token', 'show'], env)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('must hold one token'),
  });
});
