import { eventually } from '../support/wait.ts';
import { DEPUTY, LEAD, openOffice, OPERATOR, replyTo } from './office.ts';
import type { Office } from './office.ts';
import { Discord } from './stand-ins/discord.ts';
import { Slack } from './stand-ins/slack.ts';
import { Telegram } from './stand-ins/telegram.ts';

const platforms = [new Slack(), new Discord(), new Telegram()];
const [slack] = platforms;
let office: Office;
const receipts = async (run_id: string) => (await office.server.admin.receipts.list({ run_id })).items;

beforeAll(async () => {
  const crowd = Array.from({ length: 30 }, (_, i) => [`member${i}`, { role: 'approver', slack: `UX${i}` }]);
  const routes = [
    { risk: 'high', to: ['slack:C200'] },
    { tool: 'file.*', to: ['approvers'] },
  ];
  office = await openOffice(platforms, { routes, members: Object.fromEntries(crowd) });
});
afterAll(() => office.close());

it('has one winner among twenty decisions on four surfaces, and every card and every loser names it', async () => {
  const gate = await office.ask();
  const cards = await Promise.all(platforms.map((platform) => platform.card(gate.id)));
  const api = await office.server.as('operator');
  const answers = await Promise.all(
    Array.from({ length: 20 }, (_, n) => {
      const approves = n % 3 > 0;
      if (n % 4 === 3)
        return api.approvals.decide(gate.id, { decision: approves ? 'approve' : 'reject' }).then(
          ({ status }) => `${status} by operator`,
          (error) => error.message,
        );
      const [user, action] = [n % 2 ? LEAD : DEPUTY, `${approves ? 'approve' : 'confirm_reject'}:${gate.id}`];
      return replyTo(platforms[n % 4].pressOf(user, cards[n % 4], action)());
    }),
  );
  const { status, winning_decision } = await office.server.admin.approvals.get(gate.id);
  const outcome = `${status} by ${winning_decision.actor}`;
  expect(answers.filter((answer) => answer.includes(`already ${outcome}`))).toHaveLength(19);
  for (const platform of platforms)
    expect((await platform.card(gate.id, new RegExp(outcome, 'i'))).buttons).toEqual([]);
  await office.server.ended(gate.run_id);
  expect(gate.calls()).toHaveLength(status === 'approved' ? 1 : 0);
});

it('counts one member once across platforms, and refuses an excluded requester on each', async () => {
  const steps = [
    {
      id: 'pay',
      tool: 'http.post',
      args: { url: `${office.world.url}/x` },
      approval: { quorum: 2, exclude_requester: true },
    },
  ];
  const gate = await office.server.gate(await office.server.run({ steps }, {}, await office.server.as('operator')));
  for (const platform of platforms) {
    const card = await platform.card(gate.id);
    expect(await replyTo(platform.press(OPERATOR, card, 'Approve'))).toContain('someone else must decide');
    expect(await replyTo(platform.press(LEAD, card, 'Approve'))).toContain('1 of 2');
  }
});

it('routes by risk to a channel, and by tool to direct messages or, for a large group, one channel card', async () => {
  const risky = await office.ask({ risk: 'high' });
  const filed = await office.ask({ tool: 'file.write', args: { path: 'a', text: 'b' } });
  await eventually(
    () => platforms.flatMap((platform) => platform.cards(filed.id)).length === 7 && slack.cards(risky.id)[0],
  );
  const places = (id: string) =>
    platforms.map((platform) =>
      platform
        .cards(id)
        .map(({ chat }) => chat)
        .sort(),
    );
  expect(places(risky.id)).toEqual([['C200'], [], []]);
  const direct = (platform) => [LEAD, DEPUTY, OPERATOR].map(platform.directChat);
  expect(places(filed.id)).toEqual([['C100'], direct(platforms[1]), direct(platforms[2])]);
});

