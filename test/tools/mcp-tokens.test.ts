import { randomUUID } from 'node:crypto';
import { parseConfig } from '../../core/config/parse.ts';
import { endMcpLogin, finishMcpLogin, listMcpLogins, startMcpLogin } from '../../services/mcp-logins/logins.ts';
import { migrate } from '../../store/migrate.ts';
import { Catalogue } from '../../tools/catalogue.ts';
import { emptyDatabase, openStore } from '../store/stores.ts';
import { POSTGRES_URL } from '../support/postgres.ts';
import { eventually } from '../support/wait.ts';
import { startWorld } from '../support/world.ts';
import { agree, REDIRECT, ROBOT, startProtectedServer } from './protected-server.ts';
import type { ProtectedServer } from './protected-server.ts';

const admin: any = { member: 'admin', role: 'admin' };
const METADATA = '/.well-known/oauth-protected-resource/mcp';
let database, backends, crm: ProtectedServer, org: string;
const opened: Catalogue[] = [];

beforeAll(async () => {
  database = await emptyDatabase();
  const first = await database.connect();
  await migrate(first);
  backends = [first, POSTGRES_URL ? await database.connect() : first];
});
beforeEach(async () => void ([crm, org] = [await startProtectedServer(), randomUUID()]));
afterEach(async () => (await Promise.all(opened.splice(0).map((tools) => tools.close())), crm.close()));
afterAll(() => database.remove());

/** One process's share of a tenant. It has nothing in common with another but the database. */
async function open(settings = {}, org_id = org) {
  const { config } = parseConfig(JSON.stringify({ mcp: { crm: { url: crm.url, ...settings } } }), {});
  const store = await openStore(backends[opened.length % 2], org_id);
  const tenant: any = { config, store, redact: (text) => text };
  const tools = await Catalogue.open(config, '.', { tenant: () => tenant } as any, []);
  opened.push(tools);
  const context: any = { signal: new AbortController().signal, idempotency_key: 'k' };
  const start = () => startMcpLogin(tenant, admin, 'crm', REDIRECT);
  return {
    ...{ tenant, start },
    call: async (name = 'whoami') => ((await (await tools.find(`crm.${name}`)).call({}, context)) as any).text,
    status: async () => (await listMcpLogins(tenant, admin)).items[0],
    logIn: async (account = 'ada') =>
      finishMcpLogin(tenant, admin, 'crm', await agree((await start()).authorization_url, account)),
    async amend(change: (login: any) => void) {
      const { login } = await store.read.mcpLogins.find('crm');
      change(login);
      await store.write((tx) => tx.mcpLogins.change('crm', { login }));
    },
  };
}
async function loggedIn() {
  const one = await open();
  await one.logIn();
  await one.call();
  return one;
}

it('finishes in one process a login that another started, and a third sees the login and the logout', async () => {
  const [a, b, c] = [await open(), await open(), await open()];
  await expect(c.call()).rejects.toThrow('needs a login');
  await finishMcpLogin(b.tenant, admin, 'crm', await agree((await a.start()).authorization_url));
  expect(await c.call()).toBe('ada');
  await endMcpLogin(a.tenant, admin, 'crm');
  await expect(c.call()).rejects.toMatchObject({ kind: 'unsent', message: expect.stringContaining('needs a login') });
});

it('keeps two tenants’ logins to one server apart', async () => {
  const [acme, globex] = [await open(), await open({}, 'globex')];
  const back = await agree((await acme.start()).authorization_url, 'acme');
  await expect(finishMcpLogin(globex.tenant, admin, 'crm', back)).rejects.toThrow('does not answer');
  await finishMcpLogin(acme.tenant, admin, 'crm', back);
  await expect(globex.call()).rejects.toThrow('needs a login');
  await globex.logIn('globex');
  crm.access.clear();
  expect(await Promise.all([acme.call(), globex.call()])).toEqual(['acme', 'globex']);
  await endMcpLogin(globex.tenant, admin, 'crm');
  expect(await acme.call()).toBe('acme');
});

it('spends each refresh token once, however many processes race for it', async () => {
  const all = [await loggedIn(), await open(), await open(), await open()];
  for (const round of [1, 2, 3]) {
    crm.access.clear();
    await Promise.all([...all, ...all].map(({ call }) => call('save')));
    expect([crm.spent.length, new Set(crm.spent).size, crm.writes.length]).toEqual([round, round, 8 * round]);
  }
});

it('renews a token before it expires, and uses the old one while the issuer is down', async () => {
  const one = await loggedIn();
  await one.amend(({ tokens }) => Object.assign(tokens, { issued_at: 0, expires_at: Date.now() + 29_000 }));
  crm.once('/token', (_, response) => void response.sendStatus(503));
  await one.call();
  expect([crm.faults, crm.spent]).toEqual([[], []]);
  await one.call();
  expect(crm.seen.at(-1)).toBe(crm.issued[2]);
});

