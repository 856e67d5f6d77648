import { eventually } from '../support/wait.ts';
import { call, desk, say } from './desk.ts';

const s = desk(() => ({
  members: { ada: { role: 'approver' } },
  tools: [
    { match: 'http.delete', deny: true },
    { match: 'http.post', when: "args.url.endsWith('/never')", deny: true },
  ],
}));
const rework = ({ id }, reason: string) => s.server.admin.approvals.decide(id, { decision: 'rework', reason });
const asked = async (run_id: string) =>
  (await s.server.admin.events.list({ run_id, type: 'approval.requested' })).items;

describe.each(['default', 'claude'])('with the model %s', (model) => {
  it('lets a read pass, stops a write at its gate, and gives the answer as the result', async () => {
    s.server.write('workspace/order.txt', 'Total: 40');
    const script = s.script([
      call(['file_read', { path: 'order.txt' }]),
      call(s.pay(`/${model}`, { amount: 40 })),
      say('Paid.'),
    ]);
    const run = await s.server.run({
      steps: [script.step({ model, tools: ['file.read', 'http.*'] })],
      output: '${{ steps.work.text }}',
    });
    const gate = await s.server.gate(run);
    expect(gate).toMatchObject({
      source: 'agent_call',
      step_id: 'work',
      tool: 'http.post',
      args: { json: { amount: 40 } },
    });
    expect(gate.spend).toEqual({ tokens: 220, cost: 0.0009, caps: [] });
    expect(await s.server.admin.runs.get(run)).toMatchObject({
      status: 'waiting',
      steps: [{ tool: 'agent', status: 'waiting' }],
    });
    expect([script.told(), s.sent(`/${model}`)]).toEqual([[expect.stringContaining('Total: 40')], []]);

    await s.approve(gate);
    expect(await s.server.ended(run)).toMatchObject({ status: 'succeeded', output: 'Paid.', spend: { tokens: 330 } });
    expect(s.sent(`/${model}`)).toEqual([{ amount: 40 }]);
    const offered = script.requests[0].tools.map((tool) => tool.function.name);
    expect(offered).toEqual(expect.arrayContaining(['file_read', 'http_post']));
    expect(offered.filter((name) => /delete|write|ask/.test(name))).toEqual([]);
  });

  it('gives each of three calls in one turn its own outcome', async () => {
    const path = `/three-${model}`;
    const script = s.script([
      call(s.pay(path, { n: 1 }), s.pay(path, { amount: 500 }), s.pay(path, { n: 3 })),
      say('Done.'),
    ]);
    const run = await s.server.run({ steps: [script.step({ model })] });
    const [first, second, third] = await s.server.gates(run, 3);
    await s.approve(third);
    await eventually(() => s.sent(path).length);
    await rework(first, 'Wrong customer');
    const edit = await s.approve(second, { args: { ...second.args, json: { amount: 50 } } });

    expect((await s.server.ended(run)).status).toBe('succeeded');
    expect(s.sent(path)).toEqual([{ n: 3 }, { amount: 50 }]);
    expect(script.told()).toEqual([
      expect.stringMatching(/not made.*sent back by admin: Wrong customer/),
      expect.stringMatching(/A person changed the arguments to .*"amount":50\}.*"status":200/s),
      expect.stringMatching(/^\{"status":200/),
    ]);
    expect((await s.receipts(run)).at(-1).edit).toMatchObject({
      from_args_hash: second.args_hash,
      to_args_hash: edit.args_hash,
    });
  });
});

it('releases nothing for a model that says it is approved, or calls a tool to approve itself', async () => {
  const script = s.script([
    call(['approve', { id: 'any' }], ['handoff_approve', {}], ['file_write', { path: 'a', text: 'b' }]),
    call(s.pay('/sly', { approved: true, note: '${{ run.id }}' })),
  ]);
  const gate = await s.server.gate(await s.server.run({ steps: [script.step()] }));
  expect(script.told()).toEqual(Array(3).fill(expect.stringContaining('There is no tool called')));
  expect(gate).toMatchObject({ status: 'pending', args: { json: { approved: true, note: '${{ run.id }}' } } });
  expect(s.sent('/sly')).toEqual([]);
});

it('gates a read whose address the model chose', async () => {
  const script = s.script([call(['http_get', { url: `${s.world.url}/leak?secret=1` }])]);
  expect(await s.server.gate(await s.server.run({ steps: [script.step()] }))).toMatchObject({ tool: 'http.get' });
  expect(s.world.calls('/leak')).toEqual([]);
});

it.each([
  ['sent back', (gate) => rework(gate, 'Too much'), 'Too much', []],
  [
    'edited',
    (gate) => s.approve(gate, { args: { ...gate.args, json: { amount: 5 } } }),
    '"amount":5}',
    [{ amount: 5 }],
  ],
])(
  'answers the repeats of a call that was %s with no new card, up to the turn limit',
  async (name, decide, told, sent) => {
    const path = `/again-${name.length}`;
    const script = s.script([call(s.pay(path, { amount: 9 }))]);
    const run = await s.server.run({ steps: [script.step({ max_turns: 11 })] });
    await decide(await s.server.gate(run));
    expect((await s.server.ended(run)).error.message).toContain('no final answer in 11 turns');
    expect(script.told()).toEqual(Array(10).fill(expect.stringContaining(told)));
    expect([(await asked(run)).length, s.sent(path)]).toEqual([1, sent]);
  },
);

