import type { Approval, Decision } from '../../core/approvals/schema.ts';
import { notFound, Refusal } from '../../core/errors.ts';
import type { Emission, Goal, GoalAction, Handoff } from '../../core/goals/schema.ts';
import { actionsOn, mayRunOrchestration } from '../../core/goals/state.ts';
import type { GoalState } from '../../core/goals/state.ts';
import { edgeFor } from '../../core/orchestrations/transition.ts';
import { decide } from '../approvals/decide.ts';
import { once } from '../once.ts';
import { publishedVersion } from '../orchestrations/published.ts';
import { reopenRun } from '../runs/retry.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { edgesOpenTo, requireOwner, visibleGoal } from './access.ts';
import { admitArtifact } from './admission.ts';
import { farewellOf } from './advance.ts';
import { Course } from './course.ts';
import { enter } from './nodes.ts';
import { getGoal } from './read.ts';
import { handOff } from './transitions.ts';

const conflict = ({ id, status }: GoalState, what: string): Refusal =>
  new Refusal('conflict', `${id} ${what}: its status is ${status}. Its recovery plan lists what can be done.`, {
    current_status: status,
  });

/** Authorises a change by hand, then gives the function that makes it once and wakes the goal's workflow. */
async function changer(tenant: Tenant, caller: Caller, id: string) {
  const seen = await visibleGoal(tenant, caller, id);
  const version = await publishedVersion(tenant, seen.orchestration, seen.version);
  requireOwner(tenant, caller, seen, version);
  const change = (work: (course: Course) => Promise<string>): Promise<string> =>
    tenant.store.write((tx) =>
      once(tx, caller, async () => {
        const course = new Course(tenant, tx, version, await visibleGoal(tenant, caller, id, tx), caller.member);
        const made = await work(course);
        await course.save();
        tx.send({ kind: 'wake', workflow: 'goal', id });
        return made;
      }),
    );
  return { seen, change };
}

function reopen(course: Course, action: GoalAction): void {
  const { goal, tenant, version } = course;
  if (!mayRunOrchestration(tenant.config, goal.created_by, version.definition))
    throw new Refusal('conflict', `${goal.id} runs as ${goal.created_by}, who may no longer run it.`);
  course.change({ ended_at: null, reason: null, remedies: [] });
  course.emit('retried', { action });
}

interface GoalActionOptions {
  reason?: string;
  /** For `retry`. */
  from_step?: string;
}

const ACTIONS: Record<GoalAction, (course: Course, options: GoalActionOptions) => Promise<void>> = {
  pause(course, { reason }) {
    course.change({ is_paused: true, reason: course.goal.reason ?? reason ?? null });
    return course.alignRun();
  },
  async resume(course) {
    const { stage, raising, reason, arrived_by } = course.goal;
    course.change({ is_paused: false, reason: stage === 'stranded' || raising ? reason : null });
    course.emit('resumed');
    await course.alignRun();
    // No edge leaves a terminal, so the goal goes back to where the choice was made.
    const handoff = stage === 'at_terminal' ? await course.tx.handoffs.find(arrived_by) : undefined;
    if (!handoff) return;
    course.change({ node: handoff.from });
    course.strand(`It has been resumed from "${handoff.to}". Say where it goes.`);
    course.emit('returned', { node: handoff.from });
  },
  cancel: (course, { reason }) => course.end('cancelled', reason ?? null),
  async retry(course, { from_step }) {
    reopen(course, 'retry');
    const run = await course.tx.runs.find(course.goal.run_id ?? '');
    if (run) await reopenRun(course.tenant, course.tx, { ...run, goal: course.context }, { from_step }, course.actor);
  },
  async rerun(course) {
    reopen(course, 'rerun');
    const node = course.version.nodes.get(course.goal.node);
    if (node) await enter(course, node);
  },
};

export async function controlGoal(
  tenant: Tenant,
  caller: Caller,
  id: string,
  action: GoalAction,
  options: GoalActionOptions,
): Promise<Goal> {
  const { change } = await changer(tenant, caller, id);
  await change(async (course) => {
    const { goal } = course;
    // Asking for what is already so is not an error.
    const isAlready = {
      pause: goal.is_paused,
      resume: !goal.ended_at && goal.status !== 'paused',
      cancel: goal.status === 'cancelled',
    };
    if (actionsOn(goal).includes(action)) await ACTIONS[action](course, options);
    else if (action === 'retry' || action === 'rerun' || !isAlready[action]) throw conflict(goal, `cannot ${action}`);
    return id;
  });
  return getGoal(tenant, caller, id);
}

function transitionToEnd({ goal, version }: Course, named: string | undefined): string {
  const [edge, another] = (version.nodes.get(goal.node)?.edges ?? []).filter(({ transition, to }) => {
    const { terminal } = version.nodes.get(to) ?? {};
    return named === undefined ? terminal === 'complete' : terminal && transition === named;
  });
  if (!edge || another)
    throw new Refusal('invalid', `Name the transition of an edge from "${goal.node}" into a terminal.`);
  return edge.transition;
}

/** Says where a goal in `awaiting_transition` goes. A completion takes only an edge into a terminal. */
export async function emitHandoff(
  tenant: Tenant,
  caller: Caller,
  id: string,
  emission: Emission,
  isCompletion = false,
): Promise<Handoff> {
  const { seen, change } = await changer(tenant, caller, id);
  const given = emission.artifact ?? (await farewellOf(tenant.store.read, seen)).artifact;
  // A repeat gets its first answer, even if the file has changed since.
  const artifact = await admitArtifact(tenant, given).catch((error: unknown) => error as Error);

  const handoff_id = await change(async (course) => {
    const { goal, version } = course;
    if (goal.status !== 'awaiting_transition') throw conflict(goal, 'awaits no transition');
    const { source_run_id = seen.run_id } = emission;
    if (source_run_id !== goal.run_id || seen.wait_id !== goal.wait_id)
      throw conflict(goal, `no longer stands after ${source_run_id ?? seen.node}`);
    if (artifact instanceof Error) throw artifact;
    const transition = isCompletion ? transitionToEnd(course, emission.transition) : emission.transition;
    const node = version.nodes.get(goal.node);
    const edge = node && edgeFor(node, transition);
    if (edge && !(await edgesOpenTo(course.tx, caller, goal, version)).includes(edge))
      throw new Refusal(
        'forbidden',
        `People did not decide "${edge.transition}" at ${goal.node}. Rerun the goal to ask them again.`,
      );
    return handOff(course, { transition, artifact });
  });
  return (await tenant.store.read.handoffs.find(handoff_id)) as Handoff;
}

/** A handoff's approval is an ordinary one. This only finds it. */
export async function decideHandoff(
  tenant: Tenant,
  caller: Caller,
  id: string,
  handoff_id: string,
  decision: Decision,
): Promise<Approval> {
  await visibleGoal(tenant, caller, id);
  const handoff = await tenant.store.read.handoffs.find(handoff_id);
  if (handoff?.goal_id !== id || handoff.approval_id === null)
    throw notFound('handoff that asks for approval', handoff_id);
  return decide(tenant, caller, handoff.approval_id, decision);
}
