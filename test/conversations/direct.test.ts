import { hashOf } from '../../core/json.ts';
import { call, say } from '../agents/desk.ts';
import { eventually } from '../support/wait.ts';
import { DOCS, parlour, toolsOffered, wordsOf } from './scene.ts';

const scene = parlour(() => ({
  members: {
    ada: { role: 'operator', tools: ['http.*', 'memory.*'] },
    bob: { role: 'operator', tools: ['http.get', 'docs.*'] },
    vic: { role: 'viewer' },
    bot: { role: 'agent' },
  },
  mcp: { docs: DOCS },
  knowledge: { servers: { docs: {} } },
  tools: [{ match: 'http.delete', deny: true }],
  conversations: { idle_after: '2s', answer_within: '1h' },
}));
const { script } = scene;
const as = (member: string) => scene.server.as(member);
const receiptOf = async ({ conversation_id, number }: any, member = 'admin') =>
  (await (await as(member)).conversations.receipts()).items.find(
    (one) => one.conversation_id === conversation_id && one.turn === number,
  );

it('answers messages in order, each seeing the answer before it, and a repeated request starts nothing', async () => {
  const { conversations } = await as('ada');
  let release: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  const [first, second] = [script(() => released.then(() => say('Blue'))), script(say('Green'))];
  const start = () => conversations.start(first.prompt, { wait: 0, idempotency_key: 'one' });
  const { conversation_id: id } = await start();
  expect(await start()).toMatchObject({ conversation_id: id, number: 1, reply: null });
  await conversations.send(id, second.prompt, { wait: 0 });
  release();
  expect(await conversations.turn(id, 2, { wait: 60 })).toMatchObject({ status: 'answered', reply: 'Green' });
  expect(wordsOf(second.requests[0])).toContain('Blue');
  expect((await conversations.turns(id)).items.map(({ reply }) => reply)).toEqual(['Blue', 'Green']);
});

it('records what was offered, hidden, used and blocked, under a hash that is in the signed chain', async () => {
  const ada = await as('ada');
  const note = await ada.memory.add({ text: 'The walrus account renews in June.' });
  const model = script(
    call(['file_read', { path: 'a' }], ['memory_search', { query: 'walrus' }], scene.pay('/walrus', { n: 1 })),
    say('The key is a-key-that-stays-secret'),
  );
  const turn = await ada.conversations.start(model.prompt, { wait: 60 });
  expect(turn).toMatchObject({ status: 'waiting', approval_ids: [expect.any(String)] });
  expect(toolsOffered(model.requests[0])).not.toContain('http_delete');
  expect((await receiptOf(turn)).tools).toMatchObject({
    blocked_by_approval: ['http.post'],
    hidden_by_scope: expect.arrayContaining(['file.read', 'http.delete', 'docs.search']),
  });

  await scene.approve({ id: turn.approval_ids[0] });
  expect((await ada.conversations.turn(turn.conversation_id, 1, { wait: 60 })).reply).not.toContain('stays-secret');
  const { hash, text, reply, ...facts } = await receiptOf(turn, 'vic');
  expect([text, reply, hash]).toEqual([null, null, hashOf(facts)]);
  expect(facts).toMatchObject({
    ...{ status: 'answered', redacted: true, principal: { member: 'ada' }, memory: { returned: [note.id] } },
    tools: { used: ['http.post', 'memory.search'], blocked_by_approval: [] },
    policy_decisions: [
      { tool: 'file.read', decision: 'refused' },
      { tool: 'memory.search', decision: 'allowed' },
      { tool: 'http.post', decision: 'approval_required' },
    ],
  });
  expect((await scene.receipts(turn.run_id)).at(-1)).toMatchObject({ source: 'conversation', args_hash: hash });
});

