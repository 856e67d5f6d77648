import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Server } from '../support/server.ts';
import { stage } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';

const MEMBERS = { ada: { role: 'approver' }, vic: { role: 'viewer' }, bot: { role: 'agent' } };
const secretOf = ({ url }: { url: string }) => url.split('/').at(-1);
const JSON_TYPE = { 'content-type': 'application/json' };

const spend = (server: Server, secret: string, headers = {}) =>
  server.request('POST', '/sign-in', { token: null, body: { secret }, headers: { ...JSON_TYPE, ...headers } });

/** What a browser holds after it has spent the link. */
async function browserWith(server: Server, link: { url: string }) {
  const { json, headers } = await spend(server, secretOf(link));
  const cookie = headers.get('set-cookie').split(';')[0];
  const request = (method: string, path: string, body?: object) =>
    server.request(method, path, { token: json.csrf_token, headers: { cookie, origin: server.url }, body });
  const joined = `tgs_${cookie.split('=')[1]}.${json.csrf_token}`;
  return { ...json, cookie, joined, request, status: async () => (await request('GET', '/me')).status };
}

describe('sessions', () => {
  const s = stage(() => ({ members: MEMBERS }));
  const signedIn = async (member: string) => browserWith(s.server, await s.server.admin.sessions.link(member));

  it('come from a link that one of many racing POSTs spends, and that nothing else does', async () => {
    const link = await s.server.admin.sessions.link('ada');
    const secret = secretOf(link);
    expect(new URL(link.url)).toMatchObject({ pathname: '/', search: '', hash: `#/sign-in/${secret}` });
    expect((await s.server.request('GET', `/sign-in?secret=${secret}`, { token: null })).status).toBe(404);
    expect((await s.server.request('GET', '/me', { token: secret })).status).toBe(401);
    expect((await spend(s.server, secret, { 'content-type': 'text/plain' })).status).toBe(400);

    const tries = await Promise.all(
      Array.from({ length: 8 }, () => spend(s.server, secret, { origin: 'https://gate.example.com' })),
    );
    expect(tries.map(({ status }) => status).sort()).toEqual([200, ...Array(7).fill(401)]);
    const cookie = tries.find(({ status }) => status === 200).headers.get('set-cookie');
    expect(cookie).toMatch(/HttpOnly; Secure; SameSite=Strict/);
  });

  it('need both the cookie and the CSRF token', async () => {
    const [ada, vic] = [await signedIn('ada'), await signedIn('vic')];
    const status = async (token: string | null, cookie = '') =>
      (await s.server.request('GET', '/me', { token, headers: { cookie } })).status;
    expect(await status(ada.csrf_token, ada.cookie)).toBe(200);
    expect([
      await status(null, ada.cookie),
      await status(ada.csrf_token),
      await status(vic.csrf_token, ada.cookie),
    ]).toEqual([401, 401, 401]);
    expect((await spend(s.server, ada.joined)).status).toBe(401);
  });

  it('are named on receipts with who made their link, and leave no secret behind', async () => {
    const link = await s.server.admin.sessions.link('ada');
    const ada = await browserWith(s.server, link);
    const run = await s.server.run({ steps: [s.post('pay', '/pay')] });
    await ada.request('POST', `/approvals/${(await s.server.gate(run)).id}/decision`, { decision: 'approve' });
    expect((await s.receipts(run))[0].votes).toMatchObject([
      { member: 'ada', credential: { id: link.id, created_by: 'admin' } },
    ]);

    const data = join(s.server.folder, '.tollgate');
    const files = readdirSync(data).filter((name) => name.startsWith('tollgate.db'));
    const kept = [
      ...files.map((name) => readFileSync(join(data, name), 'latin1')),
      ...(await Promise.all(['/sessions', '/events'].map(async (path) => (await s.server.request('GET', path)).text))),
      s.server.process.stdout + s.server.process.stderr,
    ].join();
    expect(kept).toContain(link.id);
    expect(
      [secretOf(link), ada.csrf_token, ada.cookie.split('=')[1], 'tgl_'].filter((one) => kept.includes(one)),
    ).toEqual([]);
  });

  it('end at sign-out, as a bearer token too, and when the token that made them is revoked', async () => {
    const ada = await signedIn('ada');
    expect((await (await signedIn('vic')).request('DELETE', `/sessions/${ada.session.id}`)).status).toBe(404);
    const out = await ada.request('DELETE', `/sessions/${ada.session.id}`);
    expect(out.headers.get('set-cookie')).toMatch(/^tollgate_session_\d+=;/);
    expect([await ada.status(), (await s.server.request('GET', '/me', { token: ada.joined })).status]).toEqual([
      401, 401,
    ]);

    const { id, token } = await s.server.admin.tokens.create('vic');
    const vic = await browserWith(s.server, (await s.server.request('POST', '/sign-in-links', { token })).json);
    expect(await vic.status()).toBe(200);
    await s.server.admin.tokens.revoke(id);
    expect(await vic.status()).toBe(401);
  });

  it('leave no grant and no further session that outlives the token behind them', async () => {
    const { id, token } = await s.server.admin.tokens.create('admin');
    const first = await browserWith(s.server, (await s.server.request('POST', '/sign-in-links', { token })).json);
    const second = await browserWith(s.server, (await first.request('POST', '/sign-in-links')).json);
    const automation = { name: 'granted', steps: [s.post('pay', '/granted')] };
    const gate = await s.server.gate(await s.server.run(automation));
    const grant = (await first.request('POST', '/grants', { approval_id: gate.id, scope: 'agent' })).json;
    expect((await s.finish(automation)).status).toBe('succeeded');

    await s.server.admin.tokens.revoke(id);
    expect([(await s.server.admin.grants.get(grant.id)).status, await second.status()]).toEqual(['revoked', 401]);
    expect((await s.server.gate(await s.server.run(automation))).status).toBe('pending');
  });

  it('are made for others only by an admin, never for an agent, and cannot prolong themselves', async () => {
    await expect((await s.server.as('ada')).sessions.link('admin')).rejects.toMatchObject({ status: 403 });
    await expect((await s.server.as('bot')).sessions.link()).rejects.toThrow('for people');
    await expect(s.server.admin.sessions.link('adda')).rejects.toThrow('Did you mean "ada"');
    expect((await (await signedIn('ada')).request('POST', '/sign-in-links')).status).toBe(403);
    const members = (await (await s.server.as('vic')).sessions.list()).items.map(({ member }) => member);
    expect(new Set(members)).toEqual(new Set(['vic']));

    const again = () => s.server.admin.sessions.link('ada', { idempotency_key: 'once' });
    expect(await again()).toEqual(await again());
  });

  it('can be made, listed and ended from the command line', async () => {
    const vic = await browserWith(s.server, { url: (await s.server.cli(['login', 'vic'])).stdout.trim() });
    expect((await s.server.cli(['sessions'])).stdout).toContain(vic.session.id);
    await s.server.cli(['logout', vic.session.id]);
    expect(await vic.status()).toBe(401);
  });

  it('see the newest receipts first, and a verdict on the chain', async () => {
    for (const title of ['One', 'Two', 'Three'])
      await s.reject(await s.server.admin.approvals.request({ title, args: {} }));
    const first = await s.server.admin.receipts.list({ order: 'newest', limit: 2 });
    const rest = await s.server.admin.receipts.list({ order: 'newest', cursor: first.next_cursor });
    const all = (await s.server.admin.receipts.list()).items;
    expect([...first.items, ...rest.items]).toEqual(all.toReversed());
    expect(await s.server.admin.receipts.verify()).toMatchObject({ valid: true, receipts: all.length });
  });

  it('load the inbox in under 200 KB of script, under a strict policy', async () => {
    const [page, again] = await Promise.all([0, 1].map(() => s.server.request('GET', '/', { token: null })));
    const policy = page.headers.get('content-security-policy');
    expect(policy).toMatch(/default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
    expect(policy).not.toMatch(/unsafe/);
    expect(policy).not.toBe(again.headers.get('content-security-policy'));

    const scripts = [...page.text.matchAll(/"\.(\/assets\/[^"]+\.js)"/g)].map(([, path]) => path);
    const files = await Promise.all(scripts.map((path) => s.server.request('GET', path, { token: null })));
    expect(files[0].headers.get('content-encoding')).toBe('gzip');
    expect(files.reduce((sum, { text }) => sum + gzipSync(text).length, 0)).toBeLessThan(200_000);
    for (const path of ['/assets/gone.js', '/assets/..%2Findex.html'])
      expect((await s.server.request('GET', path, { token: null })).status).toBe(404);
  });

  it('outlast a restart, but not their time or their member', async () => {
    const [ada, vic, unspent] = [
      await signedIn('ada'),
      await signedIn('vic'),
      await s.server.admin.sessions.link('ada'),
    ];
    const restart = async (minutes: number) => {
      await s.server.kill();
      const clock = s.server.write('clock.cjs', `const { now } = Date; Date.now = () => now() + ${minutes * 60_000};`);
      await s.server.boot({ NODE_OPTIONS: `--require ${clock}`, TOLLGATE_UNSAFE_NO_API_TOKEN: '1' });
    };
    s.server.write('tollgate.yaml', { members: { ada: MEMBERS.ada } });
    await restart(16);
    expect([await ada.status(), await vic.status(), (await spend(s.server, secretOf(unspent))).status]).toEqual([
      200, 401, 401,
    ]);
    // With no API token, a browser still needs a session, and a dead one does not fall back to the admin.
    const bare = await s.server.request('POST', '/sign-in-links', { token: null, headers: { origin: s.server.url } });
    expect(bare.status).toBe(403);
    // Nor is there then a secret from which a repeat's token could derive, so each request gets a random one.
    const asked = { token: null, headers: { 'idempotency-key': 'known' }, body: { member: 'ada' } };
    const made = [await s.server.request('POST', '/tokens', asked), await s.server.request('POST', '/tokens', asked)];
    expect(made[0].json.token).not.toBe(made[1].json.token);

    await restart(7 * 24 * 60 + 1);
    expect([await ada.status(), (await s.server.request('GET', '/me', { token: ada.joined })).status]).toEqual([
      401, 401,
    ]);
  });

  it('begin with the link that `npm start` prints', async () => {
    await s.server.kill();
    s.server.process = s.server.spawn(['serve', '--example', '--port', new URL(s.server.url).port]);
    const [url] = await eventually(() => /http\S+sign-in\S+/.exec(s.server.process.stdout));
    expect((await browserWith(s.server, { url })).session.member).toBe('admin');
  });
});
