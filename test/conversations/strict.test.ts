import { Slack } from '../chat/stand-ins/slack.ts';
import { Telegram } from '../chat/stand-ins/telegram.ts';
import { stage } from '../support/stage.ts';
import { DOCS, talk } from './scene.ts';

const [ADA, VIC, GUEST] = [1, 2, 5];
const REFUSAL = 'I do not see that in the connected knowledgebase.';
const [slack, telegram] = [new Slack(), new Telegram()];

// No model is set up: a strict channel needs none.
const scene = stage(async () => {
  await Promise.all([slack.start(), telegram.start()]);
  const strict = { strict_kb_grounding: true, allowed_users: ['*'] };
  return {
    members: {
      ada: { role: 'operator', departments: ['finance'], slack: 'U1', telegram: telegram.account(ADA) },
      vic: { role: 'viewer', slack: 'U2' },
    },
    mcp: { docs: DOCS },
    knowledge: { servers: { docs: {} } },
    channels: {
      slack: { ...slack.config(), ...strict },
      telegram: { ...telegram.config(), ...strict, profile: 'public_demo', guest_tools: ['kb.*'] },
    },
  };
});
afterAll(() => [slack, telegram].forEach((chat) => chat.close()));

beforeAll(async () => {
  slack.tollgate = telegram.tollgate = scene.server.url;
  const { collections, documents } = scene.server.admin.kb;
  await collections.save('open');
  await collections.save('money', { departments: ['finance'] });
  await documents.save('open', 'site/canteen.md', { text: '# Canteen\n\nThe canteen opens at 11:30.' });
  await documents.save('money', 'bonus.md', { text: '# Bonus\n\nThe bonus pool is 90,000 euros.' });
});

const answer = async (chat: any, user: number, text: string, options: object = { direct: true }) =>
  (await talk(chat, user, text, 'Tollgate', options)).reply.text.replace(/^.*Tollgate\s+/, '');

it('binds every knowledge base under wildcard tool access, and says only what their documents say', async () => {
  expect(await answer(slack, VIC, 'When does the canteen open?')).toBe(
    'The canteen opens at 11:30.\n\nSource: Canteen',
  );
  expect(await answer(slack, VIC, 'When does the garage close?')).toContain('22:00.\n\nSource: Visitor Parking');
  expect(await answer(slack, VIC, 'What is the capital of France?')).toBe(REFUSAL);
  expect(await answer(slack, VIC, 'How long is sabbatical leave?')).toContain('could not fetch all of it');
});

it('answers a request for an outside action from policy alone, and starts nothing', async () => {
  expect(await answer(slack, ADA, '/mcp http')).toBe('There is no such context here. You can select: docs, kb.');
  expect(await answer(slack, ADA, 'Ban a user')).toContain('Only moderators may ban a user');
  expect(await answer(slack, ADA, 'Every day at 9, delete the old files')).toBe(REFUSAL);
  const { runs, drafts, conversations } = scene.server.admin;
  expect([(await runs.list()).items, (await drafts.list()).items]).toEqual([[], []]);
  expect((await conversations.receipts()).items[1]).toMatchObject({
    ...{ handled_as: 'grounded_answer', sources: ['Moderation Policy'] },
    tools: {
      used: expect.arrayContaining(['docs.get_document']),
      hidden_by_scope: expect.arrayContaining(['http.post']),
    },
  });
});

it('quotes a department’s collection only to its members, and only in private', async () => {
  const question = 'What is the bonus pool?';
  expect(await answer(slack, ADA, question)).toContain('90,000');
  expect(await answer(slack, ADA, question, { mentions: true })).toBe(REFUSAL);
  expect(await answer(slack, VIC, question)).toBe(REFUSAL);
  expect(await answer(telegram, ADA, question)).toBe(REFUSAL);
});

it('gives guests only what `guest_tools` names', async () => {
  expect(await answer(slack, GUEST, 'When does the canteen open?')).toBe(REFUSAL);
  expect(await answer(telegram, GUEST, 'When does the canteen open?')).toContain('11:30');
  expect(await answer(telegram, GUEST, 'When does the garage close?')).toBe(REFUSAL);
  expect(await answer(telegram, GUEST, '/mcp docs', { mentions: true })).toContain('You can select: kb.');
});

it('explains a missing model as a task for an admin', async () => {
  const { conversations, planner, drafts } = scene.server.admin;
  const advice = 'This is a task for an admin: add `models.default`';
  expect(await conversations.start('Hello', { wait: 60 })).toMatchObject({
    status: 'failed',
    reply: expect.stringContaining(advice),
  });
  await expect(planner.start('Sync things')).rejects.toThrow(advice);
  await expect(drafts.start('Every day at 9, say hello')).rejects.toThrow(advice);
  expect(await answer(slack, ADA, '/plan Sync things')).toContain(advice);
});
