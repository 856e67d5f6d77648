import { z } from 'zod';
import type { CompiledAutomation, CompiledStep } from '../automations/compile.ts';
import { StepId } from '../automations/schema.ts';
import { mayHaveApplied } from '../calls/attempts.ts';
import type { LedgerEntry } from '../calls/attempts.ts';
import { invalid } from '../errors.ts';
import { hashOf } from '../json.ts';
import { unknownName } from '../problems.ts';
import type { RunState, StepState } from './state.ts';

export const RetryRun = z
  .strictObject({
    version: z.literal('latest').optional().describe('Continue on the latest version. Default: the run’s own'),
    from_step: StepId.optional().describe(
      'Run this step and the steps that depend on it again, even if they succeeded',
    ),
  })
  .meta({ id: 'RetryRun' });
export type RetryRun = z.infer<typeof RetryRun>;

/** Whether it stopped its run, or was stopped with it. */
export const wasStopped = ({ status, tolerated }: StepState): boolean =>
  !tolerated && status !== 'succeeded' && status !== 'skipped';

/** Whether `state`, which `before` produced, still stands when `after` is the step with the same id. */
function isStillValid(state: StepState, before: CompiledStep, after: CompiledStep | undefined): boolean {
  if (after?.tool !== before.tool || (after.for_each === undefined) !== (before.for_each === undefined)) return false;
  if (state.status === 'succeeded') return true;
  const isUnchanged = (...keys: (keyof CompiledStep)[]): boolean =>
    keys.every((key) => hashOf(before[key] ?? null) === hashOf(after[key] ?? null));
  // An unfinished loop keeps its list, and the items that succeeded.
  if (wasStopped(state)) return !state.loop || isUnchanged('for_each');
  return isUnchanged('if', 'for_each', 'args', 'check', 'agent', 'wait', 'on_error', 'on_reject', 'on_expire');
}

/**
 * The steps of `current` whose stored state a retry discards. `target` is the version on which the run continues.
 * `rolledBackIds` are the writes that `on_failure` may have reverted.
 */
export function selectDiscardedSteps(
  states: Map<string, StepState>,
  current: CompiledAutomation,
  target: CompiledAutomation,
  from_step: string | undefined,
  rolledBackIds: string[],
): CompiledStep[] {
  const targetSteps = new Map(target.steps.map((step) => [step.id, step]));
  if (from_step !== undefined && !targetSteps.has(from_step))
    throw invalid('The retry', [unknownName('step', from_step, [...targetSteps.keys()], ['from_step'])]);
  // A rollback may revert parallel writes, and no single step precedes those, so their order in the list decides.
  const listedAfter = from_step === undefined ? [] : target.steps.slice([...targetSteps.keys()].indexOf(from_step));
  const rootIds = listedAfter.map(({ id }) => id).filter((id) => id === from_step || rolledBackIds.includes(id));
  const isRunAgain = (id: string): boolean => rootIds.some((root) => id === root || target.graph.precedes(root, id));

  return [...current.steps, ...current.on_failure].filter((step) => {
    const state = states.get(step.id);
    return state && (step.is_on_failure || isRunAgain(step.id) || !isStillValid(state, step, targetSteps.get(step.id)));
  });
}

/** Warns the approver of an uncertain write that its `attempts` predate a rollback, so `mark_done` may be wrong. */
export function describeRollback(
  { rollback }: RunState,
  { is_on_failure }: CompiledStep,
  attempts: LedgerEntry[],
): string | undefined {
  const rounds = attempts.filter(mayHaveApplied).map(({ origin }) => origin?.round ?? 0);
  if (!rollback || rounds.length === 0 || Math.max(...rounds) > rollback.round) return undefined;
  return is_on_failure
    ? 'That was for an earlier failure of this run, which has been retried since.'
    : `The on_failure step "${rollback.step_id}" made a write after that, and may have rolled it back.`;
}
