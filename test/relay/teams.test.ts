import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { Project } from '../support/server.ts';
import { eventually } from '../support/wait.ts';
import { startWorld } from '../support/world.ts';
import { startExample } from './example.ts';
import type { Example } from './example.ts';
import { post, SECRET, seconds, signature, startRelayed } from './relay.ts';
import type { Relayed, World } from './relay.ts';

const project = new Project();
let world: World, teams: Example, relay: Relayed;
const startTeams = (RELAY_PORT = '0') =>
  startExample(process.execPath, ['examples/relays/teams/relay.mjs'], {
    TEAMS_FLOW_URL: `${world.url}/flow`,
    TEAMS_TENANT_ID: 'our-tenant',
    RELAY_DATA: join(project.folder, 'cards'),
    RELAY_PORT,
  });
beforeAll(async () => {
  world = await startWorld();
  teams = await startTeams();
  relay = await startRelayed({ url: `${teams.url}/hitl` }, world);
});
afterEach(() => world.on('/flow', () => ({})));
afterAll(() => Promise.all([teams.stop(), relay.close(), project.remove()]));

const fitsSchema = new Ajv().compile(JSON.parse(readFileSync('examples/relays/teams/request-schema.json', 'utf8')));
const latest = () => world.calls('/flow').at(-1).json;
const wordsOf = ({ card }: any) => card.body.flatMap(({ inlines = [] }) => inlines.map(({ text }) => text)).join('\n');
const verbsOf = ({ card }: any) => card.actions.map(({ data }) => data.verb);

/** What the flow sends once someone has pressed a button. */
async function press({ callback_url, token }: any, name: string, data: object = {}, tenantId = 'our-tenant') {
  const response = { responder: { email: `${name}@Example.com`, tenantId }, data: { verb: 'approve', ...data } };
  return (await post(callback_url, { token, response }, () => '')).status;
}

async function ask(changes = {}, before: object[] = []) {
  const run = await relay.server.run({ steps: [...before, relay.pay(changes)] });
  const { id } = await relay.server.gate(run);
  const { json: request } = await eventually(() => world.calls('/flow').find(({ text }) => text.includes(id)));
  return { run, id, request, approval: () => relay.server.admin.approvals.get(id) };
}

it('passes hitl verify', async () => {
  world.on('/flow', async ({ json }) => ({ status: await press(json, 'ada') }));
  const args = ['hitl', 'verify', `${teams.url}/hitl`, '--json', '--identity', 'ada@example.com'];
  const { code, json } = await project.cli(args, { TOLLGATE_RELAY_SECRET: SECRET });
  expect([code, json().failed]).toEqual([0, 0]);
});

it('refuses a dispatch that is not signed, a response without a token, and any GET', async () => {
  const before = world.requests.length;
  for (const sign of [() => '', () => signature('{}'), (body: string) => signature(body, { t: seconds() - 301 })])
    expect((await post(`${teams.url}/hitl`, { actions: [], draft: { body: 'x' } }, sign)).status).toBe(401);
  for (const token of [undefined, '0'.repeat(64)])
    expect(await press({ callback_url: `${teams.url}/responses`, token }, 'ada')).toBe(403);
  expect((await fetch(`${teams.url}/responses`)).status).toBe(405);
  expect(world.requests).toHaveLength(before);
});

it('keeps users’ text as text, the token out of the card, and the largest card under 28 KB', async () => {
  const title = '[Pay](https://example.com) {{DATE(2027-01-01T00:00:00Z)}}';
  const args = { url: `${world.url}/pay`, json: { note: '語'.repeat(9000) } };
  const { request } = await ask({ args, approval: { title, summary: '語'.repeat(1990) } });
  expect(fitsSchema(request)).toBe(true);
  expect(new Set(request.card.body.map(({ type }) => type))).toEqual(new Set(['RichTextBlock']));
  expect(wordsOf(request)).toContain(title.replace('{{', '{\u2060{'));
  expect(JSON.stringify(request.card)).not.toContain(request.token);
  expect(Buffer.byteLength(JSON.stringify(request.card))).toBeLessThan(28_000);
});

it('takes the identity from the responder alone, and posts a new card after refusing one', async () => {
  const { run, request, approval } = await ask();
  await press(request, 'eve', { email: 'ada@example.com', approver: { id: 'ada@example.com' } });
  expect(wordsOf(latest())).toContain('may not decide');
  expect(await press(request, 'ada')).toBe(403);
  await press(latest(), 'ada', {}, 'another-tenant');
  expect((await approval()).votes).toEqual([]);
  await press(latest(), 'grace');
  expect((await relay.server.ended(run)).status).toBe('succeeded');
  expect((await approval()).winning_decision.actor).toBe('grace');
});

it('posts a new card while votes are missing, with only Reject once no more can count', async () => {
  const { id, request } = await ask({ approval: { quorum: 2 } });
  await press(request, 'ada');
  expect([wordsOf(latest()), verbsOf(latest())]).toEqual([expect.stringContaining('1 of 2'), ['approve', 'skip']]);
  await press(latest(), 'grace');
  expect([wordsOf(latest()), verbsOf(latest())]).toEqual([expect.stringContaining('Not counted'), ['skip']]);
  await (await relay.server.as('grace')).approvals.decide(id, { decision: 'approve' });
  await press(latest(), 'linus', { verb: 'skip' });
  expect([wordsOf(latest()), latest().wait]).toEqual([expect.stringContaining('already decided'), false]);
});

it('shows a flow that refuses the card on the approval', async () => {
  world.on('/flow', (_call, response) => void response.writeHead(401).end());
  const { approval } = await ask();
  expect((await eventually(async () => (await approval()).delivery_failures[0])).error).toContain('424');
});

it('posts a notice without waiting for a response', async () => {
  await relay.server.run({ steps: [{ id: 'say', tool: 'chat.post', args: { text: 'Stock is low' } }] });
  await eventually(() => wordsOf(latest()).includes('Stock is low'));
  expect([fitsSchema(latest()), latest().wait, verbsOf(latest())]).toEqual([true, false, []]);
});

it('sends work back from a card that was posted before it restarted', async () => {
  const draft = { id: 'draft', tool: 'http.get', args: { url: `${world.url}/draft` } };
  const { request, approval } = await ask({ approval: { rework: 'draft' } }, [draft]);
  await teams.stop();
  teams = await startTeams(new URL(teams.url).port);
  expect(await eventually(() => press(request, 'ada', { verb: 'adjust', text: 'Make it 30' }))).toBe(202);
  expect(await approval()).toMatchObject({ status: 'reworked', winning_decision: { reason: 'Make it 30' } });
});