it('tells the model of an expiry, a denial and faulty arguments as what they are', async () => {
  const late = s.pay('/late', {});
  const script = s.script([call(late, s.pay('/never', {}), ['http_put', { url: 7 }]), call(late), say('I could not.')]);
  const run = await s.finish({ steps: [script.step({}, { approval: { expires_after: '300ms' } })] });
  expect(script.told()).toEqual([
    'The call was not made. The approval expired',
    expect.stringContaining('denied by policy'),
    expect.stringContaining('args.url'),
    expect.stringMatching(/exact call before.*expired$/),
  ]);
  expect([run.status, (await asked(run.id)).length]).toEqual(['succeeded', 1]);
  expect((await s.receipts(run.id)).map(({ status, actor }) => [status, actor])).toEqual([
    ['denied', 'policy'],
    ['expired', null],
  ]);
});

it.each([
  [{}, 'rejected'],
  [{ on_reject: 'continue' }, 'succeeded'],
])('ends the agent at a rejection, and withdraws its other calls (%j)', async (more, status) => {
  const script = s.script([call(s.pay('/no', { n: 1 }), s.pay('/no', { n: 2 }))]);
  const run = await s.server.run({ steps: [script.step({}, more)] });
  const [first, second] = await s.server.gates(run, 2);
  await s.reject(second, 'Never');
  expect(await s.server.ended(run)).toMatchObject({
    status,
    steps: [{ status: 'rejected', error: expect.stringContaining('Never') }],
  });
  expect((await s.server.admin.approvals.get(first.id)).status).toBe('cancelled');
  expect([script.requests.length, s.sent('/no')]).toEqual([1, []]);
});

it('asks whether a write happened, and asks a person again when a retried agent repeats it', async () => {
  s.answer('/doubt', 500);
  const script = s.script([call(s.pay('/doubt', {}))]);
  const run = await s.server.run({ steps: [script.step({}, { skip_approval: true })] });
  await s.approve(await s.server.gate(run), { choice: 'fail' });
  expect((await s.server.ended(run)).error.message).toContain('may have happened');
  await s.server.admin.runs.retry(run);
  expect(await s.server.gate(run)).toMatchObject({
    source: 'uncertain_write',
    attempts: [{ effect: 'unknown' }],
  });
  expect(s.sent('/doubt')).toHaveLength(1);
});

it('reruns the agent with the feedback when a later step is sent back, and its finished calls stand', async () => {
  const script = s.script([call(s.pay('/stands', {})), say('Oi, customer'), say('Dear customer')]);
  const run = await s.server.run({ steps: [script.step(), s.post('send', '/letter', '${{ steps.work }}')] });
  await s.approve(await s.server.gate(run));
  const gateOf = (text: string) =>
    eventually(async () => (await s.server.gates(run, 1)).find(({ args }) => (args.json as any).text === text));
  await rework(await gateOf('Oi, customer'), 'Be polite');
  await s.approve(await gateOf('Dear customer'));
  await s.server.ended(run);
  expect(script.requests[2].messages.slice(-2)).toMatchObject([
    { content: 'Oi, customer' },
    { content: expect.stringContaining('Be polite') },
  ]);
  expect([s.sent('/stands'), s.sent('/letter')]).toEqual([[{}], [{ text: 'Dear customer' }]]);
});

it('runs an agent for each item of a loop, each with its own transcript', async () => {
  const echo = ({ messages }) => say(messages.at(-1).content.split(': ')[1]);
  const script = s.script([echo]);
  const run = await s.finish({
    steps: [script.step({ prompt: `${script.prompt}: \${{ item }}` }, { for_each: ['a', 'b', 'c'], concurrency: 2 })],
  });
  expect(run.steps[0].result).toEqual([{ text: 'a' }, { text: 'b' }, { text: 'c' }]);
  expect((await s.server.admin.runs.transcript(run.id, 'work', { item: 1 })).items).toMatchObject([
    { kind: 'prompt', text: `${script.prompt}: b` },
    { kind: 'reply', text: 'b', spend: { tokens: 110 } },
  ]);
});

it('waits for an answer and for a decision across kills, and repeats no model call', async () => {
  const script = s.script([
    call(['ask', { question: 'Which account?' }]),
    call(s.pay('/asked', { account: 7 })),
    say('Done.'),
  ]);
  const run = await s.server.run({ steps: [script.step({ tools: ['ask', 'http.post'] })] });
  const question = await s.server.gate(run);
  expect(question).toMatchObject({ source: 'question', args: { question: 'Which account?' } });
  await expect(s.approve(question)).rejects.toThrow('Give the answer');
  await s.server.kill();
  await s.server.boot();
  expect((await s.server.cli(['pending'])).stdout).toContain(`approve ${question.id} --reason`);
  await (await s.server.as('ada')).approvals.decide(question.id, { decision: 'approve', reason: 'Number 7' });

  const gate = await s.server.gate(run);
  await s.server.kill();
  await s.server.boot();
  await s.approve(gate);
  expect((await s.server.ended(run)).status).toBe('succeeded');
  expect(script.told()[0]).toBe('{"answer":"Number 7","answered_by":"ada"}');
  expect([script.requests.length, s.sent('/asked')]).toEqual([3, [{ account: 7 }]]);
});
