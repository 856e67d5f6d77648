import { Refusal } from '../../core/errors.ts';
import type { Goal, StartGoal } from '../../core/goals/schema.ts';
import { mayRunOrchestration } from '../../core/goals/state.ts';
import type { GoalState } from '../../core/goals/state.ts';
import { can } from '../../core/members/roles.ts';
import { newId } from '../../core/names.ts';
import { milliseconds, timestamp } from '../../core/time.ts';
import { compiledVersion } from '../automations/versions.ts';
import { once } from '../once.ts';
import { publishedVersion, requireStartable } from '../orchestrations/published.ts';
import type { PublishedVersion } from '../orchestrations/published.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { Course } from './course.ts';
import { enter, inputFor } from './nodes.ts';
import { getGoal } from './read.ts';

async function startableVersion(
  tenant: Tenant,
  { member }: Caller,
  { orchestration, version }: StartGoal,
): Promise<PublishedVersion> {
  const forbidden = new Refusal(
    'forbidden',
    `${member} may not start ${orchestration}. That takes an operator, or its automations in their may_run.`,
  );
  // One who may not read is not told which names exist.
  const found = await publishedVersion(tenant, orchestration, version).catch((error: unknown) => {
    throw error instanceof Refusal && !can(tenant.config, member, 'read') ? forbidden : error;
  });
  if (!mayRunOrchestration(tenant.config, member, found.definition)) throw forbidden;
  return found;
}

/** The goal and its first node are stored together, or not at all. */
export async function startGoal(tenant: Tenant, caller: Caller, request: StartGoal): Promise<Goal> {
  const { orchestration, objective, input } = request;
  const version = await startableVersion(tenant, caller, request);
  let is_private = false;
  // A missing input should stop the start, not a run that is months away.
  for (const [name, pinned] of Object.entries(version.pins)) {
    const automation = await compiledVersion(tenant, name, pinned);
    automation.readInput(inputFor(automation, input));
    is_private ||= automation.uses_memory;
  }
  const id = await tenant.store.write((tx) =>
    once(tx, caller, async () => {
      const latest = await requireStartable(tx, orchestration);
      const root = version.nodes.get(version.definition.root);
      if (!root || (version.version !== latest && caller.role !== 'admin'))
        throw new Refusal(
          'conflict',
          `${orchestration} is now at version ${latest}. Only an admin may start an earlier one.`,
        );
      const { max_hops, deadline, ...budget } = version.policy;
      const goal: GoalState = {
        id: newId('goal', tx.now),
        orchestration,
        version: version.version,
        objective,
        input,
        created_by: caller.member,
        status: 'active',
        stage: 'at_node',
        reason: null,
        node: root.id,
        hops: 0,
        run_id: null,
        wait_id: null,
        started_at: tx.at,
        ended_at: null,
        deadline_at: deadline ? timestamp(tx.now + milliseconds(deadline)) : null,
        max_hops,
        budget,
        revision: 0,
        serial: 0,
        arrived_by: null,
        leaving_by: null,
        is_private,
        is_paused: false,
        raising: null,
        remedies: [],
      };
      const course = new Course(tenant, tx, version, goal, caller.member);
      await tx.goals.add(goal, course.emit('started', { orchestration, version: goal.version }));
      await enter(course, root);
      if (course.goal.ended_at) throw new Refusal('invalid', course.goal.reason ?? '');
      await course.save();
      tx.send({ kind: 'start', workflow: 'goal', id: goal.id });
      return goal.id;
    }),
  );
  return getGoal(tenant, caller, id);
}
