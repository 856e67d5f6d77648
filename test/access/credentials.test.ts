import { randomUUID } from 'node:crypto';
import { utimesSync } from 'node:fs';
import { parse } from 'yaml';
import { Tollgate } from '../../sdk/typescript/index.ts';
import { later } from '../storage/scene.ts';
import { POSTGRES_URL } from '../support/postgres.ts';
import { Server } from '../support/server.ts';
import { stage } from '../support/stage.ts';
import { guestTenant } from '../support/tenants.ts';
import { eventually } from '../support/wait.ts';
import { temporalOf } from '../durability/scene.ts';

const members = { boss: { role: 'admin' }, ada: { role: 'approver' } };
const guest = guestTenant('guest');
const scene = stage(
  () => ({ members, tenants: guest.entry, webhooks: { orders: { secret: 'a-webhook-secret', scheme: 'bearer' } } }),
  {
    prepare: (server) => guest.moveInto(server, { members }),
  },
);

const createClient = (token: string, { url } = scene.server) => new Tollgate({ url, token });
const getStatuses = (tokens: string[], server = scene.server) =>
  Promise.all(tokens.map(async (token) => (await server.request('GET', '/me', { token })).status));
const spendLink = ({ url }: { url: string }, server = scene.server) =>
  server.request('POST', '/sign-in', {
    token: null,
    body: { secret: url.split('/').at(-1) },
    headers: { 'content-type': 'application/json' },
  });

async function createSession(client: Tollgate, member?: string, server = scene.server) {
  const { headers, json } = await spendLink(await client.sessions.link(member), server);
  const token = `tgs_${/=([^;]+)/.exec(headers.get('set-cookie'))[1]}.${json.csrf_token}`;
  return { id: json.session.id, token, client: createClient(token, server) };
}

async function openApproval(quorum: number) {
  const { server, post } = scene;
  return server.gate(await server.run({ steps: [post('pay', `/${randomUUID()}`, {}, { approval: { quorum } })] }));
}

/** Casts an open vote and makes a grant with `client`. Returns the function that reads the state of both. */
async function createVoteAndGrant(client: Tollgate) {
  const { id } = await openApproval(2);
  await client.approvals.decide(id, { decision: 'approve' });
  const grant = await client.grants.create({ approval_id: (await openApproval(1)).id, expires_after: '1d' });
  return async () => ({
    vote_count: (await scene.server.admin.approvals.get(id)).votes.length,
    grant: (await scene.server.admin.grants.get(grant.id)).status,
  });
}
const IN_FORCE = { vote_count: 1, grant: 'active' };
const ENDED = { vote_count: 0, grant: 'revoked' };

async function restart(changeFiles: () => unknown = () => undefined) {
  await scene.server.kill('SIGTERM');
  await changeFiles();
  await scene.server.boot();
}

function setAdminToken(server: Server, token: string) {
  Object.assign(server, { token, admin: createClient(token, server) });
  server.env.TOLLGATE_API_TOKEN = token;
}

describe('revoking a token', () => {
  it('ends its sessions, links, admin tokens, votes, grants and streams at once', async () => {
    const { id, token } = await scene.server.admin.tokens.create('boss');
    const boss = createClient(token);
    const session = await createSession(boss);
    const link = await session.client.sessions.link('ada');
    const child = await boss.tokens.create('boss');
    const grandchild = await createClient(child.token).tokens.create('admin');
    const [issued, issuedInSession] = [await boss.tokens.create('ada'), await session.client.tokens.create('ada')];
    const readStates = [await createVoteAndGrant(boss), await createVoteAndGrant(session.client)];
    const stream = await fetch(`${scene.server.url}/events/stream`, {
      headers: { authorization: `Bearer ${session.token}` },
    });

    await scene.server.admin.tokens.revoke(id);

    expect(await getStatuses([token, session.token, child.token, grandchild.token, issuedInSession.token])).toEqual([
      401, 401, 401, 401, 401,
    ]);
    expect([await getStatuses([issued.token]), (await spendLink(link)).status]).toEqual([[200], 401]);
    for (const readState of readStates) expect(await readState()).toEqual(ENDED);
    expect((await scene.server.admin.sessions.list()).items).toEqual([]);
    await expect(stream.text()).rejects.toThrow('terminated');
  });

  it('spares the replacement that revokes it, until someone else revokes it again', async () => {
    const original = await scene.server.admin.tokens.create('boss');
    const { token } = await createClient(original.token).tokens.create('boss');
    await createClient(token).tokens.revoke(original.id);
    expect(await getStatuses([original.token, token])).toEqual([401, 200]);
    await scene.server.admin.tokens.revoke(original.id);
    expect(await getStatuses([token])).toEqual([401]);
  });
});