it('keeps a conversation and its run from everyone but its member and admins', async () => {
  const model = script(say('Private'));
  const { conversation_id: id, run_id } = await (await as('ada')).conversations.start(model.prompt, { wait: 60 });
  const bob = await as('bob');
  for (const read of [`/conversations/${id}/turns`, `/runs/${run_id}`, `/runs/${run_id}/steps/work/transcript`]) {
    const statusFor = async (member: string) =>
      (await scene.server.request('GET', read, { token: await scene.server.tokenOf(member) })).status;
    expect([await statusFor('bob'), await statusFor('ada')]).toEqual([404, 200]);
  }
  await expect(bob.conversations.send(id, 'Hi')).rejects.toMatchObject({ status: 404 });
  await expect(scene.server.admin.conversations.send(id, 'Hi')).rejects.toMatchObject({ status: 403 });
  await expect((await as('bot')).conversations.start('Hi')).rejects.toMatchObject({ status: 403 });
  await expect(bob.runs.start('tollgate.conversation', { input: {} })).rejects.toMatchObject({ status: 404 });
  await expect(bob.conversations.start('x'.repeat(8001))).rejects.toThrow('at most 8000');
});

it('stops at a rejection, and keeps a provider’s error out of the reply', async () => {
  const { conversations } = await as('ada');
  const turn = await conversations.start(script(call(scene.pay('/no', {}))).prompt, { wait: 60 });
  await scene.reject({ id: turn.approval_ids[0] });
  expect((await conversations.turn(turn.conversation_id, 1, { wait: 60 })).reply).toContain('rejected');
  expect((await receiptOf(turn)).tools).toMatchObject({ used: [], blocked_by_approval: ['http.post'] });
  expect(scene.sent('/no')).toEqual([]);

  const broken = script({ error: { message: 'Account acct_42 is suspended' }, status: 400 });
  expect(await conversations.start(broken.prompt, { wait: 60 })).toMatchObject({
    status: 'failed',
    reply: 'I could not finish this. Please try again in a moment.',
  });
});

it('consolidates an idle conversation into one private note, and tries again if the model fails', async () => {
  const vic = await as('vic');
  const model = script(say('Noted'), { error: { message: 'Down' }, status: 400 }, say('Vic keeps a narwhal.'));
  const { conversation_id: origin } = await vic.conversations.start(model.prompt, { wait: 60 });
  await eventually(async () => (await vic.conversations.get(origin)).consolidated === 1);
  expect((await vic.memory.list({ origin })).items).toMatchObject([
    { scope: 'member:vic', text: 'Vic keeps a narwhal.' },
  ]);

  for (const [member, knows] of [
    ['vic', true],
    ['ada', false],
  ] as const) {
    const later = script(say('Yes'));
    await (await as(member)).conversations.start(`narwhal ${later.prompt}`, { wait: 60 });
    expect(wordsOf(later.requests[0]).includes('Vic keeps')).toBe(knows);
  }
});

it('shows the agent what a grounding-required server says, and is strict once that is the context', async () => {
  const { conversations } = await as('bob');
  const model = script(say('Six euros.'));
  const { conversation_id: id } = await conversations.start(`What does visitor parking cost a day? ${model.prompt}`, {
    wait: 60,
  });
  expect(wordsOf(model.requests[0])).toContain('What the knowledge base says');
  const reply = async (text: string) => (await conversations.send(id, text, { wait: 60 })).reply;

  expect(await reply('/mcp file')).toBe('There is no such context here. You can select: docs, http.');
  expect(await reply('/mcp Docs')).toContain('only from the documents of docs');
  expect(await reply('When does the garage close?')).toBe('The garage closes at 22:00.\n\nSource: Visitor Parking');
  expect(await reply('What is the capital of France?')).toBe('I do not see that in the connected knowledgebase.');
  await reply('/mcp http');
  const narrowed = script(say('Fine'));
  await reply(narrowed.prompt);
  expect(toolsOffered(narrowed.requests[0])).toEqual(['automate', 'http_get']);
});

it('lets the agent hand a request over, and takes the schedule only from the person', async () => {
  const ada = await as('ada');
  const model = script(call(['automate', { kind: 'recurring_task', task: 'Every day at 7, list the open tickets' }]));
  const turn = await ada.conversations.start(`Bitte regelmäßig ${model.prompt}`, { wait: 60 });
  expect(turn).toMatchObject({ handled_as: 'draft', reply: expect.stringContaining('When should it run?') });
  expect((await ada.conversations.send(turn.conversation_id, 'never mind', { wait: 60 })).reply).toContain('cancelled');

  const viewers = script(call(['automate', { kind: 'workflow', task: 'x' }]), say('I cannot.'));
  expect(await (await as('vic')).conversations.start(viewers.prompt, { wait: 60 })).toMatchObject({
    reply: 'I cannot.',
  });
});

