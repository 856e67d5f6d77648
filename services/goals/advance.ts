import { dueAt } from '../../core/approvals/lifecycle.ts';
import { Refusal } from '../../core/errors.ts';
import type { Farewell, GoalState } from '../../core/goals/state.ts';
import { edgeFor } from '../../core/orchestrations/transition.ts';
import type { RunState } from '../../core/runs/state.ts';
import { outcomeOf } from '../../core/waits/lifecycle.ts';
import { createApprovalBlocker, MAX_BLOCKERS } from '../../core/workflow-reports.ts';
import type { Blocker, GoalReport } from '../../core/workflow-reports.ts';
import type { Queries } from '../../store/transaction.ts';
import { publishedVersion } from '../orchestrations/published.ts';
import type { Tenant } from '../tenant.ts';
import { refreshWait } from '../waits/record.ts';
import { admitArtifact } from './admission.ts';
import { Course } from './course.ts';
import { checkDeadline, hearRaise } from './limits.ts';
import { takeSnapshot } from './replay.ts';
import { cross, handOff, hearApproval } from './transitions.ts';

const HOPS_PER_SNAPSHOT = 25;

/** What a goal's latest node gives: its run's own words, or the artifact that a wait passes on. */
export async function farewellOf(from: Queries, { run_id, arrived_by }: GoalState): Promise<Farewell> {
  return run_id
    ? from.runs.farewell(run_id)
    : { artifact: (await from.handoffs.find(arrived_by))?.artifact ?? undefined };
}

/** Files are read before the transaction. A handoff's file is read again when it crosses, as it may have changed. */
async function admitted(tenant: Tenant, goal: GoalState): Promise<Farewell | Refusal> {
  const { read } = tenant.store;
  const { transition, artifact } =
    goal.stage === 'crossing' ? ((await read.handoffs.find(goal.leaving_by)) ?? {}) : await farewellOf(read, goal);
  try {
    return { transition, artifact: await admitArtifact(tenant, artifact ?? undefined) };
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

/** Does all that a goal can do right now. Everything it acts on comes from the store, so it is safe to repeat. */
export async function advanceGoal(tenant: Tenant, id: string): Promise<GoalReport> {
  const { store } = tenant;
  const seen = await store.read.goals.find(id);
  if (!seen) return { status: 'cancelled', waiting_for: [], done: true, run_id: null, wake_in_ms: null };
  const version = await publishedVersion(tenant, seen.orchestration, seen.version);
  const run = seen.run_id ? await store.read.runs.find(seen.run_id) : undefined;
  const farewell = (seen.ended_at ?? run?.open) ? {} : await admitted(tenant, seen);

  const moved = await store.write(async (tx) => {
    const goal = await tx.goals.find(id);
    if (goal?.revision !== seen.revision) return undefined;
    const course = new Course(tenant, tx, version, goal, null);
    await hearRaise(course);
    if (!course.goal.ended_at) await move(course, run, farewell);
    await checkDeadline(course);
    await course.save();
    return { hops: course.goal.hops, next: await createGoalReport(tx, course.goal) };
  });
  if (!moved) return advanceGoal(tenant, id);
  if (moved.hops !== seen.hops && moved.hops % HOPS_PER_SNAPSHOT === 0) await takeSnapshot(tenant, id);
  return moved.next;
}

async function move(course: Course, run: RunState | undefined, farewell: Farewell | Refusal): Promise<void> {
  const { stage, wait_id, node } = course.goal;
  if (stage === 'crossing') {
    const handoff = await hearApproval(course, await course.leaving());
    if (handoff && farewell instanceof Refusal) {
      await course.tx.handoffs.save({ ...handoff, status: 'cancelled' });
      course.strand(farewell.message);
    } else if (handoff) await cross(course, handoff);
  } else if (stage !== 'at_node' || run?.open) return;
  else if (wait_id) await leaveWait(course, wait_id, farewell);
  else if (run?.status === 'succeeded') await leave(course, farewell);
  else if (run) {
    const reason = `${node}: ${run.id} ${run.error ? `has stopped at ${run.error.step ?? 'its end'}. ${run.error.message}` : 'was cancelled.'}`;
    await course.end('failed', reason, run.status === 'cancelled' ? ['rerun'] : ['retry', 'rerun']);
  }
}

async function leaveWait(course: Course, wait_id: string, farewell: Farewell | Refusal): Promise<void> {
  const { tx, tenant, version, goal } = course;
  const outcome = outcomeOf(await refreshWait(tx, tenant.config, wait_id));
  if (!outcome) return;
  const transition = 'transition' in outcome ? outcome.transition : undefined;
  const node = version.nodes.get(goal.node);
  const goesOn = outcome.status === 'succeeded' || (transition !== undefined && node && edgeFor(node, transition));
  if (goesOn) await leave(course, farewell instanceof Refusal ? farewell : { ...farewell, transition });
  else if (outcome.status === 'cancelled') await course.end('cancelled', `${goal.node}: ${outcome.error}`);
  else
    await course.end(outcome.status === 'expired' ? 'expired' : 'failed', `${goal.node}: ${outcome.error}`, ['rerun']);
}

async function leave(course: Course, farewell: Farewell | Refusal): Promise<void> {
  try {
    if (farewell instanceof Refusal) throw farewell;
    await handOff(course, farewell);
  } catch (error) {
    if (!(error instanceof Refusal) || course.goal.stage !== 'at_node') throw error;
    course.strand(error.message);
  }
}

async function createGoalReport(from: Queries, goal: GoalState): Promise<GoalReport> {
  const { id, status, node, hops, ended_at, stage, run_id, wait_id, deadline_at, raising } = goal;
  // A cancelled run still needs its workflow, to see its writes out.
  const open = run_id !== null && ((await from.runs.find(run_id))?.open ?? false);
  const waiting_for: Blocker[] = open ? [{ kind: 'run', id: run_id, step_id: node }] : [];
  const report = { status, node, hops, waiting_for, run_id: open ? run_id : null };
  if (ended_at) return { ...report, done: !open, wake_in_ms: null };

  const wait = wait_id && stage === 'at_node' ? await from.waits.find(wait_id) : undefined;
  const approvals = stage === 'crossing' || raising ? await from.approvals.pending({ goal_id: id }) : [];
  const soonest = Math.min(
    ...[raising ? null : deadline_at, wait?.due_at, wait?.ended_at].map((at) => (at ? Date.parse(at) : Infinity)),
    ...approvals.map(({ state }) => (state.run_id === null ? dueAt(state) : Infinity)),
    // The run ended between the two readings of it.
    stage === 'at_node' && run_id && !open ? 0 : Infinity,
  );
  if (goal.is_paused) waiting_for.unshift({ kind: 'resume' });
  if (stage === 'stranded') waiting_for.push({ kind: 'transition', step_id: node });
  if (wait) waiting_for.push({ kind: 'wait', id: wait.id, step_id: node, until: wait.due_at ?? undefined });
  waiting_for.push(...approvals.map(({ state }) => createApprovalBlocker(state)));
  return {
    ...report,
    waiting_for: waiting_for.slice(0, MAX_BLOCKERS),
    done: false,
    wake_in_ms: soonest === Infinity ? null : Math.max(0, soonest - Date.now()),
  };
}
