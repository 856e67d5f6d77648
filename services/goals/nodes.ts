import { Refusal } from '../../core/errors.ts';
import type { NodeState } from '../../core/goals/projection.ts';
import type { JsonObject } from '../../core/json.ts';
import type { CompiledNode } from '../../core/orchestrations/compile.ts';
import { newWait, waitId } from '../../core/waits/render.ts';
import type { WaitSpec } from '../../core/waits/schema.ts';
import type { CompiledAutomation } from '../../core/automations/compile.ts';
import { compiledVersion } from '../automations/versions.ts';
import { openRun } from '../runs/open.ts';
import { openWait } from '../waits/record.ts';
import type { Course } from './course.ts';

const TERMINAL_STATES = { complete: 'completed', fail: 'failed', pause: 'paused' } as const;
const WAIT_STATES = {
  timer: 'timer_wait',
  approval: 'approval',
  webhook: 'external_wait',
  condition: 'external_wait',
} as const;

export const inputFor = ({ definition }: CompiledAutomation, input: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(input).filter(([name]) => Object.hasOwn(definition.inputs ?? {}, name)));

/** Begins a node: its run, its wait, or the goal's end. */
export async function enter(course: Course, node: CompiledNode): Promise<void> {
  const { id, terminal, wait } = node;
  course.change({ node: id, leaving_by: null, reason: null });
  // A terminal keeps the run before it, as a resume from `pause` goes back there.
  course.change(terminal ? { stage: 'at_terminal' } : { stage: 'at_node', run_id: null, wait_id: null });
  const state = terminal
    ? TERMINAL_STATES[terminal]
    : wait
      ? await beginWait(course, wait)
      : await beginRun(course, node);
  const { hops: hop, run_id, wait_id } = course.goal;
  course.emit('entered', {
    node: id,
    hop,
    state,
    ...(terminal ? { run_id: null, wait_id: null } : { run_id, wait_id }),
  });

  if (terminal === 'pause')
    course.change({ is_paused: true, reason: `It has reached "${id}", which asks for a review.` });
  else if (terminal === 'fail') await course.end('failed', `It has reached "${id}".`);
  else if (terminal) await course.end('completed', null);
}

async function beginRun(
  course: Course,
  { automation = '', automation_version: version = 0 }: CompiledNode,
): Promise<NodeState> {
  const { tenant, tx, goal } = course;
  const compiled = await compiledVersion(tenant, automation, version, tx);
  const input = inputFor(compiled, goal.input);
  const run = await openRun(tx, compiled, { version, input, requested_by: goal.created_by, goal: course.context });
  course.change({ run_id: run.id });
  return 'running';
}

async function beginWait(course: Course, spec: WaitSpec): Promise<NodeState> {
  const { tenant, tx, goal } = course;
  const place = {
    id: waitId(goal.id, course.nextSerial()),
    goal_id: goal.id,
    step_id: goal.node,
    requested_by: goal.created_by,
  };
  const circumstances = {
    config: tenant.config,
    scope: await course.scope(),
    now: tx.now,
    spend: await course.spend(),
  };
  let opening;
  try {
    opening = newWait(spec, place, circumstances);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    await course.end('failed', `${goal.node}: ${error.message}`, ['rerun']);
    return 'failed';
  }
  course.change({ wait_id: (await openWait(tx, opening)).id });
  return WAIT_STATES[opening.wait.kind];
}
