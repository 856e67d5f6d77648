import * as fc from 'fast-check';
import { newApproval } from '../../core/approvals/lifecycle.ts';
import { countVote } from '../../core/approvals/votes.ts';
import { strictest } from '../../core/policy/terms.ts';

const ROLES = { a: 'admin', b: 'operator', c: 'approver', d: 'approver', viewer: 'viewer', agent: 'agent' };
const DECIDERS = ['a', 'b', 'c', 'd'];
const directory: any = {
  members: Object.fromEntries(Object.entries(ROLES).map(([name, role]) => [name, { role }])),
  groups: { team: ['b', 'c', 'agent'] },
};
const open = (demand: object) =>
  newApproval({ id: 'apr', requested_by: 'a', terms: strictest([demand]) } as any, {}, 0);

const demand = fc.record({
  quorum: fc.integer({ min: 1, max: 3 }),
  exclude_requester: fc.boolean(),
  approver_lists: fc.array(fc.subarray(['a', 'b', 'd', 'viewer', 'group:team'], { minLength: 3 }), { maxLength: 2 }),
});
const ballots = fc.array(
  fc.record({
    member: fc.constantFrom(...Object.keys(ROLES), 'stranger', 'constructor'),
    decision: fc.constantFrom('approve', 'approve', 'approve', 'approve', 'approve', 'approve', 'reject', 'rework'),
    choice: fc.constantFrom('run_again', 'run_again', 'mark_done'),
  }),
  { maxLength: 25, size: 'max' },
);

/** Casts each ballot in turn, and shows `check` every one with what it did. */
async function forEachVote(check: (turn: any) => void) {
  const property = fc.property(demand, ballots, (terms, votes) => {
    const lists = terms.approver_lists.map((list) => list.flatMap((name) => directory.groups[name.slice(6)] ?? name));
    const entitled = DECIDERS.filter(
      (name) => lists.every((list) => list.includes(name)) && !(terms.exclude_requester && name === 'a'),
    );
    const latest = new Map<string, string>();
    let after = open(terms);
    for (const vote of votes) {
      const before = after;
      let refusal: string;
      try {
        after = countVote(directory, before, vote as any);
        latest.set(vote.member, vote.choice);
      } catch (error) {
        refusal = error.type ?? error;
      }
      check({ terms, entitled, latest, vote, before, after, refusal });
    }
  });
  await fc.assert(property, { seed: 20_270_102, numRuns: 500 });
}

it('takes a vote only from an entitled member, and only while pending', async () => {
  await forEachVote(({ entitled, vote, before, refusal }) => {
    const late = before.status === 'pending' ? undefined : 'already_settled';
    expect(refusal).toBe(entitled.includes(vote.member) ? late : 'forbidden');
  });
});

it('holds one vote for each member, which is their latest', async () => {
  await forEachVote(({ latest, after }) => {
    expect(after.votes.map(({ member, choice }) => [member, choice]).sort()).toEqual([...latest].sort());
  });
});

it('approves exactly when a quorum gives the same answer, and settles on any one other vote', async () => {
  const seen = new Set();
  await forEachVote(({ terms, latest, vote, after, refusal }) => {
    if (refusal) return;
    const agreed = [...latest.values()].filter((choice) => choice === vote.choice).length >= terms.quorum;
    const status = { approve: agreed ? 'approved' : 'pending', reject: 'rejected', rework: 'reworked' }[vote.decision];
    expect([after.status, after.winning_decision?.actor]).toEqual([
      status,
      status === 'pending' ? undefined : vote.member,
    ]);
    if (terms.quorum === 3) seen.add(status);
  });
  expect(seen.size).toBe(4);
});

it('stops counting the vote of a member who has left the group', () => {
  const approve = (member: string): any => ({ member, decision: 'approve' });
  const half = countVote(directory, open({ quorum: 2, approver_lists: [['group:team']] }), approve('b'));
  const later = { ...directory, groups: { team: ['c', 'd'] } };
  expect(countVote(directory, half, approve('c')).status).toBe('approved');
  expect(countVote(later, half, approve('c')).status).toBe('pending');
});
