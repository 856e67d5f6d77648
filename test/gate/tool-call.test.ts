import { randomUUID } from 'node:crypto';
import { hashOf } from '../../core/json.ts';
import { CallDenied } from '../../sdk/typescript/index.ts';
import { stage } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';
import { cards, erased, MEMBERS } from './agents.ts';

const on = stage(() => ({
  members: { ...MEMBERS, busy: { role: 'agent' } },
  gate: { max_pending: 8 },
  mcp: { broken: { command: process.execPath, args: ['-e', ''] } },
  tools: [
    { match: 'search', effect: 'read' },
    { match: 'broken.*', effect: 'read' },
    { match: 'refund', when: 'args.amount < 50', effect: 'write', risk: 'low' },
    { match: 'deploy', effect: 'write' },
    { match: 'hurry', effect: 'write', approval: { expires_after: '200ms' } },
    { match: 'merge', effect: 'write', approval: { quorum: 2 } },
    { match: 'drop', deny: true },
  ],
  approval_policy: { auto_approve: [{ risk: 'low', tool: 'refund', reason: 'small refunds' }] },
}));
let run_id: string;
beforeEach(() => void (run_id = randomUUID()));

const ask = async (tool: string, args = {}, { member = 'coder', wait = 0, ...options }: any = {}) =>
  (await on.server.as(member)).gate.toolCall({ tool, args, run_id, agent: 'bot', wait }, options);
const approve = ({ approval_id }: any) => on.approve({ id: approval_id });

it.each([
  ['search', { q: 'secret' }, 'allow', 'read'],
  ['SEARCH', {}, 'allow', 'read'],
  ['refund', { amount: 5 }, 'allow', 'auto_approve[0]'],
  ['refund', { amount: 500 }, 'deny', 'unlisted'],
  ['refund', { amount: 'five' }, 'deny', 'unlisted'],
  ['get_anything', {}, 'deny', 'unlisted'],
  ['drop', {}, 'deny', 'tools[6] (drop)'],
  ['broken.look', {}, 'deny', 'unavailable'],
])('decides %s %j by policy, with a receipt and no arguments', async (tool, args, decision, rule) => {
  const args_hash = hashOf(args);
  expect(await ask(tool, args)).toEqual({ decision, reason: expect.any(String), args_hash, decided_by: 'policy' });
  const receipts = await on.receipts(run_id);
  expect(receipts).toMatchObject([{ source: 'tool_gate', requested_by: 'coder', agent: 'bot', tool, args_hash, rule }]);
  expect(receipts[0].status).toBe(decision === 'allow' ? 'approved' : 'denied');
  expect(JSON.stringify([receipts, await on.server.admin.events.list({ run_id })])).not.toMatch(/secret|amount/);
});

it('gives each of many calls at once its own receipt, in one chain', async () => {
  const answers = await Promise.all(Array.from({ length: 40 }, (_, n) => ask(n % 2 ? 'search' : 'drop', { n })));
  const receipts = await on.receipts(run_id);
  const decisions = (list: any[], yes: string) => list.map((one) => [one.args_hash, one.decision === yes]).sort();
  expect(decisions(receipts, 'policy_approve')).toEqual(decisions(answers, 'allow'));
  expect(receipts.slice(1).map(({ previous }) => previous)).toEqual(receipts.slice(0, -1).map(({ hash }) => hash));
});

it('asks about a read whose whole URL is the caller’s', async () => {
  const answer = await ask('http.get', { url: on.world.url });
  expect(answer.decision).toBe('pending');
  await on.reject({ id: answer.approval_id });
});

it('joins a member’s retries to one approval, which allows one of them and then forgets the arguments', async () => {
  const first = await ask('deploy', { a: 1, b: 2 });
  expect(await ask('deploy', { b: 2, a: 1 })).toEqual(first);
  expect(await cards(on.server, run_id)).toMatchObject([{ id: first.approval_id, args: { a: 1, b: 2 }, agent: 'bot' }]);

  await approve(first);
  const [different, strangers] = [
    await ask('deploy', { a: 1, b: 3 }),
    await ask('deploy', { a: 1, b: 2 }, { member: 'other' }),
  ];
  expect([different.decision, strangers.decision]).toEqual(['pending', 'pending']);
  const race = await Promise.all(Array.from({ length: 20 }, () => ask('deploy', { a: 1, b: 2 })));
  expect(race.filter(({ decision }) => decision === 'allow')).toMatchObject([
    { approval_id: first.approval_id, decided_by: 'admin' },
  ]);
  expect(await on.server.admin.approvals.get(first.approval_id)).toMatchObject({
    args: null,
    claimed_at: expect.any(String),
  });
  const left = await cards(on.server, run_id);
  expect(left).toHaveLength(3);
  for (const card of left) await on.reject(card);
});

it('holds a request until the quorum is met', async () => {
  const held = ask('merge', {}, { wait: 60 });
  const card = await on.server.gate(run_id);
  await expect(on.approve(card, { args: { edited: true } })).rejects.toMatchObject({ status: 422 });
  await on.approve(card);
  expect((await ask('merge')).decision).toBe('pending');
  await (await on.server.as('ada')).approvals.decide(card.id, { decision: 'approve' });
  expect(await held).toMatchObject({ decision: 'allow', decided_by: 'ada' });
});

