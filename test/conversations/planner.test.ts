import { call, say } from '../agents/desk.ts';
import { DOCS, parlour, toolsOffered, wordsOf } from './scene.ts';

const scene = parlour(() => ({
  members: { ada: { role: 'operator', tools: ['http.get', 'http.post'] }, cy: { role: 'approver' } },
  mcp: { handbook: DOCS },
  tools: [
    { match: 'handbook.search', effect: 'read' },
    { match: 'http.delete', deny: true },
  ],
  conversations: { planner: { docs_mcp: 'handbook', approval: { approvers: ['cy'] } } },
}));
const { script } = scene;
const as = (member: string) => scene.server.as(member);

const propose = (proposal: object) => say(JSON.stringify({ summary: 'Copies the orders.', ...proposal }));
const drafting = (name: string, ...more: object[]) =>
  propose({ known_requirements: ['daily'], automation: { name, steps: [scene.get('read', '/orders'), ...more] } });
const WRITE_FILE = { id: 'keep', tool: 'file.write', args: { path: 'orders.txt', text: 'x' } };

async function plan(...turns: any[]) {
  const model = script(...turns);
  const { planner } = await as('ada');
  return { ...model, planner, session: await planner.wait((await planner.start(model.prompt)).id) };
}

const eventsOf = async (id: string) =>
  (await scene.server.request('GET', '/events?type=workflow_planner.*&limit=500')).json.items
    .filter(({ data }) => data.plan_id === id)
    .map(({ type }) => type.replace('workflow_planner.', ''));

it('asks first, consults the docs, repairs against the validator, and activates nothing until it is applied', async () => {
  const { session, planner, requests, prompt } = await plan(
    propose({ questions: ['Where should they go?'], missing_requirements: ['the destination'] }),
    call(['handbook_search', { query: 'parking' }]),
    drafting('orders', { id: 'send', tool: 'http.psot' }),
    drafting('orders', scene.post('send', '/copy', {}, { skip_approval: true })),
    drafting('orders', scene.post('send', '/copy')),
  );
  const { id } = session;
  expect(session).toMatchObject({ status: 'clarifying', validation_state: 'incomplete', draft_id: null });
  expect(toolsOffered(requests[0])).toEqual(['handbook_search']);
  expect(wordsOf(requests[0])).toMatch(
    /runtime places a gate.*batch related writes.*"name":"file.write","effect":"write","allowed":false/s,
  );
  await expect(planner.apply(id)).rejects.toMatchObject({ status: 409 });

  await planner.answer(id, 'To the copy service');
  expect(await planner.wait(id)).toMatchObject({
    ...{ mode: 'workflow_planning', status: 'ready', validation_state: 'valid', approval_status: 'not_required' },
    ...{
      request: prompt,
      source_platform: 'api',
      requesting_actor: 'ada',
      created_by_agent: false,
      docs_mcp_enabled: true,
    },
    ...{ allowed_tools: ['http.get', 'http.post'], required_tools: ['http.get', 'http.post'], blocked_tools: [] },
    ...{ known_requirements: ['daily'], missing_requirements: [], review_url: `${scene.server.url}/#/planner/${id}` },
    preview: { steps: [{ gate: 'pass' }, { id: 'send', gate: 'ask' }] },
  });
  expect(wordsOf(requests[3])).toMatch(/To the copy service.*Did you mean "http.post"/s);
  expect(wordsOf(requests[4])).toContain('Remove `skip_approval`');
  expect((await scene.server.admin.automations.list()).items).toEqual([]);

  await expect((await as('cy')).planner.apply(id)).rejects.toMatchObject({ status: 403 });
  await expect(planner.apply(id, { revision: 7 })).rejects.toThrow('Review it again');
  const applied = await Promise.all([planner.apply(id, { revision: 1 }), planner.apply(id)]);
  expect(applied[1]).toMatchObject({ status: 'applied', applied: { name: 'orders', by: 'ada' } });
  expect(await eventsOf(id)).toEqual([
    ...['session.started', 'requirements.missing', 'session.answered', 'docs_mcp.used', 'draft.validated'],
    ...['draft.validated', 'draft.created', 'draft.validated', 'review.ready', 'session.applied'],
  ]);
  const run = await scene.server.admin.runs.start('orders', { input: {} });
  expect(await scene.server.gate(run.id)).toMatchObject({ step_id: 'send' });
});

