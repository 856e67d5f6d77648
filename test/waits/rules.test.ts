import * as fc from 'fast-check';
import { settled } from '../../core/approvals/lifecycle.ts';
import { parseConfig } from '../../core/config/parse.ts';
import { describeProblem } from '../../core/errors.ts';
import { transitionsOf } from '../../core/orchestrations/vocabulary.ts';
import { agedWait, keeperOfWait, outcomeOf } from '../../core/waits/lifecycle.ts';
import { newWait } from '../../core/waits/render.ts';
import { waitProblems } from '../../core/waits/validate.ts';

const { config } = parseConfig(
  JSON.stringify({
    members: { ada: { role: 'approver' } },
    webhooks: {
      keyed: { scheme: 'bearer', secret: 's', key: '${{ body.id }}' },
      plain: { scheme: 'bearer', secret: 's' },
    },
  }),
  {},
);
const node = (spec: any, scope = {}) =>
  newWait(
    spec,
    { id: 'wait_1', goal_id: 'goal_1', step_id: 'review', requested_by: 'admin' },
    { config, scope, now: 0 },
  );

it.each([
  [{}, /Say what to wait for/],
  [{ timer: '1d', until: '2030-01-01' }, /until: A wait has only one of/],
  [{ timer: '2 dyas' }, /timer: Expected a duration/],
  [{ until: '2030-01-01T09:00:00' }, /until: Expected a time with its offset/],
  [{ timer: '1d', key: 'a' }, /`key` goes with `webhook`/],
  [{ condition: 'a', on_timeout: 'resume' }, /`on_timeout` goes with `timeout`/],
  [{ condition: 'a', timeout: '1d', on_timeout: 'escalate' }, /Nobody would be told/],
  [{ condition: 'a', timeout: '1d', on_timeout: 'escalate', escalate_to: ['adda'] }, /Did you mean "ada"/],
  [{ condition: 'a', timeout: '1ms', on_timeout: 'remind' }, /Once a second at most/],
  [{ condition: 'a', schema: { typ: 'object' } }, /not a valid JSON Schema/],
  [{ webhook: 'keyd', key: 'a' }, /Did you mean "keyed"/],
  [{ webhook: 'plain', key: 'a' }, /Give webhooks.plain a `key`/],
  [{ webhook: 'keyed' }, /Add `key`/],
  [{ webhook: 'keyed', key: 'a', if: 'input.a' }, /Unknown variable "input"/],
  [{ approval: { decisions: ['a', 'a'] } }, /listed twice/],
  [{ approval: { decisions: ['timed_out'] } }, /when nobody decides/],
  [{ approval: { expires_after: '1d' }, timeout: '2d' }, /already settles this/],
  [{ approval: { quorum: 3 } }, /needs 3 approvers/],
])('finds the one mistake in %j', (wait, words) => {
  expect(waitProblems(wait as any, config).map(describeProblem)).toEqual([expect.stringMatching(words)]);
});

it.each([null, true, {}, '', 'a\u0000b', 'x'.repeat(201)])('refuses %j as a key', (key) => {
  expect(() => node({ condition: '${{ key }}' }, { key })).toThrow(/`condition`/);
});

it.each([
  [undefined, { decision: 'approve' }, { status: 'succeeded', transition: 'woken' }],
  [undefined, { decision: 'reject' }, { status: 'rejected', transition: undefined }],
  [['ship', 'hold'], { decision: 'approve', choice: 'hold' }, { status: 'succeeded', transition: 'hold' }],
  [['approve', 'reject'], { decision: 'approve' }, { status: 'succeeded', transition: 'approve' }],
  [['ship', 'reject'], { decision: 'reject' }, { status: 'rejected', transition: 'reject' }],
  [['ship'], { decision: 'expire' }, { status: 'succeeded', transition: 'timed_out' }],
])('turns a node’s decisions %j and the answer %j into %j', (decisions, answer: any, outcome) => {
  const spec: any = { approval: { decisions }, timeout: '1d', on_timeout: 'resume' };
  const { wait, approval } = node(spec);
  expect(keeperOfWait(wait)).toEqual({ workflow: 'goal', id: 'goal_1' });
  expect(outcomeOf(agedWait(wait, settled(approval.state, { actor: 'ada', ...answer }), 1))).toMatchObject(outcome);
  expect([...transitionsOf(spec), undefined]).toContain(outcome.transition);
});

it('ends a timer by whichever of its delay and its timeout is first, however late it is looked at', async () => {
  const seconds = fc.integer({ min: 1, max: 50 });
  await fc.assert(
    fc.property(seconds, seconds, fc.array(seconds), (delay, timeout, looks) => {
      let { wait } = node({ timer: `${delay}s`, timeout: `${timeout}s` });
      for (const at of [...looks.sort((a, b) => a - b), 60]) {
        wait = agedWait(wait, undefined, at * 1000);
        expect(wait.status === 'waiting').toBe(at < Math.min(delay, timeout));
      }
      expect(wait.status).toBe(delay <= timeout ? 'woken' : 'timed_out');
    }),
    { seed: 25 },
  );
});
