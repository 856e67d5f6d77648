import { randomUUID } from 'node:crypto';
import { parse } from 'yaml';
import { Tollgate } from '../../sdk/typescript/index.ts';
import { call, mcpClient, outcome } from '../gate/agents.ts';
import { stage } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';

const on = stage(() => ({
  members: {
    coder: { role: 'agent' },
    impostor: { role: 'agent' },
    ada: { role: 'approver' },
    grace: { role: 'approver' },
    linus: { role: 'viewer' },
  },
  gate: { hold: '100ms' },
  tools: [
    { match: 'http.put', effect: 'write' },
    { match: 'shell', when: 'has(args.command) && args.command.contains("sudo")', deny: true },
    { match: 'shell', when: 'has(args.command) && args.command.contains("--force")', risk: 'high' },
    { match: 'shell', effect: 'write' },
    { match: 'deploy', approval: { quorum: 2 } },
    { match: 'pay', when: 'args.amount < 10', risk: 'low' },
    { match: 'pay', approval: { approvers: ['ada'] } },
    { match: 'search', effect: 'read' },
  ],
  approval_policy: { auto_approve: [{ risk: 'low', tool: 'pay', reason: 'petty cash' }] },
}));

const TESTS = 'args.command.startsWith("npm test")';
const ask = async (run_id: string, command: string, more = {}, member = 'coder') =>
  (await on.server.as(member)).gate.toolCall({ tool: 'shell', args: { command }, run_id, wait: 0, ...more });
const decisionOn = async (...call: Parameters<typeof ask>) => (await ask(...call)).decision;
const grantOf = async (approval_id: string, more = {}, member = 'ada') =>
  (await on.server.as(member)).grants.create({ approval_id, ...more });
const cardsOf = async (run_id: string) =>
  (await on.server.admin.events.list({ run_id, type: 'approval.requested' })).items;
const refusal = (status: number, text = '') => ({ status, message: expect.stringContaining(text) });

/** A fresh run label, with a grant for its test commands. */
async function granted(more = {}, member = 'ada') {
  const run = randomUUID();
  const grant = await grantOf((await ask(run, 'npm test')).approval_id, { when: TESTS, ...more }, member);
  return { run, grant };
}

