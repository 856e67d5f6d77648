import { replyTo } from '../chat/office.ts';
import { Discord } from '../chat/stand-ins/discord.ts';
import { Slack } from '../chat/stand-ins/slack.ts';
import { Telegram } from '../chat/stand-ins/telegram.ts';
import { DONE, edges, goalsOn } from '../goals/graphs.ts';
import { eventually } from '../support/wait.ts';
import { call, desk, say } from './desk.ts';

const ADA = 1;
const CHATS = [new Slack(), new Discord(), new Telegram()];
beforeAll(() => Promise.all(CHATS.map((chat) => chat.start())));
afterAll(() => CHATS.forEach((chat) => chat.close()));
const s = desk((world) => ({
  members: {
    ada: { role: 'approver', relay: 'ada', ...Object.fromEntries(CHATS.map((chat) => [chat.name, chat.account(ADA)])) },
  },
  channels: {
    ...Object.fromEntries(CHATS.map((chat) => [chat.name, chat.config()])),
    relay: { url: `${world.url}/relay`, secret: 'a-secret-that-is-long-enough-for-a-relay' },
  },
  budgets: { run: { max_cost: 1 }, day: { max_cost: 9 } },
}));
beforeAll(() => CHATS.forEach((chat) => (chat.tollgate = s.server.url)));
const { start, until, asked } = goalsOn(() => s.server);

it.each(CHATS)('takes the answer to an agent’s question on $name, on a card that shows the spend', async (chat) => {
  const script = s.script([call(['ask', { question: 'Which account?' }]), say('Thanks.')]);
  const run_id = await s.server.run({ steps: [script.step({ tools: ['ask'] })] });
  const card = await chat.card((await s.server.gate(run_id)).id);
  expect(card.text).toMatch(/Which account[^]*this run: 0\.000[45] of 1\.00; today: 0\.00\d+ of 9\.00/);
  expect(await eventually(() => s.sent('/relay').find((dispatch) => dispatch.run_id === run_id))).toMatchObject({
    budget: { spent_pipeline: 0.00045, cap_pipeline: 1, cap_today: 9 },
    actions: [{ verb: 'skip' }, { verb: 'adjust' }],
  });

  // An answer is typed where feedback is, behind a button of another name.
  const press = chat.press.bind(chat);
  chat.press = (user, shown, label, ...more) => press(user, shown, label === 'Rework' ? 'Answer' : label, ...more);
  await replyTo(chat.rework(ADA, card, 'Number 7'));
  await s.server.ended(run_id);
  expect(script.told()).toEqual(['{"answer":"Number 7","answered_by":"ada"}']);
});

it('lets a goal’s handoff and its raise be decided in chat', async () => {
  const [slack] = CHATS;
  const id = await start(
    { a: {}, b: {}, c: {}, done: DONE },
    edges(['a on b', { approval: {} }], 'b on c', 'c on done'),
    { policy: { max_hops: 1 } },
  );
  const handoff = await slack.card((await asked(id, 'handoff')).id);
  await slack.press(ADA, handoff, 'Approve');
  const raise = await slack.card((await asked(id, 'budget')).id);
  expect(raise.under).toBe(handoff.id);
  await slack.press(ADA, raise, 'Raise');
  expect((await until(id)).status).toBe('completed');
});
