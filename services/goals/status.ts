import { isHeld } from '../../core/goals/state.ts';
import type { GoalState } from '../../core/goals/state.ts';
import type { GoalStatus } from '../../core/goals/schema.ts';
import type { Transaction } from '../../store/transaction.ts';
import { raiseTool } from '../budgets/raise.ts';

async function statusOf(tx: Transaction, goal: GoalState): Promise<GoalStatus> {
  const { status, ended_at, stage, run_id } = goal;
  if (ended_at) return status;
  if (isHeld(goal)) return 'paused';
  if (stage === 'stranded') return 'awaiting_transition';
  if (stage !== 'at_node' || run_id === null) return 'waiting';
  if ((await tx.runs.find(run_id))?.status !== 'waiting') return 'active';
  const raises = await tx.approvals.pending({ run_id, source: 'budget' });
  return raises.some(({ state }) => state.tool === raiseTool('goal')) ? 'paused' : 'waiting';
}

/** Stores a goal with the status that follows from the rest of it. `before` is how it was loaded. */
export async function saveGoal(
  tx: Transaction,
  before: GoalState,
  goal: GoalState,
  actor: string | null,
): Promise<void> {
  const status = await statusOf(tx, goal);
  if (goal === before && status === before.status) return;
  await tx.goals.save({ ...goal, status, revision: goal.revision + 1 });
  if (status !== before.status)
    tx.emit(`goal.${status}`, { actor, goal_id: goal.id }, { node: goal.node, run_as: goal.created_by });
}

/** A goal waits while its run does. That changes in the run's own commit, and the goal's workflow is woken to show it. */
export async function followGoalRuns(tx: Transaction): Promise<void> {
  const moved = tx.emitted.filter(({ type, goal_id }) => goal_id && (type === 'run.waiting' || type === 'run.running'));
  for (const { goal_id = '' } of moved) {
    const goal = await tx.goals.find(goal_id);
    if (!goal || (await statusOf(tx, goal)) === goal.status) continue;
    await saveGoal(tx, goal, goal, null);
    tx.send({ kind: 'wake', workflow: 'goal', id: goal_id });
  }
}
