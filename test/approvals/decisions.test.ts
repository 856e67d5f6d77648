import { everyItem } from '../../sdk/typescript/index.ts';
import { stage } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';

const approver = { role: 'approver' };
const on = stage(() => ({
  members: { ada: approver, grace: approver, linus: approver, reader: { role: 'viewer' }, bot: { role: 'agent' } },
  groups: { finance: ['ada', 'grace'] },
}));
const { post, approve, reject, sent } = on;

/** Each way to decide. It gives whether the decision was taken, and what the member was told. */
const SURFACES = {
  async http(member: string, id: string, decision: string) {
    const options = { body: { decision }, token: await on.server.tokenOf(member) };
    const { status, text } = await on.server.request('POST', `/approvals/${id}/decision`, options);
    return { taken: status === 200, told: text };
  },
  async sdk(member: string, id: string, decision: any) {
    return (await on.server.as(member)).approvals.decide(id, { decision }).then(
      () => ({ taken: true, told: '' }),
      (error) => ({ taken: false, told: error.message }),
    );
  },
  async cli(member: string, id: string, decision: string) {
    const { code, stderr } = await on.server.cli([decision, id], {
      TOLLGATE_API_TOKEN: await on.server.tokenOf(member),
    });
    return { taken: code === 0, told: stderr };
  },
};

async function open(path: string, approval?: object, input?: Record<string, unknown>) {
  const inputs = input && Object.fromEntries(Object.keys(input).map((name) => [name, {}]));
  const id = await on.server.run({ inputs, steps: [post('pay', path, {}, { approval })] }, input);
  return { id, gate: () => on.server.gate(id) };
}

it('lets one of twenty racing decisions win, and tells each loser who won', async () => {
  const members = ['ada', 'grace', 'linus'];
  for (const member of members) await on.server.tokenOf(member);
  const run = await open('/raced');
  const { id } = await run.gate();
  const answers = await Promise.all(
    Array.from({ length: 20 }, (_, i) =>
      SURFACES[i < 2 ? 'cli' : i < 11 ? 'http' : 'sdk'](members[i % 3], id, i % 2 ? 'reject' : 'approve'),
    ),
  );
  const { status, winning_decision } = await on.server.admin.approvals.get(id);
  expect(answers.filter(({ taken }) => !taken).map(({ told }) => told)).toEqual(
    Array(19).fill(expect.stringContaining(`${status} by ${winning_decision.actor}`)),
  );
  await expect(approve({ id })).rejects.toMatchObject({
    status: 409,
    problem: { current_status: status, winning_decision },
  });
  await on.server.ended(run.id);
  expect(sent('/raced')).toHaveLength(status === 'approved' ? 1 : 0);
  expect(await on.receipts(run.id)).toHaveLength(1);
});

it('says everywhere that a lapsed approval expired, and names nobody', async () => {
  const { id } = await open('/lapsed', { expires_after: '300ms' });
  const run = await on.server.ended(id);
  expect(run).toMatchObject({ status: 'expired', error: { message: 'The approval expired' } });
  const { approval_id } = run.steps[0];
  expect(await on.server.admin.approvals.get(approval_id)).toMatchObject({
    status: 'expired',
    winning_decision: { actor: null },
  });
  expect(await on.receipts(id)).toMatchObject([{ status: 'expired', actor: null, votes: [] }]);
  for (const decide of Object.values(SURFACES))
    expect(await decide('ada', approval_id, 'approve')).toEqual({
      taken: false,
      told: expect.stringContaining('is already expired.'),
    });
  expect(sent('/lapsed')).toEqual([]);
});

it('counts one member once towards a quorum, on however many surfaces', async () => {
  const run = await open('/quorum', { quorum: 2 });
  const { id } = await run.gate();
  for (const decide of Object.values(SURFACES)) expect((await decide('ada', id, 'approve')).taken).toBe(true);
  expect(await on.server.admin.approvals.get(id)).toMatchObject({ status: 'pending', votes: [{ member: 'ada' }] });
  await SURFACES.sdk('grace', id, 'approve');
  await on.server.ended(run.id);
  expect(sent('/quorum')).toHaveLength(1);
  expect(await on.receipts(run.id)).toMatchObject([{ quorum: 2, votes: [{ member: 'ada' }, { member: 'grace' }] }]);
});

