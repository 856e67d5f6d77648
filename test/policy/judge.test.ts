import * as fc from 'fast-check';
import { judge } from '../../core/policy/judge.ts';
import type { Verdict } from '../../core/policy/judge.ts';

const some = (fields: object) => fc.record(fields, { requiredKeys: [] });
const merged = (...parts: fc.Arbitrary<any>[]) => fc.tuple(...parts).map((all) => Object.assign({}, ...all));
const rarely = <T>(value: fc.Arbitrary<T>) => fc.oneof({ arbitrary: fc.constant(undefined), weight: 4 }, value);
const RISKS = ['low', 'normal', 'high'];
const risk = fc.constantFrom(...RISKS);
const when = fc.constantFrom('true', 'false', 'args.flag', '!args.flag');
const names = fc.subarray(['a', 'b', 'c'], { minLength: 1 });
const quorum = fc.integer({ min: 1, max: 3 });

const policy = fc.record({
  tools: fc.array(
    merged(
      fc.record({ match: fc.constantFrom('*', 'x.act', 'y.*') }),
      some({
        when,
        risk,
        effect: fc.constantFrom('read', 'write'),
        idempotent: fc.boolean(),
        deny: rarely(fc.constant(true)),
        approval: rarely(some({ quorum, approvers: names, exclude_requester: fc.boolean() })),
      }),
    ),
    { maxLength: 3 },
  ),
  approval_policy: fc.record({
    auto_approve: fc.array(merged(fc.record({ risk: fc.constantFrom('low', 'normal') }), some({ when })), {
      maxLength: 2,
    }),
  }),
});
const call = fc.record({
  tool: fc.record({
    name: fc.constant('x.act'),
    declared: fc.constantFrom(undefined, { effect: 'read' }, { effect: 'write' }, { effect: 'write', risk: 'high' }),
  }),
  args: fc.record({ flag: fc.boolean() }),
  skip_approval: rarely(fc.constant(true)),
});
const demand = (risks: fc.Arbitrary<string>) =>
  some({ risk: risks, quorum: rarely(quorum), approver_lists: rarely(fc.tuple(names)) });

const forAll = (inputs: object, check: (values: any) => void) =>
  fc.assert(fc.property(fc.record(inputs), check), { seed: 20_270_102, numRuns: 3000 });

function expectAsStrict(strict: Verdict, loose: Verdict) {
  const gates = ['pass', 'release', 'ask', 'deny'];
  expect(gates.indexOf(strict.gate)).toBeGreaterThanOrEqual(gates.indexOf(loose.gate));
  expect(RISKS.indexOf(strict.terms.risk)).toBeGreaterThanOrEqual(RISKS.indexOf(loose.terms.risk));
  expect(strict.terms.quorum).toBeGreaterThanOrEqual(loose.terms.quorum);
  expect(strict.terms.approver_lists).toEqual(expect.arrayContaining(loose.terms.approver_lists));
  expect(strict.terms.exclude_requester >= loose.terms.exclude_requester).toBe(true);
  expect(strict.idempotent <= loose.idempotent).toBe(true);
  expect(strict.effect === 'write' || loose.effect === 'read').toBe(true);
}

it('never loosens for what a step asks', async () => {
  await forAll({ policy, call, demand: demand(fc.constantFrom('normal', 'high')) }, ({ policy, call, demand }) =>
    expectAsStrict(judge(policy, { ...call, demand }), judge(policy, call)),
  );
});

it('does not let a step lower a risk that the policy states', async () => {
  await forAll({ policy, call, risk }, ({ policy, call, risk }) => {
    const stated = { ...policy, tools: [{ match: '*', risk }, ...policy.tools] };
    expect(judge(stated, { ...call, demand: { risk: 'low' } }).terms.risk).toBe(risk);
  });
});

it('releases nothing that has a high risk, a quorum or named approvers', async () => {
  await forAll({ policy, call, demand: demand(risk) }, ({ policy, call, demand }) => {
    const { gate, effect, terms } = judge(policy, { ...call, demand });
    expect([gate, effect]).not.toEqual(['pass', 'write']);
    if (gate !== 'release') return;
    expect(terms).toMatchObject({ quorum: 1, approver_lists: [], exclude_requester: false });
    expect(terms.risk).not.toBe('high');
  });
});

it('is at least as strict in doubt as for either answer', async () => {
  await forAll({ policy, call }, ({ policy, call }) =>
    expectAsStrict(judge(policy, { ...call, args: {} }), judge(policy, call)),
  );
});

it('keeps a rule that names only a step away from the calls of conversations', () => {
  const rules = { tools: [], approval_policy: { auto_approve: [{ risk: 'normal' as const, step: 'work' }] } };
  const gateIn = (automation: string) =>
    judge(rules, { tool: { name: 'x.act' }, args: {}, automation, step_id: 'work' }).gate;
  expect([gateIn('report'), gateIn('tollgate.conversation')]).toEqual(['release', 'ask']);
});
