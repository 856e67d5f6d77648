import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { DEPUTY, LEAD, openOffice, replyTo } from '../chat/office.ts';
import type { Office } from '../chat/office.ts';
import { Slack } from '../chat/stand-ins/slack.ts';
import { APPROVE, eventsOf } from '../durability/scene.ts';
import type { Server } from '../support/server.ts';
import { eventually } from '../support/wait.ts';

const slack = new Slack();
let office: Office, server: Server, original: any;
beforeAll(async () => {
  office = await openOffice([slack], { members: { boss: { role: 'admin', slack: slack.account(7) } } });
  ({ server } = office);
  original = parse(server.read('tollgate.yaml'));
});
afterAll(() => office.close());

/** Does something to the config, and gives the event of this type that follows. */
async function after(type: string, change: () => unknown) {
  const before = (await eventsOf(server, { type })).length;
  await change();
  return eventually(async () => (await eventsOf(server, { type }))[before]);
}
const reload = (more = {}) => after('config.reloaded', () => server.write('tollgate.yaml', { ...original, ...more }));
const without = (name: string) => ({
  members: Object.fromEntries(Object.entries(original.members).filter(([member]) => member !== name)),
  groups: { leads: original.groups.leads.filter((member) => member !== name) },
});
const statusOf = async (token: string) => (await server.request('GET', '/me', { token })).status;

it('ends a removed member’s token, link and vote for good, and tells an admin of the quorum that is lost', async () => {
  const gate = await office.ask({ approval: { quorum: 2, approvers: ['group:leads'] } });
  const card = await slack.card(gate.id);
  await slack.press(LEAD, card, 'Approve');
  const { token } = await server.admin.tokens.create('lead');
  const link = await server.admin.sessions.link('lead');
  const approval_id = (await office.ask()).id;
  const grant = (await server.request('POST', '/grants', { token, body: { approval_id } })).json;

  await after('members.quorum_lost', () => reload(without('lead')));
  expect(await server.admin.approvals.get(gate.id)).toMatchObject({
    status: 'pending',
    votes: [],
    approvers: ['deputy'],
  });
  const alert = await eventually(() => slack.messages.find(({ text }) => text.includes('no longer reach a quorum')));
  expect([alert.chat, alert.text]).toEqual([slack.directChat(7), expect.stringContaining(gate.id)]);
  expect(await replyTo(slack.press(LEAD, card, 'Approve'))).not.toContain('pproved');

  await reload();
  expect(await statusOf(token)).toBe(401);
  expect(await server.admin.grants.get(grant.id)).toMatchObject({ revoked_by: 'policy' });
  expect((await server.admin.sessions.list()).items.map(({ id }) => id)).not.toContain(link.id);
  await slack.press(DEPUTY, card, 'Approve');
  expect(await server.admin.approvals.get(gate.id)).toMatchObject({ status: 'pending', votes: [{ member: 'deputy' }] });
  await slack.press(LEAD, card, 'Approve');
  expect((await server.ended(gate.run_id)).status).toBe('succeeded');
});

it('ends the vote and sign-in link of a chat account that its member no longer has', async () => {
  const gate = await office.ask({ approval: { quorum: 2 } });
  await slack.press(DEPUTY, await slack.card(gate.id), 'Approve');
  await replyTo(slack.commandOf(DEPUTY, 'login')());
  const findLink = async () => (await server.admin.sessions.list()).items.find(({ member }) => member === 'deputy');
  await eventually(findLink);
  const token = await server.tokenOf('deputy');

  await after('approval.votes_withdrawn', () =>
    reload({ members: { ...original.members, deputy: { role: 'approver' } } }),
  );

  expect([(await server.admin.approvals.get(gate.id)).votes, await findLink(), await statusOf(token)]).toEqual([
    [],
    undefined,
    200,
  ]);
  await reload();
});

it('stops an approved write whose tool has been denied since, and says what needs a restart', async () => {
  const gate = await office.ask();
  const { data } = await reload({ tools: [{ match: 'http.post', deny: true }], http: { allow: [] } });
  expect(data).toEqual({ sections: ['tools'], needs_restart: ['http'] });
  await server.admin.approvals.decide(gate.id, APPROVE);
  expect([(await server.ended(gate.run_id)).status, gate.calls()]).toEqual(['failed', []]);
  await reload();
});

it('denies a call that the tool gate is holding, if its tool has been denied since', async () => {
  await reload({ tools: [{ match: 'shell', effect: 'write' }] });
  const held = server.admin.gate.toolCall({ tool: 'shell', args: {}, run_id: 'held', wait: 60 });
  const { id } = await eventually(async () => (await server.admin.approvals.pending({ run_id: 'held' })).items[0]);
  await reload({ tools: [{ match: 'shell', deny: true }] });
  await server.admin.approvals.decide(id, APPROVE);
  expect(await held).toMatchObject({ decision: 'deny', decided_by: 'policy' });
  expect((await server.admin.approvals.get(id)).claimed_at).toBeNull();
  await reload();
});

it('ends the event stream of a member who may no longer read it', async () => {
  const headers = { authorization: `Bearer ${await server.tokenOf('viewer')}` };
  const stream = await fetch(`${server.url}/events/stream`, { headers, signal: AbortSignal.timeout(20_000) });
  let heard = '';
  const ending = (async () => {
    for await (const chunk of stream.body) heard += Buffer.from(chunk);
  })().catch(() => undefined);
  await reload({ members: { ...original.members, viewer: { role: 'agent' } } });
  const { run_id } = await office.ask();
  await ending;
  expect(heard).not.toContain(run_id);
  await reload();
});

it('keeps the members through a file that is broken, empty, missing or another tenant’s', async () => {
  const token = await server.tokenOf('deputy');
  for (const text of ['members: [', '', 'tenant: { org_id: other }'])
    await after('config.refused', () => server.write('tollgate.yaml', text));
  await after('config.refused', () => rmSync(join(server.folder, 'tollgate.yaml')));
  expect(await statusOf(token)).toBe(200);
  expect(server.process.stderr).toMatch(/was not reloaded. It is empty/);
});

it('answers 429 with Retry-After to a token past its rate, and to no other', async () => {
  await reload({ members: { ...original.members, viewer: { role: 'viewer', requests_per_minute: 3 } } });
  const [first, second] = [await server.admin.tokens.create('viewer'), await server.admin.tokens.create('viewer')];
  for (let i = 0; i < 3; i++) expect(await statusOf(first.token)).toBe(200);
  for (const [method, path] of [
    ['GET', '/me'],
    ['POST', '/mcp'],
  ]) {
    const { status, headers, json } = await server.request(method, path, { token: first.token });
    expect([status, json.detail]).toEqual([429, expect.stringContaining('3 requests a minute')]);
    expect(headers.get('retry-after')).toMatch(/^([1-9]|[1-5]\d|60)$/);
  }
  expect(await statusOf(second.token)).toBe(200);
});

it('ends the tokens of a member who was removed while the server was down', async () => {
  const { token } = await server.admin.tokens.create('operator');
  await server.kill('SIGTERM');
  server.write('tollgate.yaml', { ...original, ...without('operator') });
  await server.boot();
  await reload();
  expect([await statusOf(token), await statusOf(await server.tokenOf('deputy'))]).toEqual([401, 200]);
});
