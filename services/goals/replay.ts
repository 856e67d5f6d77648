import { blankProjection, project, PROJECTED } from '../../core/goals/projection.ts';
import type { GoalProjection } from '../../core/goals/projection.ts';
import { LIMITS } from '../../core/limits.ts';
import { requireRetained } from '../storage/cursors.ts';
import type { Tenant } from '../tenant.ts';

/** A goal as of an event: the latest snapshot before it, and the events since. */
export async function projectGoal(
  { store }: Tenant,
  goal_id: string,
  upTo = Number.MAX_SAFE_INTEGER,
): Promise<GoalProjection> {
  const state = (await store.read.goalSnapshots.latest(goal_id, upTo)) ?? blankProjection();
  for (;;) {
    const events = await store.read.events.list({ goal_id, type: PROJECTED }, state.cursor, LIMITS.page_items);
    await requireRetained(store.read, { goal_id }, state.cursor);
    const due = events.filter(({ seq }) => seq <= upTo);
    for (const event of due) project(state, event);
    if (due.length < LIMITS.page_items) return state;
  }
}

/** A snapshot only saves time, so one that a crash loses is not missed. */
export async function takeSnapshot(tenant: Tenant, goal_id: string): Promise<void> {
  const state = await projectGoal(tenant, goal_id);
  await tenant.store.write((tx) => tx.goalSnapshots.add(goal_id, state));
}
