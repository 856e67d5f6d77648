import { approvalId, newApproval } from '../../core/approvals/lifecycle.ts';
import type { ApprovalState } from '../../core/approvals/schema.ts';
import { describeOutcome } from '../../core/approvals/wording.ts';
import { invalid } from '../../core/errors.ts';
import { asText, render } from '../../core/expressions/template.ts';
import type { Handoff } from '../../core/goals/schema.ts';
import { isHeld, mayRunOrchestration } from '../../core/goals/state.ts';
import type { Farewell } from '../../core/goals/state.ts';
import { sha256 } from '../../core/json.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Edge } from '../../core/orchestrations/schema.ts';
import { chooseEdge } from '../../core/orchestrations/transition.ts';
import { demandOf, strictest } from '../../core/policy/terms.ts';
import { requireReachableQuorum } from '../../core/policy/validate.ts';
import { openApproval } from '../approvals/record.ts';
import type { Course } from './course.ts';
import { isWithinLimits } from './limits.ts';
import { enter } from './nodes.ts';

/**
 * The one transition, for a goal that moves by itself and for one that is told where to go. The artifact has been
 * admitted. It refuses before it has stored anything; otherwise it goes as far as it may in this transaction.
 */
export async function handOff(course: Course, { transition, artifact }: Farewell): Promise<string> {
  const { tx, version, goal, actor } = course;
  const choice = chooseEdge(version, goal.node, transition, artifact);
  if (choice.outcome !== 'take') throw invalid('The transition', choice.problems);

  const { edge } = choice;
  const serial = course.nextSerial();
  const handoff: Handoff = {
    id: `hof_${sha256(`${goal.id} ${serial}`).slice(0, 20)}`,
    goal_id: goal.id,
    status: 'approved',
    from: edge.from,
    transition: edge.transition,
    to: edge.to,
    edge: edge.index,
    hop: goal.hops,
    source_run_id: goal.run_id,
    source_wait_id: goal.wait_id,
    next_run_id: null,
    approval_id: null,
    artifact: artifact ?? null,
    emitted_by: actor,
    emitted_at: tx.at,
  };
  const asking = edge.approval && (await approvalFor(course, handoff, edge.approval));
  const stored: Handoff = asking ? { ...handoff, status: 'pending_approval', approval_id: asking.state.id } : handoff;
  await tx.handoffs.add(stored, serial);
  course.change({ stage: 'crossing', leaving_by: handoff.id, reason: null });
  if (asking) {
    course.emit('handoff_pending_approval', { ...factsOf(handoff), approval_id: asking.state.id });
    await openApproval(tx, asking);
  } else await cross(course, stored);
  return handoff.id;
}

const factsOf = ({ id: handoff_id, from, transition, to, edge }: Handoff): JsonObject => ({
  handoff_id,
  from,
  transition,
  to,
  edge,
});

async function approvalFor(
  course: Course,
  { id, from, transition, to, artifact }: Handoff,
  { title, ...rules }: NonNullable<Edge['approval']>,
): Promise<{ state: ApprovalState; args: JsonObject }> {
  const { goal, tenant, tx } = course;
  const terms = { ...strictest([demandOf(undefined, rules)]), capability: 'orchestration.approve' } as const;
  requireReachableQuorum(tenant.config, terms, goal.created_by);
  const args = { from, transition, to, artifact } as JsonObject;
  const request = {
    id: approvalId(id),
    source: 'handoff' as const,
    tool: 'goal.handoff',
    reason: 'this edge asks for approval',
    goal_id: goal.id,
    step_id: from,
    requested_by: goal.created_by,
    terms,
    spend: await course.spend(),
    title:
      title === undefined
        ? `${goal.orchestration}: from ${from} to ${to}`
        : asText(render(title, { ...(await course.scope()), artifact })),
    summary: goal.objective,
  };
  return { state: newApproval(request, args, tx.now), args };
}

/** Takes a decided approval's word on the handoff that is leaving. Gives the handoff if it may cross. */
export async function hearApproval(course: Course, handoff: Handoff): Promise<Handoff | undefined> {
  if (handoff.status !== 'pending_approval') return handoff;
  const approval = await course.approval(handoff.approval_id ?? '');
  if (approval.status === 'pending') return undefined;
  const status = approval.status === 'approved' || approval.status === 'expired' ? approval.status : 'rejected';
  await course.tx.handoffs.save({ ...handoff, status });
  course.emit('handoff_decided', { ...factsOf(handoff), status }, approval.winning_decision?.actor ?? null);
  if (status === 'approved') return { ...handoff, status };
  course.strand(`The handoff to "${handoff.to}" is ${describeOutcome(approval)}`);
  return undefined;
}

/** Consumes an approved handoff and begins the next node, unless a pause, a limit or a loss of authority holds it. */
export async function cross(course: Course, handoff: Handoff): Promise<void> {
  const { tx, version, tenant } = course;
  const target = version.nodes.get(handoff.to);
  if (!target || isHeld(course.goal)) return;
  const { created_by, hops } = course.goal;
  if (!target.terminal) {
    if (!mayRunOrchestration(tenant.config, created_by, version.definition)) {
      course.change({ is_paused: true, reason: `It runs as ${created_by}, who may no longer run it.` });
      return;
    }
    if (!(await isWithinLimits(course))) return;
    course.change({ hops: hops + 1 });
  }
  course.change({ arrived_by: handoff.id });
  course.emit('transitioned', { ...factsOf(handoff), hop: course.goal.hops });
  await enter(course, target);
  await tx.handoffs.save({ ...handoff, status: 'consumed', next_run_id: target.terminal ? null : course.goal.run_id });
}