it('replays an allow to its own Idempotency-Key alone', async () => {
  const [mine, theirs] = [{ idempotency_key: randomUUID() }, { idempotency_key: randomUUID() }];
  await ask('deploy', {}, theirs);
  await approve(await ask('deploy', {}, mine));
  const allowed = await ask('deploy', {}, { ...mine, wait: 5 });
  expect(allowed).toMatchObject({ decision: 'allow' });
  expect(allowed.replayed).toBeUndefined();
  expect(await ask('deploy', {}, mine)).toEqual({ ...allowed, replayed: true });
  expect(await ask('deploy', {}, theirs)).toMatchObject({ decision: 'deny', reason: expect.stringContaining('used') });
  await expect(ask('deploy', { more: 1 }, mine)).rejects.toMatchObject({ status: 409 });
});

it('replays policy’s answer with no second receipt', async () => {
  const key = { idempotency_key: randomUUID() };
  const first = await ask('refund', { amount: 1 }, key);
  expect(await ask('refund', { amount: 1 }, key)).toEqual({ ...first, replayed: true });
  expect(await on.receipts(run_id)).toHaveLength(1);
});

it('gives a rejection to each prompt repeat, with no new card', async () => {
  const { approval_id } = await ask('deploy');
  await on.reject({ id: approval_id }, 'not today');
  await erased(on.server, approval_id);
  for (let n = 0; n < 3; n++)
    expect(await ask('deploy')).toMatchObject({
      decision: 'deny',
      approval_id,
      reason: expect.stringContaining('not today'),
    });
  expect(await cards(on.server, run_id)).toEqual([]);
});

it('denies when nobody answers in time, and then asks anew', async () => {
  const expired = await ask('hurry', {}, { wait: 60 });
  expect(expired).toMatchObject({ decision: 'deny', reason: 'Nobody approved it in time.' });
  expect((await on.server.admin.approvals.get(expired.approval_id)).args).toBeNull();
  expect((await ask('hurry')).approval_id).not.toBe(expired.approval_id);
});

it('does not spend an approval on a caller who has left', async () => {
  const leaving = new AbortController();
  const held = ask('deploy', {}, { wait: 60, signal: leaving.signal }).catch(() => 'left');
  const card = await on.server.gate(run_id);
  leaving.abort();
  expect(await held).toBe('left');
  await ask('search');
  await on.approve(card);
  expect(await ask('deploy')).toMatchObject({ decision: 'allow', approval_id: card.id });
});

it('does not answer a held request whose token has been revoked', async () => {
  const { id, token } = await on.server.admin.tokens.create('coder');
  const held = on.server.request('POST', '/gate/tool-call', { token, body: { tool: 'deploy', run_id, wait: 60 } });
  const card = await on.server.gate(run_id);
  await on.server.admin.tokens.revoke(id);
  await on.approve(card);
  expect((await held).status).toBe(401);
  expect((await on.server.request('POST', '/gate/tool-call', { token, body: { tool: 'search' } })).status).toBe(401);
  expect((await on.server.admin.approvals.get(card.id)).claimed_at).toBeNull();
});

it('limits how many calls one member has waiting', async () => {
  const answers = await Promise.all(Array.from({ length: 10 }, (_, n) => ask('deploy', { n }, { member: 'busy' })));
  const waiting = answers.filter(({ decision }) => decision === 'pending');
  expect(waiting).toHaveLength(8);
  expect((await on.receipts(run_id)).map(({ rule }) => rule)).toEqual(['max_pending', 'max_pending']);
  expect((await ask('search', {}, { member: 'busy' })).decision).toBe('allow');
  await on.reject({ id: waiting[0].approval_id });
  await eventually(async () => (await ask('deploy', { n: 10 }, { member: 'busy' })).decision === 'pending');
});

it.each([
  [{}, 422],
  [{ tool: '' }, 422],
  [{ tool: 'drop ' }, 422],
  [{ tool: 'dr\u200bop' }, 422],
  [{ tool: 'search', args: [] }, 422],
  [{ tool: 'search', wait: 601 }, 422],
  [{ tool: 'search', run_id: 'a\0' }, 422],
  ['{"tool":"search","args":{"id":1e2000}}', 422],
  ['{', 400],
])('refuses %j', async (body, status) => {
  expect((await on.server.request('POST', '/gate/tool-call', { body })).status).toBe(status);
});

it('serves neither strangers nor those who only read or decide', async () => {
  const body = { tool: 'search' };
  expect((await on.server.request('POST', '/gate/tool-call', { body, token: null })).status).toBe(401);
  for (const member of ['vic', 'ada'])
    await expect(ask('search', {}, { member })).rejects.toMatchObject({ status: 403 });
});

it('keeps a label from passing for a run', async () => {
  run_id = 'run_abc';
  await ask('search');
  expect(await on.receipts('run_abc')).toEqual([]);
  expect(await on.receipts('outside-run_abc')).toHaveLength(1);
});

describe('the SDK’s wrapper', () => {
  const wrap = async (tool: string, work: any) => (await on.server.as('other')).gate.wrap(tool, work, { run_id });

  it('calls the function with the arguments that were approved', async () => {
    const deploy = await wrap('deploy', ({ to }, note) => `${to} ${note}`);
    const args = { to: 'staging' };
    const result = deploy(args, 'now');
    args.to = 'production';
    await on.approve(await on.server.gate(run_id));
    expect(await result).toBe('staging now');
  });

  it('never calls it after a denial, or with what JSON would hide from people', async () => {
    const calls = [];
    const [drop, search] = [
      await wrap('drop', (args) => calls.push(args)),
      await wrap('search', (args) => calls.push(args)),
    ];
    await expect(drop({})).rejects.toBeInstanceOf(CallDenied);
    for (const value of [new Map([[1, 2]]), new Date(), NaN, () => 1, 1n])
      await expect(search({ deep: [value] })).rejects.toThrow('takes JSON values');
    expect(calls).toEqual([]);
  });
});
