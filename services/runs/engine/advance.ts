import type { CompiledStep } from '../../../core/automations/compile.ts';
import type { Automation } from '../../../core/automations/schema.ts';
import { kindOf, parseShape } from '../../../core/documents/shape.ts';
import { Refusal } from '../../../core/errors.ts';
import type { Scope } from '../../../core/expressions/cel.ts';
import { render } from '../../../core/expressions/template.ts';
import { Artifact } from '../../../core/goals/artifacts.ts';
import type { Farewell } from '../../../core/goals/state.ts';
import { measure } from '../../../core/json.ts';
import { isLive, WHOLE_STEP } from '../../../core/runs/state.ts';
import { timestamp } from '../../../core/time.ts';
import type { RunReport } from '../../../core/workflow-reports.ts';
import type { Tenant } from '../../tenant.ts';
import { isHalted } from './endings.ts';
import { moveLoop } from './loops.ts';
import { Overtaken, Progress } from './progress.ts';
import { createIdleReport, createRunReport } from './report.ts';
import { isReady } from './steps.ts';
import { Stretch } from './stretch.ts';
import { moveUnit } from './units.ts';

/** Does all that a run can do right now. Everything it acts on comes from the store, so it is safe to repeat. */
export async function advanceRun(tenant: Tenant, run_id: string, mayCommit?: Promise<void>): Promise<RunReport> {
  const progress = await Progress.load(tenant, run_id, mayCommit);
  if (!progress) {
    const run = await tenant.store.read.runs.find(run_id);
    // A retry may have reopened it between the two reads.
    return run?.open ? advanceRun(tenant, run_id, mayCommit) : createIdleReport(run);
  }
  if (progress.run.queued && progress.run.status !== 'cancelled') return createIdleReport(progress.run);
  const stretch = new Stretch(progress);
  let lookedAt: number;
  try {
    do {
      let changes: number;
      do {
        [changes, lookedAt] = [progress.changes, Date.now()];
        await moveRun(stretch);
      } while (changes !== progress.changes && progress.run.open);
    } while (await stretch.proceed());
    await stretch.commit();
    return createRunReport(stretch, lookedAt);
  } catch (error) {
    if (!(error instanceof Overtaken)) throw error;
  } finally {
    stretch.close();
  }
  return advanceRun(tenant, run_id);
}

async function moveRun(stretch: Stretch): Promise<void> {
  const { progress } = stretch;
  const { steps, on_failure } = progress.automation;
  if (!(await moveList(stretch, steps))) return;
  const { status, error } = progress.run;
  if (error?.status === 'failed' && !(await moveList(stretch, on_failure))) return;
  const ended_at = timestamp(Date.now());
  if (status === 'cancelled') progress.changeRun({ open: false });
  else if (error) progress.changeRun({ open: false, status: error.status, ended_at });
  else await succeed(progress, ended_at);
}

/** True once nothing in the list is under way, and nothing more in it will start. */
async function moveList(stretch: Stretch, steps: CompiledStep[]): Promise<boolean> {
  const { progress } = stretch;
  // There is a pass for each call that ends, so one that looked at every step would make a long run quadratic.
  let begun = progress.endedPrefix(steps);
  let isOver = true;
  for (let i = begun, step = steps[i]; step; step = steps[++i]) {
    const state = progress.steps.get(step.id);
    if (
      state ? isLive(state) && !stretch.isUnderWay(step, state) : !isHalted(progress, step) && isReady(progress, step)
    ) {
      const move = step.for_each === undefined ? moveUnit : moveLoop;
      await move(stretch, step, state ?? { step_id: step.id, item: WHOLE_STEP, status: 'pending', attempts: 0 });
    }
    const hasBegun = progress.steps.has(step.id);
    if (hasBegun) begun++;
    if (hasBegun ? progress.hasEnded(step.id) : isHalted(progress, step)) continue;
    isOver = false;
    if (step.is_barrier && begun === progress.steps.size) break;
  }
  return isOver;
}

async function succeed(progress: Progress, ended_at: string): Promise<void> {
  const { definition, output_reads } = progress.automation;
  const scope = await progress.scope(output_reads);
  try {
    const output = render(definition.output ?? null, scope);
    measure('The output', output);
    if (progress.run.goal) progress.farewell = farewellOf(definition, scope);
    progress.output = output;
    progress.changeRun({ open: false, status: 'succeeded', ended_at });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    progress.changeRun({
      error: {
        status: 'failed',
        step: null,
        message: `${(definition.transition ?? definition.artifact) ? 'output, transition or artifact' : 'output'}: ${error.message}`,
      },
    });
  }
}

function farewellOf({ transition = '', artifact }: Automation, scope: Scope): Farewell {
  const named = render(transition, scope) ?? '';
  if (typeof named !== 'string') throw new Refusal('invalid', `The transition is ${kindOf(named)}, not a name.`);
  const given = artifact && parseShape('The artifact', Artifact, render(artifact, scope));
  measure('The artifact', given ?? null);
  return { transition: named || undefined, artifact: given };
}
