import { stage } from '../support/stage.ts';

const on = stage(() => ({
  members: { ada: { role: 'approver' } },
  tools: [
    { match: 'http.post', when: 'has(args.json.amount) && args.json.amount > 9000', deny: true },
    {
      match: 'http.post',
      when: 'has(args.json.amount) && args.json.amount > 1000',
      risk: 'high',
      approval: { quorum: 2 },
    },
  ],
}));
const { get, post, approve, sent } = on;

async function payment(path: string, amount: number) {
  const id = await on.server.run({ steps: [post('pay', path, { amount })] });
  const gate = await on.server.gate(id);
  return { id, gate, edit: (json: object) => approve(gate, { args: { ...gate.args, json } }) };
}

describe('an edit', () => {
  it('runs in place of the original, unevaluated, and its receipts hold both hashes', async () => {
    const { id, gate, edit } = await payment('/edited', 500);
    const edited = await edit({ amount: 50, note: '${{ 1 + 1 }}' });
    expect(edited).toMatchObject({ status: 'approved', supersedes: gate.id, expires_at: gate.expires_at });
    expect((await on.server.ended(id)).steps[0]).toMatchObject({ approval_id: edited.id, args: edited.args });
    expect(sent('/edited')).toEqual([{ amount: 50, note: '${{ 1 + 1 }}' }]);
    const hashes = { from_args_hash: gate.args_hash, to_args_hash: edited.args_hash };
    expect(await on.receipts(id)).toMatchObject([
      { status: 'superseded', edit: hashes },
      { status: 'approved', edit: hashes },
    ]);
    await expect(approve(gate)).rejects.toMatchObject({ problem: { current_status: 'superseded' } });
  });

  it('is refused if it breaks the schema, names a host that is not allowed, or is denied', async () => {
    const { gate } = await payment('/never', 500);
    const unlisted = on.world.url.replace('127.0.0.1', 'localhost');
    for (const change of [{ url: 7 }, { extra: 1 }, { url: unlisted }, { json: { amount: 9001 } }]) {
      const body = { decision: 'approve', args: { ...gate.args, ...change } };
      expect((await on.server.request('POST', `/approvals/${gate.id}/decision`, { body })).status).toBe(422);
    }
    await expect(approve(gate, { args: {} })).rejects.toMatchObject({ status: 422 });
    expect(await on.server.cli(['approve', gate.id, '--set', `url=${unlisted}`])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('is not allowed'),
    });
    expect(await on.server.admin.approvals.get(gate.id)).toEqual(gate);
  });

  it.each([
    ['takes on the stricter terms of its new arguments', 500, 5000],
    ['keeps the stricter terms of the original', 5000, 5],
  ])('%s', async (_, before, after) => {
    const { id, edit } = await payment(`/terms/${after}`, before);
    const edited = await edit({ amount: after });
    expect(edited).toMatchObject({ status: 'pending', risk: 'high', quorum: 2, votes: [{ member: 'admin' }] });
    await (await on.server.as('ada')).approvals.decide(edited.id, { decision: 'approve' });
    await on.server.ended(id);
    expect(sent(`/terms/${after}`)).toEqual([{ amount: after }]);
  });

  it('discards the votes that were cast for the old arguments', async () => {
    const { id, gate, edit } = await payment('/never', 5000);
    await (await on.server.as('ada')).approvals.decide(gate.id, { decision: 'approve' });
    const edited = await edit({ amount: 6000 });
    expect(edited).toMatchObject({ status: 'pending', votes: [{ member: 'admin' }] });
    await on.reject(edited);
    expect((await on.server.ended(id)).status).toBe('rejected');
  });
});

describe('rework', () => {
  const rework = (gate: { id: string }, reason?: string) =>
    on.server.admin.approvals.decide(gate.id, { decision: 'rework', reason });

  it('reruns from the named step with the feedback, and asks again', async () => {
    on.world.on('/draft', ({ url }) => url);
    const id = await on.server.run({
      steps: [
        post('before', '/before'),
        get('draft', '/draft?hint=${{ feedback }}'),
        post('send', '/send', '${{ steps.draft.json }}', { approval: { rework: 'draft' } }),
      ],
    });
    await approve(await on.server.gate(id));
    const first = await on.server.gate(id);
    await expect(rework(first)).rejects.toMatchObject({ status: 422 });
    expect((await on.server.cli(['rework', first.id, 'be', 'brief'])).code).toBe(0);
    const second = await on.server.gate(id);
    expect(second.args.json).toBe('/draft?hint=be%20brief');
    await rework(second, 'briefer');
    await approve(await on.server.gate(id));
    await on.server.ended(id);
    expect([sent('/before'), sent('/send')]).toEqual([[{}], ['/draft?hint=briefer']]);
    expect((await on.receipts(id)).map(({ decision }) => decision)).toEqual(['approve', 'rework', 'rework', 'approve']);
  });

  it('is not offered when there is nothing to rerun', async () => {
    const { gate } = await payment('/never', 1);
    expect(gate.decisions).toEqual(['approve', 'reject']);
    await expect(rework(gate, 'again')).rejects.toMatchObject({ status: 422 });
  });

  it('cannot be set to reach back across a write', async () => {
    const steps = [get('a', '/a'), post('b', '/never'), post('c', '/never', {}, { approval: { rework: 'a' } })];
    await expect(on.server.run({ steps })).rejects.toThrow('which is a write');
  });
});