it('keeps the login through an outage of the issuer, and repeats nothing that it says', async () => {
  const one = await loggedIn();
  crm.access.clear();
  crm.once('/token', ({ body }, response) => void response.status(500).send(body.refresh_token));
  const message = 'There is no token for the MCP server "crm" now. The authorization server answered 500.';
  await expect(one.call('save')).rejects.toMatchObject({ kind: 'unsent', message });
  expect([await one.call('save'), crm.writes.length]).toEqual(['saved', 1]);
});

it('ends the login when a refresh token may have been spent', async () => {
  const one = await loggedIn();
  crm.access.clear();
  crm.once('/token', (request) => void request.socket.destroy());
  await expect(one.call()).rejects.toThrow('never spent twice');

  await one.logIn();
  await one.amend((login) => (login.lease = { id: 'of a process that died', until: Date.now() }));
  crm.access.clear();
  await expect(one.call()).rejects.toThrow('never spent twice');
  expect([crm.spent, (await one.status()).status]).toEqual([[], 'failed']);
});

it('does not bring back a login that ended during its refresh', async () => {
  const one = await loggedIn();
  let release: () => void;
  crm.once('/token', (_request, _response, next) => void (release = next));
  crm.once('/revoke', (_, response) => void response.sendStatus(503));
  crm.access.clear();
  const call = one.call().catch((error) => error.message);
  await eventually(() => Boolean(release));
  expect((await endMcpLogin(one.tenant, admin, 'crm')).detail).toContain('not revoked');
  release();
  expect(await call).toContain('needs a login');
  expect((await one.status()).status).toBe('logged_out');
});

it.each([
  [403, 'refused'],
  [307, 'refused'],
  [303, undefined],
  [500, undefined],
])('does not send a write again after a %i', async (status, kind) => {
  const one = await loggedIn();
  crm.once(
    'save',
    ({ headers }, response) => void response.status(status).location(crm.url).send(headers.authorization),
  );
  const failure = await one.call('save').catch((error) => error);
  expect([failure.kind, failure.message.includes(crm.issued[0]), crm.writes, crm.spent]).toEqual([kind, false, [], []]);
});

it('gives up after a second 401', async () => {
  const one = await loggedIn();
  for (let i = 0; i < 3; i++) crm.once('save', (_, response) => void response.sendStatus(401));
  await expect(one.call('save')).rejects.toThrow('refuses even a new token');
  expect(crm.faults).toHaveLength(1);
});

it('sends no token to a URL that the config has changed to', async () => {
  await loggedIn();
  const other = await startProtectedServer();
  const moved = await open({ url: other.url });
  await expect(moved.call().finally(other.close)).rejects.toThrow('needs a login');
  expect(other.seen).toEqual([]);
  expect(await moved.status()).toMatchObject({ status: 'logged_out', detail: expect.stringContaining('changed') });
});

it('follows discovery to no private host that the config does not name, nor to another server’s tokens', async () => {
  const [one, world] = [await open(), await startWorld()];
  const says = (more) => crm.once(METADATA, (_, response) => void response.json({ resource: crm.url, ...more }));
  says({ authorization_servers: [world.url] });
  await expect(one.start()).rejects.toThrow(`${world.host} is not allowed`);
  crm.once(METADATA, (_, response) => response.redirect(world.url));
  await expect(one.start()).rejects.toThrow('302');
  says({ resource: `${world.url}/mcp` });
  await expect(one.start()).rejects.toThrow('tokens that are meant for');
  world.close();
  expect(world.requests).toEqual([]);
});

describe('a configured client', () => {
  const client = (more = {}) => ({ oauth: { ...ROBOT, redirect_uris: undefined, issuer: `${crm.origin}/`, ...more } });

  it('logs in without registering, and its secret stays out of the store', async () => {
    const one = await open(client({ scope: 'crm more' }));
    crm.once('/register', (_, response) => void response.sendStatus(500));
    expect(await one.logIn()).toMatchObject({ status: 'logged_in', scope: 'crm more' });
    crm.access.clear();
    expect(await one.call()).toBe('ada');
    expect(JSON.stringify(await one.tenant.store.read.mcpLogins.find('crm'))).not.toContain(ROBOT.client_secret);
  });

  it('needs nobody with client credentials, and recovers once a wrong secret is put right', async () => {
    const wrong = await open(client({ grant: 'client_credentials', client_secret: 'wrong' }));
    await expect(wrong.call()).rejects.toThrow('invalid_client');
    expect((await wrong.status()).status).toBe('failed');
    const right = await open(client({ grant: 'client_credentials' }));
    expect(await right.call()).toBe('robot');
    crm.access.clear();
    expect(await right.call()).toBe('robot');
    expect(await right.start()).toEqual({ authorization_url: null, expires_at: null });
  });

  it.each([
    [{ oauth: { client_id: 'a', client_secret: 'b' } }, 'the `issuer` that alone may be sent it'],
    [{ oauth: { grant: 'client_credentials' } }, 'needs a `client_secret`'],
    [{ oauth: {}, headers: { Authorization: 'Bearer a' } }, 'no `authorization` header'],
  ])('is refused as %j', (settings, message) => expect(open(settings)).rejects.toThrow(message));
});
