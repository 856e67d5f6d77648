import * as fc from 'fast-check';
import { newApproval } from '../../core/approvals/lifecycle.ts';
import { countVote } from '../../core/approvals/votes.ts';
import { whyNotCovered } from '../../core/grants/cover.ts';
import { newGrant } from '../../core/grants/make.ts';
import { NewGrant } from '../../core/grants/schema.ts';
import { strictest } from '../../core/policy/terms.ts';

const NOW = Date.parse('2027-01-01T00:00:00Z');
const credential = { id: 'tok_1', created_by: 'admin' };
const ADA = { member: 'ada', role: 'approver', credential } as const;
const directory = (role = 'approver', finance = ['ada']): any => ({
  members: { ada: { role }, grace: { role: 'approver' }, coder: { role: 'agent' } },
  groups: { finance },
});
const ARGS = { amount: 5 };

const call = ({ terms = {}, ...more }: any = {}) =>
  newApproval(
    {
      ...{ id: 'apr_1', source: 'tool_gate', title: '', reason: '', tool: 'pay', requested_by: 'coder' },
      ...{ agent: 'bot', run_id: 'one', terms: strictest([terms]), ...more },
    },
    ARGS,
    NOW,
  );
const grant = (request = {}, from = {}) =>
  newGrant(
    directory(),
    ADA,
    { state: call(from), args: ARGS },
    NewGrant.parse({ approval_id: 'apr_1', ...request }),
    NOW,
  );
const covers = (made, other = {}, args: any = ARGS, { people = directory(), now = NOW } = {}) =>
  whyNotCovered(people, made, call(other), args, now) === undefined;

it('by default covers the same arguments in the same run, 50 times, for an hour', () => {
  const made = grant();
  expect(covers(made)).toBe(true);
  expect(covers(made, {}, { amount: 6 })).toBe(false);
  expect(covers(made, { tool: 'pay_more' })).toBe(false);
  expect([49, 50].map((uses) => covers({ ...made, uses }))).toEqual([true, false]);
  expect([3_599_999, 3_600_000].map((ms) => covers(made, {}, ARGS, { now: NOW + ms }))).toEqual([true, false]);
});

it.each([
  ['run', [true, false, false, false]],
  ['agent', [false, true, false, false]],
  ['member', [true, true, true, false]],
  ['anyone', [true, true, true, true]],
])('with the scope %s, covers another label, run, automation and member: %j', (scope, expected) => {
  const others = [{ agent: 'other' }, { run_id: 'two' }, { automation: 'a' }, { requested_by: 'impostor' }];
  expect(others.map((other) => covers(grant({ scope }), other))).toEqual(expected);
});

it('holds a call that names no run to its member and label', () => {
  const made = grant({}, { run_id: null, agent: null });
  expect([covers(made, { agent: null }), covers(made)]).toEqual([true, false]);
  expect(() => grant({ scope: 'run' }, { run_id: null })).toThrow('names no run');
});

it.each([{}, { amount: 'five' }, { amount: null }, { amount: [5] }, { amount: 50 }])('does not cover %j', (args) => {
  expect(covers(grant({ when: 'args.amount < 50' }), {}, args)).toBe(false);
});

it('applies only while its author could decide', () => {
  const made = grant({ scope: 'anyone' });
  const forFinance = { terms: { approver_lists: [['group:finance']] } };
  expect(covers(made, forFinance)).toBe(true);
  expect(covers(made, forFinance, ARGS, { people: directory('approver', ['grace']) })).toBe(false);
  expect(covers(made, {}, ARGS, { people: directory('viewer') })).toBe(false);
  expect(covers(made, { requested_by: 'ada', terms: { exclude_requester: true } })).toBe(false);
});

it.each(['question', 'budget', 'uncertain_write', 'wait', 'handoff', 'external'])('never answers %s', (source) => {
  expect(covers(grant({ scope: 'anyone', when: 'true' }), { source })).toBe(false);
  expect(() => grant({}, { source })).toThrow('only tool calls');
});

it('covers exactly what one vote of its author would approve, short of high risk', async () => {
  const terms = fc.record({
    risk: fc.constantFrom('low', 'normal', 'high'),
    quorum: fc.integer({ min: 1, max: 2 }),
    approver_lists: fc.array(fc.subarray(['ada', 'grace', 'group:finance']), { maxLength: 2 }),
    exclude_requester: fc.boolean(),
  });
  const made = grant({ scope: 'anyone', when: 'true' });
  const roles = fc.constantFrom('agent', 'viewer', 'approver', 'admin');
  const property = fc.property(terms, fc.constantFrom('ada', 'coder'), roles, (terms, requested_by, role) => {
    const [people, asking] = [directory(role), { terms, requested_by }];
    const vote = { member: 'ada', decision: 'approve', reason: null, credential, at: '' } as const;
    let wouldApprove = false;
    try {
      wouldApprove = countVote(people, call(asking), vote).status === 'approved';
    } catch {
      // She has no vote.
    }
    expect(covers(made, asking, ARGS, { people })).toBe(wouldApprove && terms.risk !== 'high');
  });
  await fc.assert(property, { seed: 24, numRuns: 500 });
});
