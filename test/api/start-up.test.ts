import { existsSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import getPort from 'get-port';
import { Project, Server } from '../support/server.ts';

let project: Project;
beforeEach(() => {
  project = new Project();
  project.env.TOLLGATE_API_TOKEN = 'a-token-of-a-fair-length';
});
afterEach(() => project.remove());

const serve = (args: string[], env = {}) => project.cli(['serve', '--port', '0', ...args], env);

it.each([
  ['flag', ['--unsafe-no-api-token'], {}],
  ['variable', [], { TOLLGATE_UNSAFE_NO_API_TOKEN: '1' }],
])('refuses the no-token %s off loopback, before it makes or binds anything', async (_, args, env) => {
  const { code, stderr } = await serve(['--host', '0.0.0.0', ...args], env);
  expect(code).not.toBe(0);
  expect(stderr).toContain('Without a token');
  expect(existsSync(join(project.folder, '.tollgate'))).toBe(false);
});

it('answers local programs without a token, but no web page and no proxy', async () => {
  const server = await Server.start({}, { env: { TOLLGATE_UNSAFE_NO_API_TOKEN: 'true' } });
  const statusWith = (headers: Record<string, string>) =>
    new Promise((resolve) => get(`${server.url}/me`, { headers }, (response) => resolve(response.resume().statusCode)));
  try {
    expect(await statusWith({})).toBe(200);
    for (const headers of [{ origin: 'https://example.com' }, { host: 'example.com' }, { forwarded: 'for=unknown' }])
      expect(await statusWith(headers)).toBe(403);
  } finally {
    await server.remove();
  }
});

it('stops at a database URL of another kind, and does not fall back to SQLite', async () => {
  const { code, stderr } = await serve([], { TOLLGATE_DATABASE_URL: 'postgre://user:secret-word@127.0.0.1/db' });
  expect(code).not.toBe(0);
  expect(stderr).toContain('TOLLGATE_DATABASE_URL must start with postgres://');
  expect(stderr).not.toContain('secret-word');
  expect(existsSync(join(project.folder, '.tollgate'))).toBe(false);
});

it('stops at a database that does not answer, without showing its password', async () => {
  const url = `postgres://user:secret-word@127.0.0.1:${await getPort({ host: '127.0.0.1' })}/db`;
  const { code, stderr } = await serve([], { TOLLGATE_DATABASE_URL: url });
  expect(code).not.toBe(0);
  expect(stderr).toContain('PostgreSQL cannot be reached');
  expect(stderr).not.toContain('secret-word');
  expect(existsSync(join(project.folder, '.tollgate/tollgate.db'))).toBe(false);
});
