import { randomUUID } from 'node:crypto';
import { readFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { call, say } from '../agents/desk.ts';
import { replyTo } from '../chat/office.ts';
import { Discord } from '../chat/stand-ins/discord.ts';
import { Slack } from '../chat/stand-ins/slack.ts';
import { Telegram } from '../chat/stand-ins/telegram.ts';
import { eventually } from '../support/wait.ts';
import { heard, parlour, talk, toolsOffered, wordsOf } from './scene.ts';

const [ADA, BOB, CY, VIC, GUEST, STRANGER] = [1, 2, 3, 4, 5, 6];
const slack = new Slack();
const CHATS = [slack, new Discord(), new Telegram()];
const accounts = (user: number) => Object.fromEntries(CHATS.map((chat) => [chat.name, chat.account(user)]));

beforeAll(() => Promise.all(CHATS.map((chat) => chat.start())));
afterAll(() => CHATS.forEach((chat) => chat.close()));
const scene = parlour(() => ({
  members: {
    ada: { role: 'operator', departments: ['sales'], timezone: 'Europe/Berlin', ...accounts(ADA) },
    bob: { role: 'operator', tools: ['http.get'], ...accounts(BOB) },
    cy: { role: 'approver', ...accounts(CY) },
    vic: { role: 'viewer', ...accounts(VIC) },
  },
  conversations: { messages_per_hour: { guest: 2 } },
  channels: Object.fromEntries(
    CHATS.map((chat) => [
      chat.name,
      {
        ...{ ...chat.config(), profile: 'trusted_team', allowed_users: [chat.account(GUEST)] },
        ...(chat.name === 'discord' && { message_content: true }),
      },
    ]),
  ),
}));

const { script } = scene;
const turnsOf = async (platform: any) =>
  (await scene.server.admin.conversations.receipts({ platform, limit: 500 })).items;

beforeAll(async () => {
  for (const chat of CHATS) chat.tollgate = scene.server.url;
  const remember = async (member: string, scope: string, text: string) =>
    (await scene.server.as(member)).memory.add({ scope, text });
  await remember('ada', 'tenant', 'The zebra office opens at eight.');
  await remember('ada', 'department:sales', 'The zebra discount is twelve percent.');
  await remember('ada', 'private', 'My zebra salary review is in May.');
});

describe.each(CHATS)('a conversation in $name', (chat) => {
  afterEach(() => expect(chat.violations).toEqual([]));

  it('answers in the thread as plain text, once however often it is delivered, and a follow-up sees it', async () => {
    const first = script(say('Paris, @everyone <!channel> ${{ 1 + 1 }}'));
    const text = `${first.prompt} a < b \${{ run.id }}`;
    const asked = await talk(chat, ADA, text, 'Paris', { mentions: true });
    expect(asked.reply).toMatchObject({ chat: chat.channel, under: asked.id, pings: [] });
    expect(asked.reply.text).toContain('<!channel> ${{ 1 + 1 }}');
    expect(wordsOf(first.requests[0])).toContain(`\n${text}`);

    await asked.deliver();
    const second = script(say('Two million'));
    await talk(chat, ADA, second.prompt, 'Two million', { thread: asked.id, mentions: chat !== slack });
    expect(wordsOf(second.requests[0])).toContain('Paris');
    expect(first.requests).toHaveLength(1);

    const other = script(say('Hello Bob'));
    await talk(chat, BOB, other.prompt, 'Hello Bob', { thread: asked.id, mentions: true });
    expect(wordsOf(other.requests[0])).not.toContain('Paris');
  });

  it('hears neither bots nor talk that is not for it, and tells a stranger once', async () => {
    const model = script(say('Overheard'));
    const before = [(await turnsOf(chat.name)).length, chat.messages.length];
    await chat.messageOf(ADA, model.prompt).deliver();
    await chat.messageOf(ADA, model.prompt, { direct: true, by_bot: true }).deliver();
    await chat.messageOf(STRANGER, model.prompt).deliver();
    await talk(chat, STRANGER, model.prompt, 'does not know you', { mentions: true });
    await chat.messageOf(STRANGER, model.prompt, { mentions: true }).deliver();
    await talk(chat, ADA, '/mcp', 'You can select', { mentions: true });
    expect([(await turnsOf(chat.name)).length, chat.messages.length]).toEqual([before[0] + 1, before[1] + 2]);
    expect(model.requests).toEqual([]);
  });

  it('shows private and department memory only in a direct chat, and a guest none', async () => {
    const seen = async (user: number, options: object) => {
      const reply = randomUUID();
      const model = script(say(reply));
      await talk(chat, user, `${model.prompt} zebra`, reply, options);
      const facts = ['eight', 'twelve', 'salary'].filter((word) => wordsOf(model.requests[0]).includes(word));
      return { facts, tools: toolsOffered(model.requests[0]) };
    };
    const direct = await seen(ADA, { direct: true });
    expect(direct.facts).toEqual(['eight', 'twelve', 'salary']);
    expect(direct.tools).toEqual(expect.arrayContaining(['memory_search', 'http_post', 'file_read']));
    expect(direct.tools.filter((tool) => ['file_write', 'chat_post', 'ask'].includes(tool))).toEqual([]);
    const room = await seen(ADA, { mentions: true });
    expect(room.facts).toEqual(['eight']);
    expect(room.tools.filter((tool) => /^(memory|kb)_/.test(tool))).toEqual([]);
    expect(await seen(BOB, { direct: true })).toEqual({ facts: ['eight'], tools: ['automate', 'http_get'] });
    expect(await seen(VIC, { mentions: true })).toEqual({ facts: ['eight'], tools: [] });
    expect(await seen(GUEST, { direct: true })).toEqual({ facts: [], tools: [] });
    await talk(chat, GUEST, 'Every day at 9, tell a joke', 'only members', { direct: true });
    await talk(chat, GUEST, 'One more', 'limit of 2 messages an hour', { direct: true });
  });

  it('stops a write at an approval, and answers only its sender once that is decided', async () => {
    const path = `/${randomUUID()}`;
    const model = script(call(scene.pay(path, { amount: 5 })), say(`Paid at ${path}`));
    const { reply } = await talk(chat, ADA, model.prompt, 'I need approval for http.post', { direct: true });
    const id = reply.links[0].split('/').at(-1);
    expect(reply.links).toEqual([`${scene.server.url}/#/approvals/${id}`]);
    expect(await scene.server.admin.approvals.get(id)).toMatchObject({ requested_by: 'ada', status: 'pending' });

    const meanwhile = script(say('Still here'));
    await talk(chat, ADA, meanwhile.prompt, 'Still here', { direct: true });
    expect(scene.sent(path)).toEqual([]);
    await chat.press(CY, await chat.card(id), 'Approve');
    await heard(chat, `Paid at ${path}`);
    expect(scene.sent(path)).toEqual([{ amount: 5 }]);
    const told = CHATS.flatMap(({ messages }) => messages).filter(
      ({ text }) => /Paid at|Steps:/.test(text) && text.includes(path),
    );
    expect(told.map((message) => message.chat)).toEqual([chat.directChat(ADA)]);
  });

  it('drafts an automation from one sender’s answers, and its runs report to that chat', async () => {
    const task = script(say(`Three tickets in ${chat.name}`));
    const { id, reply } = await talk(chat, BOB, `Every weekday, ${task.prompt}`, 'At what time?', { mentions: true });
    expect(reply.under).toBe(id);
    const here = { thread: id };
    await chat.messageOf(ADA, 'at 11', here).deliver();
    const aside = script(say('An aside'));
    await talk(chat, BOB, aside.prompt, 'An aside', { direct: true });
    await talk(chat, BOB, '/mcp', 'You can select', { ...here, mentions: true });
    await talk(chat, BOB, 'whenever it rains', 'did not understand', here);
    const preview = await talk(chat, BOB, '9:30', 'every weekday at 09:30', here);
    expect(preview.reply.text).toContain('Tools: http.get.');
    expect((await scene.server.admin.drafts.list({ platform: chat.name })).items).toMatchObject([
      { requested_by: 'bob', status: 'preview_ready', origin: { channel: chat.channel } },
    ]);

    const [, name] = /Created (\S+)\./.exec((await talk(chat, BOB, 'confirm', 'Created', here)).reply.text);
    const { definition, created_by, reports_to } = await scene.server.admin.automations.get(name);
    expect(reports_to).toBe(`${chat.name}:${chat.channel}`);
    expect(await scene.server.admin.drafts.get(/drf_\w+/.exec(definition.description)[0])).toMatchObject({
      ...{ automation: name, requested_by: 'bob', tools: definition.steps[0].agent.tools },
      origin: { platform: chat.name, channel: chat.channel },
    });
    expect([created_by, definition.triggers]).toEqual(['bob', [{ cron: '30 9 * * 1,2,3,4,5', timezone: 'UTC' }]]);
    await scene.server.admin.runs.start(name, { input: {} });
    await heard(chat, `Three tickets in ${chat.name}`);
    const reports = CHATS.flatMap(({ messages }) => messages).filter(({ text }) =>
      text.includes(`tickets in ${chat.name}`),
    );
    expect(reports.map((message) => message.chat)).toEqual([chat.channel]);
    expect(toolsOffered(task.requests[0])).toEqual(['http_get']);
  });

  it('sends a sign-in link that works once, to the member’s direct chat alone, and stores it nowhere', async () => {
    const before = chat.messages.length;
    const login = chat.commandOf(CY, 'login');
    expect(await replyTo(login())).not.toContain('sign-in/');
    const sent = await heard(chat, 'signs you in as cy', before);
    expect(sent.chat).toBe(chat.directChat(CY));
    await login();
    expect(await replyTo(chat.commandOf(GUEST, 'login')())).toContain('only members');

    const secret = sent.links[0].split('/#/sign-in/')[1];
    const signIn = () =>
      scene.server.request('POST', '/sign-in', {
        body: { secret },
        token: null,
        headers: { origin: scene.server.url, 'content-type': 'application/json' },
      });
    expect((await signIn()).json).toMatchObject({ session: { member: 'cy' } });
    expect((await signIn()).status).toBe(401);
    expect(chat.messages.slice(before).filter(({ links }) => links.length > 0)).toHaveLength(1);
    const files = ['tollgate.db', 'tollgate.db-wal'].map((file) => join(scene.server.folder, '.tollgate', file));
    for (const file of files.filter(existsSync)) expect(readFileSync(file).includes(secret)).toBe(false);
    expect((await scene.server.request('GET', '/events?limit=500')).text + scene.server.process.stderr).not.toContain(
      secret,
    );
  });
});

it('takes an answer to a question that a Slack command led to, in the room or under the question', async () => {
  const questions = (question: string) => say(JSON.stringify({ summary: '', questions: [question] }));
  const planner = script(questions('Which project?'), questions('Which day?'), questions('Which hour?'));
  expect(await replyTo(slack.commandOf(ADA, 'plan', planner.prompt)())).toContain('answer follows');
  const asked = await heard(slack, 'Which project?');
  expect(asked.links).toEqual([expect.stringContaining('/#/planner/plan_')]);
  await slack.messageOf(ADA, 'In another thread', { thread: '1600000000.000001' }).deliver();
  await slack.messageOf(ADA, 'Apollo', { thread: asked.id }, { parent_user_id: 'UBOT' }).deliver();
  await heard(slack, 'Which day?');
  await talk(slack, ADA, 'Monday', 'Which hour?');
  const { messages } = await scene.server.admin.planner.get(asked.links[0].split('/').at(-1));
  expect(messages.map(({ text }) => text)).toEqual(['Apollo', 'Monday']);
});

it('tells the thread of a plan’s blocked tool, and of the decision on it', async () => {
  const steps = [scene.post('send', '/copy')];
  const planner = script(say(JSON.stringify({ summary: 'Copies.', automation: { name: 'copy', steps } })));
  const asked = await talk(slack, BOB, `/plan ${planner.prompt}`, 'Blocked: http.post', { mentions: true });
  const { approval_id } = await scene.server.admin.planner.get(asked.reply.links[0].split('/').at(-1));
  await slack.press(CY, await slack.card(approval_id), 'Approve');
  const news = await heard(slack, /was approved.*1\. send \(http\.post\), asks for approval.*Nothing runs until/s);
  expect(news).toMatchObject({ under: asked.id, links: asked.reply.links });
});

it('lists each channel with its status and bounds', async () => {
  const { items } = await (await scene.server.as('vic')).channels.list();
  const bounds = { status: 'ok', profile: 'trusted_team', grounding: 'off', members: 4, allows_guests: true };
  expect(items).toMatchObject([
    { platform: 'slack', ...bounds },
    { platform: 'discord', ...bounds },
    { platform: 'telegram', status: 'failing', detail: expect.stringContaining('webhook is not set') },
  ]);
});

it('answers a message that was acknowledged just before a kill, once', async () => {
  let release: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  const model = script(() => released.then(() => say('After the restart')));
  const written = slack.messageOf(VIC, model.prompt, { direct: true });
  await written.deliver();
  await scene.server.kill();
  release();
  await scene.server.boot();
  await written.deliver();
  await heard(slack, 'After the restart');
  await eventually(async () => (await turnsOf('slack'))[0].status === 'answered');
  expect((await turnsOf('slack')).filter(({ text }) => text === model.prompt)).toHaveLength(1);
  expect(slack.messages.filter(({ text }) => text.includes('After the restart'))).toHaveLength(1);
});

it('lets a draft expire, says so in its thread, and then takes no answer', async () => {
  const { server } = scene;
  await server.kill();
  server.write('tollgate.yaml', { ...parse(server.read('tollgate.yaml')), conversations: { answer_within: '1s' } });
  await server.boot();
  const asked = await talk(slack, ADA, 'Every day at 9, say hello', 'has expired', { mentions: true });
  expect(asked.reply.under).toBe(asked.id);
  const { drafts, conversations } = await server.as('ada');
  const { draft_id } = await conversations.turn((await conversations.list()).items[0].id, 1, { wait: 60 });
  await expect(drafts.confirm(draft_id)).rejects.toMatchObject({ status: 410 });
  await expect(drafts.answer(draft_id, 'at 10')).rejects.toMatchObject({ status: 410 });
  expect((await drafts.list()).items).toEqual([]);
});