it('keeps the vote and grant of a session that signs out, and ends those of one that is ended for it', async () => {
  const { admin } = scene.server;
  const [signedOut, stolen] = [await createSession(admin, 'ada'), await createSession(admin, 'ada')];
  const [readKept, readStolen] = [await createVoteAndGrant(signedOut.client), await createVoteAndGrant(stolen.client)];
  await signedOut.client.sessions.end(signedOut.id);
  await admin.sessions.end(stolen.id);
  expect([await readKept(), await readStolen()]).toEqual([IN_FORCE, ENDED]);
});

describe('changing the admin token', () => {
  it('ends what the old one made, for good, in its own tenant only', async () => {
    const { server } = scene;
    const oldToken = server.token;
    const session = await createSession(server.admin);
    const link = await server.admin.sessions.link('ada');
    const [adminToken, memberToken] = [
      await server.admin.tokens.create('boss'),
      await server.admin.tokens.create('ada'),
    ];
    const guestSession = await createSession(guest.server.admin);
    const readStates = [await createVoteAndGrant(server.admin), await createVoteAndGrant(session.client)];
    const tokens = [session.token, adminToken.token, memberToken.token, guestSession.token];

    await restart();
    expect([await getStatuses(tokens), await readStates[0]()]).toEqual([[200, 200, 200, 200], IN_FORCE]);

    await restart(() => setAdminToken(server, `admin-${randomUUID()}`));
    expect([await getStatuses(tokens), (await spendLink(link)).status]).toEqual([[401, 401, 200, 200], 401]);
    for (const readState of readStates) expect(await readState()).toEqual(ENDED);

    await restart(() => {
      setAdminToken(server, oldToken);
      const config = parse(server.read('tollgate.yaml'));
      config.tenants.guest.admin_token = `guest-${randomUUID()}`;
      server.write('tollgate.yaml', config);
    });
    expect(await getStatuses([oldToken, ...tokens])).toEqual([200, 401, 401, 200, 401]);
  });

  it('keeps the vote and grant of the new one across a restart, until the next change', async () => {
    const { server } = scene;
    await restart(() => setAdminToken(server, `admin-${randomUUID()}`));
    const readState = await createVoteAndGrant(server.admin);

    await restart();
    expect(await readState()).toEqual(IN_FORCE);

    await restart(() => setAdminToken(server, `admin-${randomUUID()}`));
    expect(await readState()).toEqual(ENDED);
  });

  if (!POSTGRES_URL) return;

  it('ends what a process with the old token makes during a rollout, once no process holds that token', async () => {
    const { server } = scene;
    const sessionBefore = await createSession(server.admin);
    const env = {
      TOLLGATE_DATABASE_URL: server.env.TOLLGATE_DATABASE_URL,
      TEMPORAL_ADDRESS: temporalOf(server).address,
    };
    const replacement = await Server.start({ members }, { env, args: ['--role', 'api'] });
    try {
      const [sessionDuring, newSession] = [await createSession(server.admin), await createSession(replacement.admin)];
      expect(await getStatuses([sessionBefore.token, sessionDuring.token])).toEqual([401, 200]);
      await restart();
      expect(await getStatuses([sessionDuring.token, newSession.token])).toEqual([200, 200]);

      await restart(() => setAdminToken(server, replacement.token));
      await replacement.kill('SIGTERM');
      await replacement.boot({ ...later(120_000), TEMPORAL_ADDRESS: temporalOf(server).address });
      expect(await getStatuses([sessionDuring.token, newSession.token])).toEqual([401, 200]);
    } finally {
      await replacement.remove();
    }
  });
});