describe('C24', () => {
  it('at the tool gate: 20 matching calls need no card; another run or pattern asks; so does any after revoking', async () => {
    const { run, grant } = await granted();
    expect(await ask(run, 'npm test')).toMatchObject({ decision: 'allow', decided_by: 'ada' });
    for (let i = 0; i < 20; i++)
      expect(await ask(run, `npm test ${i % 10}`)).toMatchObject({ decision: 'allow', decided_by: 'policy' });
    expect(await cardsOf(run)).toHaveLength(1);

    expect(await decisionOn('another', 'npm test')).toBe('pending');
    expect(await decisionOn(run, 'npm publish')).toBe('pending');
    expect(await decisionOn(run, 'npm test', {}, 'impostor')).toBe('pending');
    const revoked = await (await on.server.as('grace')).grants.revoke(grant.id);
    expect(revoked).toMatchObject({ status: 'revoked', uses: 20, revoked_by: 'grace' });
    expect(await on.server.admin.grants.revoke(grant.id)).toEqual(revoked);
    expect(await decisionOn(run, 'npm test 1')).toBe('pending');

    const receipts = await on.receipts(run);
    expect(receipts.map(({ decision, actor, rule }) => [decision, actor, rule])).toEqual([
      ['approve', 'ada', undefined],
      ['grant', 'ada', grant.id],
      ...Array(20).fill(['policy_approve', 'policy', grant.id]),
      ['revoke', 'grace', grant.id],
    ]);
    expect(JSON.stringify([receipts, await on.server.admin.events.list({ run_id: run })])).not.toContain('npm test');
  });

  it('at the gateway: the same, and Tollgate makes each call', async () => {
    const agent = await mcpClient(on.server, 'coder', { query: '?run_id=proxied' });
    const put = (path: string, n: number) => call(agent, 'http.put', { url: on.world.url + path, json: { n } });
    const first = await put('/put', 0);
    const grant = await grantOf(first.structuredContent.approval_id, { when: 'args.url.endsWith("/put")' });
    await outcome(agent, first);
    await Promise.all(Array.from({ length: 20 }, async (_, i) => outcome(agent, await put('/put', i + 1))));
    expect([new Set(on.sent('/put').map(({ n }) => n)).size, on.sent('/put').length]).toEqual([21, 21]);
    expect(await cardsOf('proxied')).toHaveLength(1);

    await put('/elsewhere', 1);
    await on.server.admin.grants.revoke(grant.id);
    await put('/put', 21);
    expect([(await cardsOf('proxied')).length, on.sent('/put').length]).toEqual([3, 21]);
    await agent.close();
  });

  it('in a run: the same', async () => {
    const automation = {
      name: 'mailing',
      steps: [
        on.post('first', '/mail', { to: 0 }),
        on.post('rest', '/mail', { to: '${{ item }}' }, { for_each: Array.from({ length: 20 }, (_, i) => i + 1) }),
        on.post('other', '/other'),
        on.post('last', '/mail', { to: 21 }),
      ],
    };
    const id = await on.server.run(automation);
    const grant = await grantOf((await on.server.gate(id)).id, { when: 'args.url.endsWith("/mail")' });
    const other = await on.server.gate(id);
    expect([other.step_id, on.sent('/mail').length, (await cardsOf(id)).length]).toEqual(['other', 21, 2]);
    expect((await on.server.gate(await on.server.run(automation))).step_id).toBe('first');

    await on.server.admin.grants.revoke(grant.id);
    await on.approve(other);
    expect((await on.server.gate(id)).step_id).toBe('last');
    expect(on.sent('/mail')).toHaveLength(21);
  });
});

it('gives out exactly its uses when calls race for them', async () => {
  const { run, grant } = await granted({ max_uses: 5 });
  const decisions = await Promise.all(Array.from({ length: 30 }, (_, i) => decisionOn(run, `npm test ${i}`)));
  expect(decisions.filter((decision) => decision === 'allow')).toHaveLength(5);
  expect(await on.server.admin.grants.get(grant.id)).toMatchObject({ status: 'used_up', uses: 5 });
  const listed = async (all: boolean) => (await on.server.admin.grants.list({ all })).items.map(({ id }) => id);
  expect([(await listed(false)).includes(grant.id), (await listed(true))[0]]).toEqual([false, grant.id]);
});

it('spends no second use on a repeat of one request', async () => {
  const { run, grant } = await granted();
  const coder = await on.server.as('coder');
  const call = { tool: 'shell', args: { command: 'npm test x' }, run_id: run };
  for (let i = 0; i < 2; i++) await coder.gate.toolCall(call, { idempotency_key: run });
  expect((await on.server.admin.grants.get(grant.id)).uses).toBe(1);
});

it('yields to a denial, to high risk, to its expiry, and to a condition that cannot be evaluated', async () => {
  const { run } = await granted();
  expect(await decisionOn(run, 'npm test; sudo ls')).toBe('deny');
  expect(await decisionOn(run, 'npm test --force')).toBe('pending');
  expect(await decisionOn(run, '', { args: {} })).toBe('pending');

  const brief = await granted({ expires_after: '50ms' });
  await eventually(async () => (await on.server.admin.grants.get(brief.grant.id)).status === 'expired');
  expect(await decisionOn(brief.run, 'npm test 2')).toBe('pending');
});

it('ends with the token that made it', async () => {
  const [run, { id, token }] = [randomUUID(), await on.server.admin.tokens.create('ada')];
  const { approval_id } = await ask(run, 'ls');
  await new Tollgate({ url: on.server.url, token }).grants.create({ approval_id, when: 'true' });
  expect(await decisionOn(run, 'pwd')).toBe('allow');
  await on.server.admin.tokens.revoke(id);
  expect(await decisionOn(run, 'pwd')).toBe('pending');
});

