import { notFound, Refusal } from '../../core/errors.ts';
import { mayRunOrchestration } from '../../core/goals/state.ts';
import type { GoalState } from '../../core/goals/state.ts';
import { can } from '../../core/members/roles.ts';
import type { CompiledEdge } from '../../core/orchestrations/compile.ts';
import { outcomeOf } from '../../core/waits/lifecycle.ts';
import type { Queries } from '../../store/transaction.ts';
import { maySee } from '../members/access.ts';
import type { PublishedVersion } from '../orchestrations/published.ts';
import type { Caller, Tenant } from '../tenant.ts';

export async function visibleGoal(
  tenant: Tenant,
  caller: Caller,
  id: string,
  from: Queries = tenant.store.read,
): Promise<GoalState> {
  const goal = await from.goals.find(id);
  if (!goal || !maySee(tenant, caller, { requested_by: goal.created_by })) throw notFound('goal', id);
  return goal;
}

/** An admin, or its owner for as long as they could still start it. */
export const mayChange = (
  { config }: Tenant,
  { member, role }: Caller,
  goal: GoalState,
  version: PublishedVersion,
): boolean =>
  role === 'admin' ||
  (member === goal.created_by &&
    (can(config, member, 'run.control') || mayRunOrchestration(config, member, version.definition)));

export function requireOwner(tenant: Tenant, caller: Caller, goal: GoalState, version: PublishedVersion): void {
  if (mayChange(tenant, caller, goal, version)) return;
  const who =
    caller.member === goal.created_by
      ? 'an admin, as its owner may no longer run it,'
      : `${goal.created_by}, who started it, or an admin`;
  throw new Refusal('forbidden', `Only ${who} may change ${goal.id}.`);
}

/** The edges along which the caller may send a stranded goal. What people decided at an approval wait binds its owner. */
export async function edgesOpenTo(
  from: Queries,
  { role }: Caller,
  goal: GoalState,
  version: PublishedVersion,
): Promise<CompiledEdge[]> {
  const edges = version.nodes.get(goal.node)?.edges ?? [];
  const wait = goal.wait_id === null ? undefined : await from.waits.find(goal.wait_id);
  if (wait?.kind !== 'approval' || role === 'admin') return edges;
  const outcome = outcomeOf(wait);
  const decided = outcome && 'transition' in outcome ? outcome.transition : undefined;
  return edges.filter(({ transition, to }) => transition === decided || version.nodes.get(to)?.terminal === 'fail');
}
