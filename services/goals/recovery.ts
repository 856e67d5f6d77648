import type { GoalAction, Recovery } from '../../core/goals/schema.ts';
import { actionsOn } from '../../core/goals/state.ts';
import { can } from '../../core/members/roles.ts';
import { HIDDEN_TEXT } from '../../core/visibility/redact.ts';
import { Visibility } from '../members/visibility.ts';
import { publishedVersion } from '../orchestrations/published.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { edgesOpenTo, mayChange, visibleGoal } from './access.ts';

export const GOAL_ACTIONS: Record<GoalAction, string> = {
  pause: 'Start no more calls or nodes until it is resumed',
  resume: 'Carry on with a paused goal',
  cancel: 'End it, with its run, its waits, its handoff and their approvals',
  retry: 'Carry on with its run, from the step that stopped it',
  rerun: 'Begin its node afresh. Writes that the last run made will be made again',
};

const LISTED = 50;

/** All that could be done for a goal right now, with what would move it on first. */
export async function planRecovery(tenant: Tenant, caller: Caller, id: string): Promise<Recovery> {
  const { config, store } = tenant;
  const goal = await visibleGoal(tenant, caller, id);
  const version = await publishedVersion(tenant, goal.orchestration, goal.version);
  const allowed = mayChange(tenant, caller, goal, version);
  const visibility = new Visibility(config, store.read, caller);
  const approvals = await Array.fromAsync(
    await store.read.approvals.pending({ goal_id: id }, { limit: LISTED }),
    ({ state }) => visibility.presentApproval({ state, args: null }),
  );
  const waits = (await store.read.waits.waiting({ goal_id: id }))
    .filter(({ kind }) => kind !== 'approval')
    .slice(0, LISTED);
  const edges = goal.status === 'awaiting_transition' ? await edgesOpenTo(store.read, caller, goal, version) : [];
  const actions: Recovery['actions'] = [
    ...approvals.map(({ id: approval_id, title, approvers }) => ({
      action: 'decide' as const,
      description: title,
      approval_id,
      allowed: approvers.includes(caller.member),
    })),
    ...waits.map(({ id: wait_id, step_id, kind }) => ({
      action: 'resolve' as const,
      description: `End the ${kind} wait of ${step_id}`,
      wait_id,
      allowed: can(config, caller.member, 'orchestration.resolve_wait'),
    })),
    ...edges.map(
      ({ transition, to }) => ({ action: 'transition', description: `Go on to ${to}`, transition, allowed }) as const,
    ),
    ...actionsOn(goal).map((action) => ({ action, description: GOAL_ACTIONS[action], allowed })),
  ];
  return {
    status: goal.status,
    reason: visibility.mayReadGoal(goal) ? goal.reason : goal.reason && HIDDEN_TEXT,
    actions,
  };
}