it('never says whether an uncertain write happened', async () => {
  on.answer('/doubt', 500);
  const id = await on.server.run({ steps: [on.post('a', '/doubt')] });
  await grantOf((await on.server.gate(id)).id, { when: 'true' });
  const question = await on.server.gate(id);
  expect(question.source).toBe('uncertain_write');
  await expect(grantOf(question.id)).rejects.toMatchObject(refusal(422, 'only tool calls'));

  await on.approve(question, { choice: 'fail' });
  await on.server.ended(id);
  await on.server.admin.runs.retry(id);
  expect((await on.server.gate(id)).source).toBe('uncertain_write');
  expect(on.sent('/doubt')).toHaveLength(1);
});

it('approves nothing when the grant is refused', async () => {
  const run = randomUUID();
  const idOf = async (command: string, more = {}) => (await ask(run, command, more)).approval_id;
  const [plain, high, quorum, named] = [
    await idOf('ls'),
    await idOf('push --force'),
    await idOf('', { tool: 'deploy' }),
    await idOf('', { tool: 'pay', args: { amount: 99 } }),
  ];
  const attempts: [string, object, string, object][] = [
    [high, {}, 'ada', refusal(422, 'high risk')],
    [quorum, {}, 'ada', refusal(422, 'quorum of 2')],
    [named, {}, 'grace', refusal(403, 'Ask ada')],
    [plain, {}, 'coder', refusal(403)],
    [plain, {}, 'linus', refusal(403)],
    [plain, { when: 'args.command ==' }, 'ada', refusal(422, 'when')],
    [plain, { when: 'arg.command == "ls"' }, 'ada', refusal(422, 'args')],
    [plain, { when: 'args.comand == "ls"' }, 'ada', refusal(422, 'cannot be evaluated')],
    [plain, { when: TESTS }, 'ada', refusal(422, 'is false')],
    [plain, { expires_after: '31 days' }, 'ada', refusal(422, '30 days')],
    [plain, { max_uses: 0 }, 'ada', refusal(422, 'max_uses')],
    ['apr_missing', {}, 'ada', refusal(404)],
  ];
  for (const [id, more, member, expected] of attempts)
    await expect(grantOf(id, more, member)).rejects.toMatchObject(expected);
  expect((await on.server.gates(run, 4)).flatMap(({ votes }) => votes)).toEqual([]);

  await on.reject({ id: plain });
  await expect(grantOf(plain)).rejects.toMatchObject(refusal(409, 'rejected'));
});

it('makes one grant for one Idempotency-Key, and also of a call that was made already', async () => {
  const [run, ada] = [randomUUID(), await on.server.as('ada')];
  const { approval_id } = await ask(run, 'ls');
  const [first, second] = await Promise.all(
    [1, 2].map(() => ada.grants.create({ approval_id }, { idempotency_key: run })),
  );
  expect(second.id).toBe(first.id);
  await ada.grants.revoke(first.id);

  expect(await decisionOn(run, 'ls')).toBe('allow');
  expect((await ada.approvals.get(approval_id)).args).toBeNull();
  await grantOf(approval_id);
  expect([await decisionOn(run, 'ls'), await decisionOn(run, 'ls /')]).toEqual(['allow', 'pending']);
});

it('refuses a grant past the limit for one tool', async () => {
  const { approval_id } = await ask('crowded', '', { tool: 'pay', args: { amount: 70 } });
  await grantOf(approval_id);
  await Promise.all(Array.from({ length: 199 }, () => grantOf(approval_id)));
  await expect(grantOf(approval_id)).rejects.toMatchObject(refusal(409, '200 active grants'));
});

