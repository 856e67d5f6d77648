import type { CompiledStep } from '../../../core/automations/compile.ts';
import type { Failure, Outcome } from '../../../core/calls/outcome.ts';
import { Refusal } from '../../../core/errors.ts';
import { holds } from '../../../core/expressions/template.ts';
import type { Json } from '../../../core/json.ts';
import type { StepState } from '../../../core/runs/state.ts';
import { decideAfterFailure, formatFailure, recordAttemptOutcome } from '../../calls/ledger.ts';
import { end } from './endings.ts';
import { openUncertainWrite } from './gates.ts';
import type { Progress } from './progress.ts';
import { enqueueLedgerChange, getLogicalWrite, loadAttempts } from './writes.ts';

export async function requireCheck(
  progress: Progress,
  step: CompiledStep,
  { item }: StepState,
  result: Json,
): Promise<void> {
  if (step.check === undefined) return;
  const scope = await progress.scope(step.reads, step, item);
  if (!holds(step.check, { ...scope, result, steps: { ...scope.steps, [step.id]: result } }))
    throw new Refusal('invalid', `The check is false: ${String(step.check)}`);
}

export async function applyCallOutcome(
  progress: Progress,
  step: CompiledStep,
  state: StepState,
  outcome: Outcome,
): Promise<void> {
  const recordAttempt = (failure?: Failure): void => {
    const { call, effect, approval_id = '' } = state;
    const approval = progress.approvals.get(approval_id);
    if (effect !== 'write' || !call || !approval) return;
    const details = {
      error: failure && formatFailure(progress.tenant.redact, failure),
      result: 'result' in outcome ? outcome.result : undefined,
    };
    const { write_id } = getLogicalWrite(progress.run, state, approval);
    enqueueLedgerChange(progress, write_id, (tx) => recordAttemptOutcome(tx, call.id, outcome, details));
  };

  if ('failure' in outcome) {
    recordAttempt(outcome.failure);
    await handleCallFailure(progress, step, state, outcome.failure);
    return;
  }
  try {
    await requireCheck(progress, step, state, outcome.result);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const failure = { kind: 'refused', message: error.message, effect: 'applied' } as const;
    recordAttempt(failure);
    await handleCallFailure(progress, step, state, failure);
    return;
  }
  recordAttempt();
  end(progress, step, state, { status: 'succeeded', ...outcome });
}

/** Schedules a retry, opens an uncertain write or fails the step. Returns the error as it is stored. */
export async function handleCallFailure(
  progress: Progress,
  step: CompiledStep,
  state: StepState,
  failure: Failure,
): Promise<string> {
  const error = formatFailure(progress.tenant.redact, failure);
  const failed = { ...state, call_id: state.call?.id };
  const decision = decideAfterFailure(await loadAttempts(progress, state), failed, failure, step.retry);
  if (decision.action === 'ask') await openUncertainWrite(progress, step, state, error);
  else if (decision.action === 'fail') end(progress, step, state, { status: 'failed', error });
  else {
    // A read that a restart interrupted does not count as an attempt.
    const attempts = state.attempts - Number(failure.kind === 'lost' && state.effect === 'read');
    const retry_at = Date.now() + decision.delay_ms;
    progress.put({ ...state, status: 'retrying', call: undefined, attempts, error, retry_at });
  }
  return error;
}
