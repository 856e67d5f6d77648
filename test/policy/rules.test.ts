import { stage } from '../support/stage.ts';

const on = stage(() => ({
  members: { ops: { role: 'operator' } },
  tools: [
    { match: 'http.delete', deny: true },
    { match: 'http.post', when: 'args.json.amount < 50', risk: 'low' },
    { match: 'http.post', risk: 'high' },
  ],
  approval_policy: {
    auto_approve: [
      { risk: 'low', tool: 'http.post', reason: 'small refunds' },
      { risk: 'normal', automation: 'trusted' },
    ],
  },
}));
const { get, post, finish, sent } = on;
const put = (more = {}) => post('a', '/put', {}, { tool: 'http.put', ...more });

it('releases what a rule covers, and names the rule on the receipt', async () => {
  const run = await finish({ steps: [post('a', '/small', { amount: 5 })] });
  expect(sent('/small')).toEqual([{ amount: 5 }]);
  expect(await on.receipts(run.id)).toMatchObject([
    { decision: 'policy_approve', actor: 'policy', rule: 'auto_approve[0]', rule_reason: 'small refunds' },
  ]);
  expect((await on.server.admin.events.list({ run_id: run.id, type: 'approval.requested' })).items).toEqual([]);
});

it.each([{ amount: 500 }, { amount: '5' }, {}])('asks about %j at high risk, whatever the step says', async (json) => {
  const id = await on.server.run({ steps: [post('a', '/never', json, { risk: 'low', skip_approval: true })] });
  expect((await on.server.gate(id)).risk).toBe('high');
});

it('leaves a receipt for skip_approval', async () => {
  const run = await finish({ steps: [put({ skip_approval: true })] });
  expect(run.status).toBe('succeeded');
  expect(await on.receipts(run.id)).toMatchObject([{ decision: 'policy_approve', rule: 'skip_approval' }]);
});

it.each([
  ['has skip_approval', 'a', () => ({ steps: [put({ skip_approval: true })] })],
  ['has a low risk', 'b', () => ({ steps: [get('b', '/b')], on_failure: [put({ risk: 'low' })] })],
  ['a rule names', 'trusted', () => ({ steps: [put()] })],
])('takes an admin to save an automation that %s', async (_, name, parts) => {
  const automation: any = { name, ...parts() };
  await expect((await on.server.as('ops')).automations.save(name, automation)).rejects.toThrow('Only an admin');
  expect((await on.server.admin.automations.save(name, automation)).version).toBe(1);
});

it('fails a denied call with one receipt, asking nobody', async () => {
  const run = await finish({ steps: [post('a', '/never', {}, { tool: 'http.delete', skip_approval: true })] });
  expect(run.error.message).toContain('denied by policy');
  expect(await on.receipts(run.id)).toMatchObject([{ decision: 'deny', rule: 'tools[0] (http.delete)' }]);
  expect(sent('/never')).toEqual([]);
});

it('gates a read when the step asks, or when an expression supplies its whole URL', async () => {
  const steps = [
    get('asked', '/never', { approval: { title: 'Look up ${{ 1 + 1 }}', fields: { Count: '${{ 3 }}' } } }),
    { id: 'supplied', tool: 'http.get', args: { url: '${{ input.url }}' }, needs: [] },
  ];
  const id = await on.server.run({ inputs: { url: {} }, steps }, { url: `${on.world.url}/never` });
  expect(await on.server.gates(id, 2)).toMatchObject([
    { title: 'Look up 2', fields: [{ label: 'Count', value: '3' }] },
    { reason: 'an expression supplies its whole URL' },
  ]);
});

it('does not make an approved call that has been denied since', async () => {
  const id = await on.server.run({ steps: [post('a', '/denied-since', { amount: 500 })] });
  const gate = await on.server.gate(id);
  await on.server.kill('SIGTERM');
  on.server.write('tollgate.yaml', { http: { allow: [on.world.host] }, tools: [{ match: 'http.*', deny: true }] });
  await on.server.boot();
  await on.approve(gate);
  expect((await on.server.ended(id)).error.message).toContain('denied by policy');
  expect(sent('/denied-since')).toEqual([]);
});