it('keeps a tool blocked until an approver allows it, for that draft of that plan alone', async () => {
  const { session, planner } = await plan(drafting('archive', WRITE_FILE));
  const { id, approval_id } = session;
  expect(session).toMatchObject({
    validation_state: 'needs_approval',
    blocked_tools: ['file.write'],
    approval_status: 'pending',
  });
  await expect(planner.apply(id)).rejects.toThrow('needs_approval');
  await expect((await as('ada')).approvals.decide(approval_id, { decision: 'approve' })).rejects.toMatchObject({
    status: 403,
  });
  const { approvals } = await as('cy');
  expect(await approvals.decide(approval_id, { decision: 'approve' })).toMatchObject({
    source: 'blocked_capability',
    args: { tools: ['file.write'], automation: { name: 'archive' } },
  });
  expect(await planner.get(id)).toMatchObject({ validation_state: 'valid', granted_tools: ['file.write'] });

  const other = (await plan(drafting('other', WRITE_FILE))).session;
  await approvals.decide(other.approval_id, { decision: 'reject' });
  expect(await planner.get(other.id)).toMatchObject({ validation_state: 'blocked', approval_status: 'rejected' });

  await planner.answer(id, 'Make it hourly');
  const revised = await planner.wait(id);
  expect(revised).toMatchObject({ revision: 2, validation_state: 'needs_approval', granted_tools: [] });
  await planner.cancel(id);
  expect((await approvals.get(revised.approval_id)).status).toBe('cancelled');
  expect(await eventsOf(id)).toEqual(
    expect.arrayContaining(['capability.blocked', 'approval.requested', 'draft.updated']),
  );
});

it('asks nobody for a tool that policy denies or no connector has', async () => {
  const denied = await plan(drafting('purge', { ...scene.get('purge', '/orders'), tool: 'http.delete' }));
  const missing = await plan(propose({ required_tools: ['notion.create_page'] }));
  expect([denied.session, missing.session]).toMatchObject([
    {
      validation_state: 'blocked',
      approval_id: null,
      blocked_capabilities: [{ tool: 'http.delete', cause: 'denied' }],
    },
    { validation_state: 'blocked', approval_id: null, blocked_capabilities: [{ cause: 'missing' }] },
  ]);
});

it('gives up after three repairs, and never replaces an automation', async () => {
  const { session, requests } = await plan(
    drafting('wild', { id: 'think', agent: { prompt: 'Go', tools: ['http.*'] } }),
  );
  expect(session).toMatchObject({
    status: 'failed',
    automation: null,
    problems: [{ message: 'Name each tool, with no `*`.' }],
  });
  expect(requests).toHaveLength(4);

  const late = await plan(drafting('taken'));
  await scene.server.admin.automations.save('taken', { name: 'taken', steps: [scene.get('mine', '/mine')] });
  await expect(late.planner.apply(late.session.id)).rejects.toThrow('Give another name');
  expect((await scene.server.admin.automations.get('taken')).version).toBe(1);
  const { code, stdout } = await scene.server.cli(['planner', 'apply', late.session.id, '--name', 'free']);
  expect([code, stdout]).toEqual([0, expect.stringContaining('It is saved as free.')]);
});

it('takes a scheduled request that names a connector, and captures answers but no ordinary question', async () => {
  const { conversations, planner, automations } = await as('ada');
  const model = script(propose({ questions: ['Which page?'] }), drafting('digest'));
  const first = await conversations.start(`Every Friday at 16:00, copy ${model.prompt} to Notion`, { wait: 60 });
  expect(first).toMatchObject({ handled_as: 'plan', reply: expect.stringContaining('1. Which page?') });
  const send = (text: string, wait = 60) => conversations.send(first.conversation_id, text, { wait });

  const question = await send(`what is ${script(say('A wiki.')).prompt}`, 0);
  const second = await send('The team page');
  expect(await conversations.turn(first.conversation_id, question.number, { wait: 60 })).toMatchObject({
    reply: 'A wiki.',
  });
  expect(second).toMatchObject({ reply: expect.stringContaining('1. read (http.get)'), link: { url: first.link.url } });
  await send(`apply ${script(say('I cannot.')).prompt}`);
  expect(await planner.get(first.plan_id)).toMatchObject({
    status: 'ready',
    linked_channel_session_id: first.conversation_id,
  });
  await expect(automations.get('digest')).rejects.toMatchObject({ status: 404 });
});