describe('a start with an older config', () => {
  let olderConfig: any, newerConfig: any, token: string, readState: () => Promise<object>;
  const writeConfig = (config: object) => scene.server.write('tollgate.yaml', config);

  beforeAll(async () => {
    olderConfig = parse(scene.server.read('tollgate.yaml'));
    newerConfig = { ...olderConfig, members: { ...members, newcomer: { role: 'approver' } } };
    writeConfig(newerConfig);
    ({ token } = await eventually(() => scene.server.admin.tokens.create('newcomer').catch(() => undefined)));
    readState = await createVoteAndGrant(createClient(token));
  });

  it('refuses a member that it lacks, and changes nothing stored', async () => {
    await restart(() => writeConfig(olderConfig));
    expect([await getStatuses([token]), await readState()]).toEqual([[401], IN_FORCE]);
    expect(scene.server.process.stderr).toContain('The store has applied newer');

    // The store never applied these members, so only the file's modification time shows its age.
    await restart(() => utimesSync(writeConfig({ ...olderConfig, members: { boss: members.boss } }), 1e9, 1e9));
    expect(await readState()).toEqual(IN_FORCE);

    await restart(() => writeConfig(newerConfig));
    expect([await getStatuses([token]), await readState()]).toEqual([[200], IN_FORCE]);
  });

  it('still ends a member who is removed by an edit back to that config', async () => {
    writeConfig(olderConfig);
    await eventually(async () => (await scene.server.admin.tokens.list()).items.at(-1).revoked_at);
    expect(await readState()).toEqual(ENDED);
  });
});

it('suspends restored tokens, sessions, links, grants and triggers until an admin confirms each', async () => {
  const { server } = scene;
  const { admin } = server;
  const [kept, leaked] = [await admin.tokens.create('ada'), await admin.tokens.create('boss')];
  const [session, link] = [await createSession(admin, 'ada'), await admin.sessions.link('ada')];
  const readState = await createVoteAndGrant(createClient(kept.token));
  const triggers = [
    { id: 'hook', webhook: 'orders' },
    { id: 'daily', every: '1d' },
  ];
  await admin.automations.save('triggered', { name: 'triggered', triggers, steps: [scene.get('read', '/read')] });
  const deliverWebhook = async () =>
    (await server.request('POST', '/webhooks/orders', { token: 'a-webhook-secret', body: {} })).status;
  const tokens = [kept.token, leaked.token, session.token];

  await restart(async () => expect((await server.cli(['storage', 'reclaim'])).code).toBe(0));
  expect((await server.cli(['storage', 'resume'])).stdout).toContain('stay suspended');

  expect([await getStatuses(tokens), (await spendLink(link)).status]).toEqual([[401, 401, 401], 401]);
  expect((await server.request('GET', '/me', { token: kept.token })).json.detail).toContain('is suspended');
  expect([await readState(), await deliverWebhook()]).toEqual([{ vote_count: 0, grant: 'suspended' }, 503]);
  expect((await admin.triggers.list()).items).toMatchObject([{ next: [] }, { next: [] }]);
  const { items } = (await server.cli(['storage', 'suspended', '--json'])).json();
  expect(new Set(items.map(({ kind }) => kind))).toEqual(new Set(['token', 'session', 'link', 'grant', 'trigger']));

  await admin.tokens.revoke(leaked.id);
  await admin.triggers.pause('triggered', 'daily');
  await expect(admin.storage.confirm({ ids: [kept.id, leaked.id] })).rejects.toMatchObject({ status: 422 });
  expect((await server.cli(['storage', 'confirm', kept.id])).stdout).toContain(`Confirmed ${kept.id}`);
  expect(await getStatuses(tokens)).toEqual([200, 401, 401]);

  expect((await server.cli(['storage', 'confirm', '--all'])).code).toBe(0);
  expect([await getStatuses(tokens), (await spendLink(link)).status]).toEqual([[200, 401, 200], 200]);
  expect([await readState(), await deliverWebhook()]).toEqual([{ vote_count: 0, grant: 'active' }, 202]);
  expect((await admin.triggers.list()).items.map(({ paused_by }) => paused_by)).toEqual(['admin', null]);
  expect([(await admin.storage.listSuspended()).items, (await admin.storage.confirm({ all: true })).items]).toEqual([
    [],
    [],
  ]);
});
