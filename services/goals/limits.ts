import { approvalId, newApproval } from '../../core/approvals/lifecycle.ts';
import { describeStanding } from '../../core/budgets/rules.ts';
import { RAISE_CHOICES } from '../../core/budgets/schema.ts';
import type { GoalLimits } from '../../core/budgets/schema.ts';
import type { JsonObject } from '../../core/json.ts';
import { demandOf, strictest } from '../../core/policy/terms.ts';
import { inWords, milliseconds, timestamp } from '../../core/time.ts';
import { openApproval } from '../approvals/record.ts';
import { raiseCap, raiseTool } from '../budgets/raise.ts';
import type { Course } from './course.ts';

// Tokens and cost are held to during a run by the agent that spends them. These are the checks between runs.

const endingFor = ({ deadline }: GoalLimits): 'expired' | 'failed' => (deadline === undefined ? 'failed' : 'expired');

async function reachLimit(course: Course, reason: string, proposal: GoalLimits): Promise<void> {
  const { tx, goal, tenant } = course;
  const sentence = `It has reached a limit: ${reason}.`;
  course.emit('limit_reached', { limits: Object.keys(proposal) });
  if (goal.budget.on_limit === 'fail') return course.end(endingFor(proposal), sentence);

  const request = {
    id: approvalId(goal.id, course.nextSerial()),
    source: 'budget' as const,
    tool: raiseTool('goal'),
    reason,
    goal_id: goal.id,
    step_id: goal.node,
    requested_by: goal.created_by,
    choices: RAISE_CHOICES,
    title: `${goal.orchestration}: raise the goal’s limit?`,
    summary: goal.objective,
    spend: await course.spend(),
    terms: strictest([demandOf(undefined, tenant.config.budgets.approval)]),
  };
  const args = proposal as JsonObject;
  await openApproval(tx, { state: newApproval(request, args, tx.now), args });
  course.change({ raising: { approval_id: request.id, proposal, earlier_reason: goal.reason }, reason: sentence });
  await course.alignRun();
}

export async function checkDeadline(course: Course): Promise<void> {
  const { deadline_at, started_at, raising, ended_at } = course.goal;
  if (deadline_at === null || course.tx.at < deadline_at || (raising ?? ended_at)) return;
  const [given, taken] = [deadline_at, course.tx.at].map((at) => Date.parse(at) - Date.parse(started_at)) as [
    number,
    number,
  ];
  await reachLimit(course, `its deadline of ${inWords(given)} has passed`, {
    deadline: inWords(given * (Math.floor(taken / given) + 1)),
  });
}

/** Whether it may take another hop. If not, it has been paused or ended. */
export async function isWithinLimits(course: Course): Promise<boolean> {
  await checkDeadline(course);
  const { hops, max_hops, raising, ended_at } = course.goal;
  if (raising ?? ended_at) return false;
  if (hops >= max_hops) {
    await reachLimit(course, `it has taken all of its ${max_hops} hops`, { max_hops: 2 * max_hops });
    return false;
  }
  for (const standing of (await course.spend()).caps) {
    const { tokens, cost, max_tokens = Infinity, max_cost = Infinity } = standing;
    if (tokens < max_tokens && cost < max_cost) continue;
    const proposal = {
      ...(tokens >= max_tokens && { max_tokens: 2 * tokens }),
      ...(cost >= max_cost && { max_cost: 2 * cost }),
    };
    await reachLimit(course, `its budget is used up (${describeStanding(standing)})`, proposal);
    return false;
  }
  return true;
}

/** Acts on the answer to a request for a raise, if there is one by now. */
export async function hearRaise(course: Course): Promise<void> {
  const { raising, id, max_hops, started_at, deadline_at } = course.goal;
  if (!raising) return;
  const approval = await course.approval(raising.approval_id);
  const { choice, value, actor = null } = approval.winning_decision ?? {};
  if (approval.status === 'pending') return;
  if (choice !== 'raise' && approval.status !== 'cancelled')
    return course.end(endingFor(raising.proposal), `${course.goal.reason ?? ''} It was not raised.`);

  course.change({ raising: null, reason: raising.earlier_reason });
  if (choice === 'raise') {
    const { max_hops: hops = 0, deadline, ...cap } = (value ?? raising.proposal) as GoalLimits;
    const later = deadline && deadline_at && timestamp(Date.parse(started_at) + milliseconds(deadline));
    course.change({
      max_hops: Math.max(max_hops, hops),
      deadline_at: later && later > deadline_at ? later : deadline_at,
    });
    if (Object.keys(cap).length > 0) await raiseCap(course.tx, { scope: 'goal', key: id }, cap, approval);
    course.emit('limits_raised', { max_hops: course.goal.max_hops, deadline_at: course.goal.deadline_at }, actor);
  }
  await checkDeadline(course);
  await course.alignRun();
}