it('does not count a vote whose token has been revoked since', async () => {
  const { id } = await (await open('/stolen', { quorum: 2 })).gate();
  const stolen = await on.server.admin.tokens.create('ada');
  await on.server.request('POST', `/approvals/${id}/decision`, { token: stolen.token, body: { decision: 'approve' } });
  expect((await on.server.admin.approvals.get(id)).votes).toHaveLength(1);
  await on.server.admin.tokens.revoke(stolen.id);
  await SURFACES.sdk('grace', id, 'approve');
  expect(await on.server.admin.approvals.get(id)).toMatchObject({ status: 'pending', votes: [{ member: 'grace' }] });
  await SURFACES.sdk('ada', id, 'approve');
  expect((await on.server.admin.approvals.get(id)).status).toBe('approved');
});

it('refuses an excluded requester on every surface, although an admin', async () => {
  const { id } = await (await open('/excluded', { exclude_requester: true })).gate();
  for (const decide of Object.values(SURFACES))
    expect(await decide('admin', id, 'approve')).toEqual({
      taken: false,
      told: expect.stringContaining('admin asked for this'),
    });
  expect(await on.server.admin.approvals.get(id)).toMatchObject({ status: 'pending', votes: [] });
});

it('takes votes only from the named group', async () => {
  const { id, approvers } = await (await open('/named', { approvers: ['group:finance'] })).gate();
  expect(approvers).toEqual(['ada', 'grace']);
  for (const member of ['admin', 'linus', 'reader', 'bot'])
    await expect((await on.server.as(member)).approvals.decide(id, { decision: 'reject' })).rejects.toMatchObject({
      status: 403,
    });
  expect((await SURFACES.sdk('grace', id, 'approve')).taken).toBe(true);
});

it('takes approvers from an expression, and fails the step if that leaves nobody', async () => {
  const naming = (owners: unknown) => open('/never', { approvers: '${{ input.owners }}' }, { owners });
  expect((await (await naming(['linus'])).gate()).approvers).toEqual(['linus']);
  for (const owners of [[], 'reader', 'stranger', null])
    expect((await on.server.ended((await naming(owners)).id)).status).toBe('failed');
});

it('tells more people on escalation, and gives them no vote', async () => {
  const run = await open('/escalated', { approvers: ['ada'], escalate_after: '200ms', escalate_to: ['linus'] });
  const { id } = await run.gate();
  const events = () => on.server.admin.events.list({ run_id: run.id, type: 'approval.escalated' });
  expect(await eventually(async () => (await events()).items[0])).toMatchObject({ data: { to: ['linus'] } });
  const linus = await on.server.as('linus');
  expect((await linus.approvals.pending({ mine: true, run_id: run.id })).items).toMatchObject([{ id }]);
  expect((await SURFACES.sdk('linus', id, 'approve')).taken).toBe(false);
  expect((await SURFACES.sdk('ada', id, 'approve')).taken).toBe(true);
  expect((await events()).items).toHaveLength(1);
});

it('decides exactly the approvals named, with a result for each', async () => {
  const each = { for_each: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9], on_reject: 'continue' };
  const id = await on.server.run({ steps: [post('pay', '/many', '${{ item }}', each)] });
  const gates = await on.server.gates(id, 10);
  await reject(gates[4]);
  const [{ items }, eleventh] = await Promise.all([
    on.server.admin.approvals.decideMany({ ids: gates.map((gate) => gate.id), decision: 'approve' }),
    open('/many'),
  ]);
  expect(items.map(({ status }) => status)).toEqual([200, 200, 200, 200, 409, 200, 200, 200, 200, 200]);
  await on.server.ended(id);
  expect(sent('/many').sort()).toEqual([0, 1, 2, 3, 5, 6, 7, 8, 9]);

  const last = await eleventh.gate();
  const { code, stdout } = await on.server.cli(['reject', gates[0].id, last.id]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/refused: .*already approved by admin.*\n.*rejected by admin/);
});

it('pages and filters what is pending', async () => {
  const each = { for_each: ['ada', 'grace', 'ada', 'grace', 'ada'], approval: { approvers: ['${{ item }}'] } };
  const run_id = await on.server.run({ steps: [post('pay', '/never', {}, each)] });
  await on.server.gates(run_id, 5);
  const listed = async (member: string, query = {}) => {
    const { approvals } = await on.server.as(member);
    const items = [];
    for await (const { item } of everyItem((cursor) => approvals.pending({ run_id, limit: 2, cursor, ...query })))
      items.push(item);
    return items;
  };
  expect(await listed('reader')).toEqual([4, 3, 2, 1, 0]);
  expect(await listed('ada', { mine: true })).toEqual([4, 2, 0]);
  expect(await listed('ada', { source: 'uncertain_write' })).toEqual([]);
  expect(await listed('ada', { org_id: 'another' })).toEqual([]);
  expect(await listed('bot')).toEqual([]);
});
