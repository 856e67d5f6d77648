import { Project } from '../support/server.ts';
import { stage } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';
import { agree, REDIRECT, startProtectedServer } from './protected-server.ts';
import type { ProtectedServer } from './protected-server.ts';

let crm: ProtectedServer, wiki: ProtectedServer;
const laptop = new Project();
const on = stage(async () => {
  [crm, wiki] = [await startProtectedServer(), await startProtectedServer()];
  return {
    members: { grace: { role: 'admin' } },
    mcp: { crm: { url: crm.url }, wiki: { url: wiki.url } },
    tools: ['*.whoami', '*.echo'].map((match) => ({ match, effect: 'read' })),
  };
});
afterAll(() => (crm.close(), wiki.close(), laptop.remove()));

const remotely = () => ({ TOLLGATE_URL: on.server.url, TOLLGATE_API_TOKEN: on.server.token });
const only = (tool: string) => ({ steps: [{ id: 'a', tool }], output: '${{ steps.a.text }}' });
const eventsOf = async (type: string) => (await on.server.admin.events.list({ type })).items;
async function startLogin(server: string) {
  const running = laptop.spawn(['mcp', 'login', server], remotely());
  return { running, link: await eventually(() => /^http\S+(?=\n)/m.exec(running.stdout)?.[0]) };
}

it('starts without a login, and says how to make one', async () => {
  const { unavailable } = await on.server.admin.tools.list();
  expect(unavailable).toContainEqual({
    source: 'crm',
    error: 'The MCP server "crm" needs a login. An admin can log in with `tollgate mcp login crm`.',
  });
  await expect(on.server.run(only('crm.whoami'))).rejects.toThrow('tollgate mcp login crm');
});

it('logs in from another folder through the browser, and the tools appear', async () => {
  const { running, link } = await startLogin('crm');
  const asked = Object.fromEntries(new URL(link).searchParams);
  expect(asked).toMatchObject({ code_challenge_method: 'S256', resource: crm.url, scope: 'crm' });
  expect((await fetch(`${asked.redirect_uri}?code=1&state=another`)).status).toBe(404);
  expect(await (await fetch(await agree(link, 'ada'))).text()).toContain('Go back to the terminal');
  expect(await running.ended).toBe(0);
  expect(running.stdout).toContain('Logged in to crm.');
  expect((await on.finish(only('crm.whoami'))).output).toBe('ada');
  expect(await eventsOf('mcp.logged_in')).toMatchObject([{ actor: 'admin', data: { server: 'crm' } }]);
});

it('takes a pasted address, and shows each server only its own token', async () => {
  const { running, link } = await startLogin('wiki');
  running.child.stdin.write(`nonsense\n${await agree(link, 'linus')}\n`);
  expect(await running.ended).toBe(0);
  expect((await on.finish(only('wiki.whoami'))).output).toBe('linus');
  for (const { seen, issued } of [crm, wiki]) expect(issued).toEqual(expect.arrayContaining(seen));
});

it('finishes a login once, for whoever started it, and keeps the earlier one meanwhile', async () => {
  const { mcpLogins } = on.server.admin;
  const started = await mcpLogins.start('crm', REDIRECT, { idempotency_key: 'a' });
  expect(await mcpLogins.start('crm', REDIRECT, { idempotency_key: 'a' })).toEqual(started);
  const back = await agree(started.authorization_url, 'grace');
  const stranger = 'does not answer a login of yours';
  await expect((await on.server.as('grace')).mcpLogins.finish('crm', back)).rejects.toThrow(stranger);
  await expect(mcpLogins.finish('crm', `${back}x`)).rejects.toThrow(stranger);
  await expect(mcpLogins.finish('wiki', back)).rejects.toThrow(stranger);
  expect((await on.finish(only('crm.whoami'))).output).toBe('ada');

  const made = await mcpLogins.finish('crm', back, { idempotency_key: 'b' });
  expect(made).toMatchObject({ status: 'logged_in', logged_in_by: 'admin', scope: 'crm' });
  expect(await mcpLogins.finish('crm', back, { idempotency_key: 'b' })).toEqual(made);
  await expect(mcpLogins.finish('crm', back)).rejects.toThrow(stranger);
  expect((await on.finish(only('crm.whoami'))).output).toBe('grace');
});

