import { OWNER_LOST_FAILURE } from '../../../core/calls/outcome.ts';
import type { Outcome } from '../../../core/calls/outcome.ts';
import type { CallRef, StepState } from '../../../core/runs/state.ts';
import type { Transaction } from '../../../store/transaction.ts';
import { formatFailure, recordAttemptOutcome } from '../../calls/ledger.ts';
import type { Tenant } from '../../tenant.ts';

// A call that outlasts its activity leaves its outcome in the store, for whichever process advances the run next.

export async function recordCallOutcome(
  tx: Transaction,
  { redact }: Pick<Tenant, 'redact'>,
  run_id: string,
  ref: CallRef,
  outcome: Outcome,
): Promise<void> {
  await tx.steps.recordOutcome(run_id, ref, outcome);
  const details = 'result' in outcome ? { result: outcome.result } : { error: formatFailure(redact, outcome.failure) };
  await recordAttemptOutcome(tx, ref.call_id, outcome, details);
}

/** Undefined while the call may still be running. */
export async function findCallOutcome(
  { calls, store }: Pick<Tenant, 'calls' | 'store'>,
  run_id: string,
  { step_id, item, call }: StepState,
): Promise<Outcome | undefined> {
  if (!call || calls.get(call.id)) return undefined;
  const found = await store.read.steps.findCall(run_id, { step_id, item, call_id: call.id });
  return found?.outcome ?? (calls.isAbandoned(call) ? { failure: OWNER_LOST_FAILURE } : undefined);
}