it('asks about an uncertain write with a button for each choice', async () => {
  office.world.on('/flaky', (_, response) => void response.writeHead(502).end());
  const gate = await office.ask({ args: { url: `${office.world.url}/flaky` } });
  await office.server.admin.approvals.decide(gate.id, { decision: 'approve' });
  const card = await slack.card((await office.server.gate(gate.run_id)).id, 'Did this happen?');
  expect(card.buttons.map(({ label }) => label)).toEqual(['Run again', 'Mark done', 'Fail']);
  await slack.press(LEAD, card, 'Mark done');
  expect((await office.server.ended(gate.run_id)).status).toBe('succeeded');
  expect(office.world.calls('/flaky')).toHaveLength(1);
});

it('lets chat.post reach a configured channel and then the run’s thread without asking, with receipts', async () => {
  const post = (id: string, args: object) => ({ id, tool: 'chat.post', args });
  const run_id = await office.server.run({
    steps: [post('first', { to: 'slack:C200', text: 'Deploying <!channel>' }), post('second', { text: 'Deployed' })],
  });
  expect((await office.server.ended(run_id)).steps.map(({ result }) => result)).toEqual([
    { to: ['slack:C200'] },
    { to: ['slack:C200'] },
  ]);
  const second = await eventually(() => slack.messages.find(({ text }) => text.includes('Deployed')));
  expect(slack.messages.find(({ id }) => id === second.under)).toMatchObject({
    text: expect.stringContaining('Deploying <!channel>'),
    pings: [],
  });
  expect(await receipts(run_id)).toMatchObject(
    Array(2).fill({ decision: 'policy_approve', rule: 'built-in: chat.post' }),
  );
});

it('gates chat.post to anywhere else, and when its step asks for approval', async () => {
  for (const step of [
    { args: { to: 'slack:C999', text: 'x' } },
    { args: { to: 'lead', text: 'x' } },
    { args: { text: 'x' }, approval: {} },
  ]) {
    expect(await office.ask({ tool: 'chat.post', ...step })).toMatchObject({ status: 'pending', tool: 'chat.post' });
  }
});

it('notifies the people that an automation names when it ends as it says, with a receipt', async () => {
  const notify = [
    { when: ['rejected'], to: ['group:leads'] },
    { when: ['succeeded'], to: ['operator'] },
  ];
  const gate = await office.ask({}, { name: 'watched', notify });
  await office.server.admin.approvals.decide(gate.id, { decision: 'reject', reason: 'too much' });
  const notices = () =>
    slack.messages.filter(({ chat, text }) => chat.startsWith('D') && /watched: rejected.*too much/s.test(text));
  await eventually(() => notices().length >= 2);
  expect(
    notices()
      .map(({ chat }) => chat)
      .sort(),
  ).toEqual(['DU1', 'DU2']);
  expect((await receipts(gate.run_id)).map(({ rule }) => rule)).toEqual([undefined, 'built-in: notify']);
  await expect(office.ask({}, { notify: [{ when: ['failed'], to: ['relay', 'group:lead'] }] })).rejects.toThrow(
    /relay is not set up.*group:leads/s,
  );
});

it('keeps the result of a run that reads notes out of a room', async () => {
  await office.server.admin.memory.add({ text: 'The salary is 91000' });
  const steps = [
    { id: 'notes', tool: 'memory.list' },
    { id: 'pay', tool: 'http.post', args: { url: `${office.world.url}/x` } },
  ];
  const run_id = await office.server.run({ name: 'payroll', steps, output: '${{ steps.notes.items }}' });
  await office.server.admin.approvals.decide((await office.server.gate(run_id)).id, { decision: 'approve' });
  expect(JSON.stringify((await office.server.ended(run_id)).output)).toContain('91000');
  const card = await eventually(() => slack.messages.find(({ text }) => text.includes('payroll: succeeded')));
  expect(card.text).not.toContain('91000');
});