describe('policy explain', () => {
  const explain = (question: object) => on.server.admin.policy.explain(question as any);

  it.each([
    ['search', {}, 'pass', 'allow'],
    ['pay', { amount: 5 }, 'release', 'allow'],
    ['pay', { amount: 50 }, 'ask', 'pending'],
    ['pay', {}, 'ask', 'pending'],
    ['shell', { command: 'sudo ls' }, 'deny', 'deny'],
    ['unheard_of', {}, 'deny', 'deny'],
    ['http.get', { url: 'https://example.com/' }, 'ask', 'pending'],
  ])('agrees with the tool gate on %s %j', async (tool, args, gate, decision) => {
    expect(await explain({ tool, args, member: 'coder' })).toMatchObject({ source: 'tool_gate', gate });
    expect(await decisionOn('explained', '', { tool, args })).toBe(decision);
  });

  it('names the grant that would apply, says why others would not, and spends nothing', async () => {
    const [one, two] = [await granted(), await granted()];
    const answer = await explain({ tool: 'shell', args: { command: 'npm test' }, member: 'coder', run_id: two.run });
    expect(answer).toMatchObject({ gate: 'grant', rule: two.grant.id });
    expect(answer.grants).toContainEqual({
      id: one.grant.id,
      created_by: 'ada',
      why_not: expect.stringContaining(one.run),
    });
    expect(answer.rules.map(({ holds }) => holds)).toEqual([false, false, true]);
    expect((await on.server.admin.grants.get(two.grant.id)).uses).toBe(0);
  });

  it('counts what a saved step asks for, and what its tool would refuse', async () => {
    const step = on.post('a', '/a', {}, { approval: { quorum: 2, approvers: ['ada', 'grace'] } });
    const run_id = await on.server.run({ steps: [step] });
    const question = { tool: 'http.post', args: step.args, run_id, step: 'a' };
    expect(await explain(question)).toMatchObject({
      source: 'step',
      quorum: 2,
      approvers: ['ada', 'grace'],
      obstacle: null,
    });
    expect((await explain({ ...question, args: { url: on.server.url } })).obstacle).toContain('http.allow');
    await expect(explain({ ...question, step: 'b' })).rejects.toMatchObject({ status: 422 });
    await expect(explain({ tool: 'http.pots', source: 'step' })).rejects.toMatchObject(refusal(422, 'http.post'));
    await expect((await on.server.as('coder')).policy.explain({ tool: 'shell' })).rejects.toMatchObject({
      status: 403,
    });
  });
});

it('is all there in the CLI, where explain also works without a server', async () => {
  const cli = async (...words: string[]) => (await on.server.cli(words)).stdout;
  const { approval_id } = await ask('by-hand', 'npm test');
  const made = await cli('grant', 'create', approval_id, '--when', TESTS, '--uses', '3', '--for', '10m');
  expect(made).toContain('3 more calls in 10 minutes');
  const [id] = /grt_\w+/.exec(made);
  const question = [
    'policy',
    'explain',
    'shell',
    '--member',
    'coder',
    '--run',
    'by-hand',
    '--args',
    '{"command":"npm test"}',
  ];
  const [listed, online, offline] = await Promise.all([
    cli('grant', 'list'),
    cli(...question),
    cli(...question, '--config', 'tollgate.yaml'),
  ]);
  expect(listed).toMatch(new RegExp(`${id} +shell +coder in its own run "by-hand" +admin +0 of 3`));
  expect(online).toContain('shell, by coder at the tool gate, is approved by a grant.');
  expect(offline).toMatch(/gate, asks\.[^]*No server was asked/);
  expect(await cli('grant', 'revoke', id)).toContain('is revoked');
});

it('keeps its count through kill -9, and lapses when its author loses the role', async () => {
  const [kept, lost] = [await granted({ max_uses: 2 }), await granted({}, 'grace')];
  expect(await decisionOn(kept.run, 'npm test 1')).toBe('allow');
  await on.server.kill();
  const config = parse(on.server.read('tollgate.yaml'));
  config.members.grace.role = 'viewer';
  on.server.write('tollgate.yaml', config);
  await on.server.boot();
  expect([await decisionOn(kept.run, 'npm test 2'), await decisionOn(kept.run, 'npm test 3')]).toEqual([
    'allow',
    'pending',
  ]);
  expect(await decisionOn(lost.run, 'npm test 1')).toBe('pending');
});