it('takes no "yes" for a confirmation that was sent before the preview was made', async () => {
  const { conversations, drafts } = await as('bob');
  let release: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  const slow = script(() => released.then(() => say('Hello')));
  const { conversation_id: id } = await conversations.start(slow.prompt, { wait: 0 });
  for (const text of ['Every day at 9, say hello', 'ok']) await conversations.send(id, text, { wait: 0 });
  release();
  const { draft_id } = await conversations.turn(id, 3, { wait: 60 });
  expect((await drafts.get(draft_id)).status).toBe('preview_ready');
});

it('carries any text through an answer and a draft', async () => {
  const { conversations } = await as('bob');
  const odd = '\0 \ud800 \u202e "quoted" ${{ 💥';
  const turn = await conversations.start(`${odd} ${script(say(odd)).prompt}`, { wait: 60 });
  expect(turn.status).toBe('answered');
  const send = (text: string) => conversations.send(turn.conversation_id, text, { wait: 60 });
  expect((await send(`Every day at 9, ${odd}`)).reply).toContain(odd);
  await send('cancel');
});

it('talks from the command line', async () => {
  const { code, stdout } = await scene.server.cli(['chat', script(say('Hello\u001b[2J')).prompt]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^Hello\\u001b\[2J\nTo go on: .*--in cnv_/)]);
});

describe('a draft over the API', () => {
  it('asks one thing at a time, previews in the member’s zone, and is saved only on confirmation', async () => {
    const { drafts, automations } = await as('ada');
    const { id, ...started } = await drafts.start('every Monday');
    expect(started).toMatchObject({ status: 'collecting', message: 'What should it do each time?' });
    await expect(drafts.confirm(id)).rejects.toMatchObject({ status: 409 });
    const task = script(say('Done'));
    const goal = `${task.prompt} \${{ run.id }}`;
    expect((await drafts.answer(id, goal)).message).toBe('At what time?');
    expect((await drafts.answer(id, 'at 5')).message).toContain('not sure');
    await drafts.answer(id, '5pm');
    const { next, status } = await drafts.answer(id, 'Asia/Tokyo');
    expect([status, next.length, next[0].local.slice(11), next[0].at.slice(11, 16)]).toEqual([
      'preview_ready',
      3,
      '17:00:00+09:00',
      '08:00',
    ]);
    expect((await drafts.answer(id, 'yes, but on Tuesdays perhaps')).status).toBe('preview_ready');
    await expect((await as('bob')).drafts.confirm(id)).rejects.toMatchObject({ status: 403 });
    expect((await automations.list()).items).toEqual([]);

    const [{ automation }, again] = await Promise.all([drafts.confirm(id), drafts.confirm(id)]);
    expect(again).toMatchObject({ status: 'applied', automation });
    await expect(drafts.cancel(id)).rejects.toMatchObject({ status: 409 });
    expect((await automations.list()).items).toMatchObject([{ name: automation, version: 1, created_by: 'ada' }]);
    const run = await scene.server.ended((await scene.server.admin.runs.start(automation, { input: {} })).id);
    expect([run.output, task.requests[0].messages.at(-1).content]).toEqual(['Done', goal]);
    expect(toolsOffered(task.requests[0]).filter((tool) => !tool.startsWith('http_'))).toEqual([]);
  });

  it('takes the right to author, and has one outcome when confirming races cancelling', async () => {
    await expect((await as('vic')).drafts.start('Every day at 9, say hello')).rejects.toMatchObject({ status: 403 });
    const { drafts, automations } = await as('bob');
    const { id } = await drafts.start('Every day at 9, race');
    const results = await Promise.allSettled([drafts.confirm(id), drafts.cancel(id)]);
    expect(results.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
    const saved = (await automations.list()).items.some(({ name }) => name.startsWith('race-'));
    expect((await drafts.get(id)).status).toBe(saved ? 'applied' : 'cancelled');
  });
});
