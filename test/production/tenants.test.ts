import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { LEAD, replyTo } from '../chat/office.ts';
import { Slack } from '../chat/stand-ins/slack.ts';
import { APPROVE, eventsOf, write } from '../durability/scene.ts';
import { Project } from '../support/server.ts';
import { stage } from '../support/stage.ts';
import { guestTenant } from '../support/tenants.ts';
import { eventually } from '../support/wait.ts';

const [acme, globex, slack] = [guestTenant('acme'), guestTenant('globex'), new Slack()];
const hook = (secret: string) => ({ orders: { scheme: 'bearer', secret } });
const s = stage(() => ({ tenants: { ...acme.entry, ...globex.entry }, webhooks: hook('the-home-secret-1234') }), {
  async prepare(server) {
    await slack.start();
    slack.tollgate = `${server.url}/t/acme`;
    const http = { allow: [s.world.host] };
    acme.moveInto(server, {
      ...{ http, webhooks: hook('the-acme-secret-1234'), channels: { slack: slack.config() } },
      members: { lead: { role: 'approver', slack: slack.account(LEAD) } },
    });
    globex.moveInto(server, { http, tools: [{ match: 'http.post', deny: true }] });
  },
});
afterAll(() => slack.close());

it('gives each tenant its own policy and members', async () => {
  const automation = { name: 'pay', steps: [write(s.world, 'pay')] };
  await acme.server.admin.automations.save('pay', automation);
  expect((await globex.server.ended(await globex.server.run(automation))).error.message).toContain('denies');
  await acme.server.admin.tokens.create('lead');
  await expect(globex.server.admin.tokens.create('lead')).rejects.toMatchObject({ status: 422 });
});

it('posts a tenant’s cards to its own chat, and takes its presses under /t/', async () => {
  const ours = await s.server.gate(await s.server.run({ steps: [write(s.world, 'ours')] }));
  const gate = await acme.server.gate(await acme.server.run({ steps: [write(s.world, 'theirs')] }));
  const card = await slack.card(gate.id);
  expect(card.links).toContain(`${s.server.url}/t/acme/#/approvals/${gate.id}`);
  expect(await replyTo(slack.pressOf(LEAD, card, `approve:${ours.id}`)())).toContain('There is no approval');
  await slack.press(LEAD, card, 'Approve');
  expect((await acme.server.ended(gate.run_id)).status).toBe('succeeded');
  expect([slack.cards(ours.id), s.sent('/ours')]).toEqual([[], []]);
  expect((await fetch(`${s.server.url}/t/acme/`)).url).toBe(`${s.server.url}/`);
});

it('starts a tenant’s runs from its own webhooks and schedules, in its own workspace', async () => {
  const steps = [{ id: 'save', tool: 'file.write', args: { path: 'made.txt', text: 'made' } }];
  const triggers = [{ webhook: 'orders' }];
  for (const { admin } of [s.server, acme.server]) await admin.automations.save('on', { name: 'on', triggers, steps });
  const deliver = async (path: string, token: string) =>
    (await s.server.request('POST', path, { body: {}, token })).status;
  expect(await deliver('/t/acme/webhooks/orders', 'the-home-secret-1234')).toBe(401);
  expect(await deliver('/t/globex/webhooks/orders', 'the-acme-secret-1234')).toBe(404);
  expect(await deliver('/t/acme/webhooks/orders', 'the-acme-secret-1234')).toBe(202);
  expect((await s.server.admin.runs.list({ automation: 'on' })).items).toEqual([]);

  const [{ id }] = (await acme.server.admin.runs.list({ automation: 'on' })).items;
  await acme.server.admin.approvals.decide((await acme.server.gate(id)).id, APPROVE);
  await acme.server.ended(id);
  expect(s.server.read('acme/workspace/made.txt')).toBe('made');
  expect(existsSync(join(s.server.folder, 'workspace/made.txt'))).toBe(false);

  const ticking = { name: 'tick', triggers: [{ id: 'tick', every: '1s' }], steps: [s.get('look', '/tick')] };
  await globex.server.admin.automations.save('tick', ticking);
  await eventually(async () => (await globex.server.admin.runs.list({ status: 'succeeded' })).items[0]);
  await globex.server.admin.triggers.pause('tick', 'tick');
  expect((await acme.server.admin.runs.list({ automation: 'tick' })).items).toEqual([]);
});

it('numbers each tenant’s events from one, and signs its receipts with its own key', async () => {
  const keys = [];
  for (const tenant of [s.server, acme.server, globex.server]) {
    const events = await eventsOf(tenant);
    expect(events.map(({ seq }) => seq)).toEqual(events.map((_, i) => i + 1));
    keys.push((await tenant.request('GET', '/receipts/keys')).text);
  }
  expect(new Set(keys).size).toBe(3);
  expect(await acme.server.admin.receipts.verify()).toMatchObject({ valid: true, tenant: 'acme/default/default' });
});

it('signs a browser in to the tenant that made the link', async () => {
  const secret = (await acme.server.admin.sessions.link('lead')).url.split('/').at(-1);
  const json = { 'content-type': 'application/json' };
  const signedIn = await s.server.request('POST', '/sign-in', { body: { secret }, token: null, headers: json });
  const headers = { cookie: signedIn.headers.get('set-cookie').split(';')[0] };
  const listed = await s.server.request('GET', '/automations', { token: signedIn.json.csrf_token, headers });
  expect(listed.json.items.map(({ name }) => name)).toContain('pay');
});

it.each([
  ['the name of another', { 'a/t.yaml': {} }, 'is local/default/default, and so is'],
  ['a workspace that another has', { 'b.yaml': { tenant: { org_id: 'b' } } }, 'may not contain another tenant’s'],
  ['a config inside a workspace', { 'workspace/b/t.yaml': { tenant: { org_id: 'b' } } }, 'may not contain'],
])('refuses a tenant with %s', async (_, files, message) => {
  const project = new Project();
  const [[config, content]] = Object.entries(files);
  project.write(config, content);
  project.write('tollgate.yaml', { tenants: { b: { config, admin_token: 'a-token-that-is-long-enough' } } });
  const { code, stdout } = await project.cli(['validate']);
  await project.remove();
  expect([code, stdout]).toEqual([1, expect.stringContaining(message)]);
});
