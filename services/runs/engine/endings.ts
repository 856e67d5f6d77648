import { ownerOf } from '../../../core/agents/journal.ts';
import type { ApprovalState } from '../../../core/approvals/schema.ts';
import { describeOutcome } from '../../../core/approvals/wording.ts';
import type { CompiledStep } from '../../../core/automations/compile.ts';
import { megabytes, LIMITS } from '../../../core/limits.ts';
import type { Json } from '../../../core/json.ts';
import type { Setback } from '../../../core/runs/schema.ts';
import { WHOLE_STEP } from '../../../core/runs/state.ts';
import type { StepState } from '../../../core/runs/state.ts';
import { timestamp } from '../../../core/time.ts';
import type { Progress } from './progress.ts';

export type Ending =
  | { status: 'succeeded'; result: Json; bytes: number }
  | { status: 'skipped' | 'cancelled' }
  | { status: Setback; error: string };

const HANDLERS = { failed: 'on_error', rejected: 'on_reject', expired: 'on_expire' } as const;

/** Whether the list that this step is in has been stopped, so that nothing more in it may start. */
export const isHalted = ({ run }: Progress, step: CompiledStep): boolean =>
  step.is_stopped === true ||
  run.status === 'cancelled' ||
  (step.is_on_failure ? run.on_failure_error : run.error) !== null;

export function refusalOf(approval: ApprovalState): string {
  const { choice, actor } = approval.winning_decision ?? {};
  if (choice) return `${actor ?? ''} chose "${choice}".`;
  return `The approval ${approval.status === 'expired' ? '' : 'was '}${describeOutcome(approval)}`;
}

function halt(progress: Progress, step: CompiledStep, status: Setback, message: string): void {
  if (isHalted(progress, step)) return;
  progress.changeRun({ [step.is_on_failure ? 'on_failure_error' : 'error']: { status, step: step.id, message } });
}

/** Ends a step or one item of a loop. A setback stops the run unless the step says to continue. */
export function end(progress: Progress, step: CompiledStep, state: StepState, ending: Ending): void {
  const { status } = ending;
  const { item } = ownerOf(state);
  const ended: StepState = {
    ...state,
    status,
    call: undefined,
    retry_at: undefined,
    wake_at: undefined,
    error: undefined,
    ended_at: timestamp(Date.now()),
    result_bytes: 'bytes' in ending ? ending.bytes : undefined,
  };
  if (status === 'cancelled' && state.in_doubt)
    ended.error = 'It was cancelled before anyone said whether its write had happened.';
  if ('error' in ending) {
    ended.error = ending.error;
    if (step[HANDLERS[ending.status]] === 'continue') ended.tolerated = true;
    else halt(progress, step, ending.status, item === WHOLE_STEP ? ending.error : `Item ${item}: ${ending.error}`);
  }
  progress.put(ended, { result: 'result' in ending ? ending.result : undefined });

  const whole = progress.steps.get(step.id);
  if (state.item === WHOLE_STEP || state.entry || !whole?.loop) return;
  const loop = {
    ...whole.loop,
    ended: whole.loop.ended + 1,
    bytes: whole.loop.bytes + ('bytes' in ending ? ending.bytes : 0),
  };
  if ('error' in ending) loop.setback ??= ending.status;
  if (loop.bytes > LIMITS.loop_result_bytes) {
    halt(
      progress,
      step,
      'failed',
      `The loop's results are larger than the limit of ${megabytes(LIMITS.loop_result_bytes)}.`,
    );
  }
  progress.put({ ...whole, loop, effect: whole.effect === 'write' ? 'write' : state.effect });
}