it('says why a login cannot be made', async () => {
  const { mcpLogins } = on.server.admin;
  await expect(mcpLogins.start('nowhere', REDIRECT)).rejects.toMatchObject({ status: 404 });
  await expect(mcpLogins.start('crm', 'http://example.com/back')).rejects.toMatchObject({ status: 422 });
  const back = new URL(await agree((await mcpLogins.start('crm', REDIRECT)).authorization_url));
  back.searchParams.delete('code');
  await expect(mcpLogins.finish('crm', `${back}&error=access_denied`)).rejects.toThrow('gave no code (access_denied)');
});

it('makes an approved write once when its token has lapsed while it waited', async () => {
  const id = await on.server.run(only('crm.save'));
  const gate = await on.server.gate(id);
  crm.access.clear();
  await on.approve(gate);
  expect((await on.server.ended(id)).output).toBe('saved');
  expect([crm.writes.length, crm.spent.length]).toEqual([1, 1]);
});

it('uses no restored login until an admin confirms it', async () => {
  const { server } = on;
  const id = await server.run({ name: 'identify', ...only('wiki.whoami') });
  await server.ended(id);
  await server.kill('SIGTERM');
  await server.cli(['storage', 'reclaim']);
  await server.boot();

  expect((await server.admin.mcpLogins.list()).items.map(({ status }) => status)).toEqual(['suspended', 'suspended']);
  const callTool = async () => server.ended((await server.admin.runs.start('identify')).id);
  expect((await callTool()).error.message).toContain('is suspended');
  await server.admin.storage.confirm({ all: true });
  expect((await callTool()).output).toBe('linus');
});

it('reports a login that has ended for good in an event, the status and doctor', async () => {
  expect((await on.finish(only('crm.echo'))).output).toBe('Bearer [hidden]');
  crm.access.clear();
  crm.refresh.clear();
  await on.server.admin.automations.save('x', {
    name: 'x',
    steps: [{ id: 'a', tool: 'crm.whoami', retry: { attempts: 1 } }],
  });
  const { error } = await on.server.ended((await on.server.admin.runs.start('x')).id);
  expect(error.message).toMatch(/has ended.*invalid_grant.*tollgate mcp login crm/);
  expect(await eventsOf('mcp.login_failed')).toMatchObject([{ data: { server: 'crm' } }]);
  const [doctor, status] = await Promise.all([
    laptop.cli(['doctor', '--json'], remotely()),
    laptop.cli(['mcp', 'status'], remotely()),
  ]);
  expect(doctor.json().checks).toContainEqual({ name: 'logins', ok: false, detail: error.message });
  expect(status.stdout).toMatch(/crm +failed[^]*wiki +logged in +admin/);
});

it('has shown no token in any answer, event or log', async () => {
  const answers = ['/mcp-logins', '/events?limit=500', '/tools', '/runs'].map((path) => on.server.request('GET', path));
  const { stdout, stderr } = on.server.process;
  const shown = [stdout, stderr, ...(await Promise.all(answers)).map(({ text }) => text)].join();
  expect(shown).toContain('For [hidden]');
  expect([...crm.issued, ...wiki.issued].filter((token) => shown.includes(token))).toEqual([]);
});

it('revokes at logout', async () => {
  expect((await laptop.cli(['mcp', 'logout', 'wiki'], remotely())).stdout).toBe('Logged out of wiki.\n');
  expect(wiki.refresh.size).toBe(0);
  expect(await eventsOf('mcp.logged_out')).toMatchObject([{ actor: 'admin', data: { server: 'wiki' } }]);
});
