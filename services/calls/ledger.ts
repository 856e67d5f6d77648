import type { ApprovalState } from '../../core/approvals/schema.ts';
import { createAttempt, needsResendDecision } from '../../core/calls/attempts.ts';
import type { Idempotency, LedgerEntry, LogicalWrite } from '../../core/calls/attempts.ts';
import { getAttemptEffect } from '../../core/calls/outcome.ts';
import type { Failure, Outcome } from '../../core/calls/outcome.ts';
import { getRetryDecision } from '../../core/calls/retries.ts';
import type { FailedCall, RetryDecision } from '../../core/calls/retries.ts';
import type { Retry } from '../../core/automations/schema.ts';
import { whyNotCovered } from '../../core/grants/cover.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Verdict } from '../../core/policy/judge.ts';
import { strictest } from '../../core/policy/terms.ts';
import { timestamp } from '../../core/time.ts';
import type { AttemptCompletion } from '../../store/tables/write-attempts.ts';
import type { Transaction } from '../../store/transaction.ts';
import type { Tool } from '../../tools/tool.ts';
import type { Tenant } from '../tenant.ts';
import type { ToolCall } from './tool-call.ts';

// Every write of a step, a loop item, an agent and the gateway passes through these functions, in this order:
// planAttempt, claimAttempt, InFlightCallRegistry.start, recordAttemptOutcome and, after a failure, decideAfterFailure.

const MAX_ERROR_CHARACTERS = 1000;

export const formatFailure = (redact: (text: string) => string, { message }: Pick<Failure, 'message'>): string =>
  redact(message).slice(0, MAX_ERROR_CHARACTERS);

export const getIdempotency = ({ declared }: Tool, { idempotent }: Verdict): Idempotency =>
  idempotent ? (declared?.idempotent ? 'any_arguments' : 'same_arguments') : 'none';

/** False if a rule or a grant gave `approval`, and no longer covers its call. `verdict` is from the current policy. */
export async function isReleaseInForce(
  { config, store }: Pick<Tenant, 'config' | 'store'>,
  approval: ApprovalState,
  args: JsonObject,
  verdict: Verdict,
): Promise<boolean> {
  const { rule } = approval.winning_decision ?? {};
  if (rule === undefined || verdict.gate !== 'ask') return true;
  const grant = await store.read.grants.find(rule);
  const call = { ...approval, terms: strictest([approval.terms, verdict.terms]) };
  // `approval` has already spent its use, so `max_uses` does not apply.
  return grant !== undefined && whyNotCovered(config, { ...grant, uses: 0 }, call, args, Date.now()) === undefined;
}

/** An attempt that has its number and idempotency key, and lacks only the id of its call. */
export type PlannedAttempt = Omit<LedgerEntry, 'id'>;

/** The next attempt under `approval`. Undefined if a person must first answer an uncertain write. */
export function planAttempt(
  write: LogicalWrite,
  earlier: LedgerEntry[],
  approval: ApprovalState,
  idempotency: Idempotency,
): PlannedAttempt | undefined {
  if (needsResendDecision(earlier, approval, idempotency)) return undefined;
  return createAttempt(write, earlier, approval, timestamp(Date.now()));
}

/** Stores the attempt as `unknown` before it is sent. False, with nothing stored, if another caller claimed `approval`. */
export async function claimAttempt(
  tx: Transaction,
  { claim, effect }: Pick<ToolCall, 'claim' | 'effect'>,
  approval: ApprovalState,
  attempt: PlannedAttempt,
): Promise<boolean> {
  if (approval.claimed_at === null && !(await tx.approvals.claim(approval.id, tx.at))) return false;
  // A gated read spends its approval, but needs no ledger entry.
  if (effect === 'write') await tx.writeAttempts.add({ ...attempt, id: claim.id });
  return true;
}

/** `details` holds the redacted error, and the result if `mark_done` is to be able to reuse it. */
export function recordAttemptOutcome(
  tx: Transaction,
  call_id: string,
  outcome: Outcome,
  details: Pick<AttemptCompletion, 'error' | 'result'>,
): Promise<void> {
  return tx.writeAttempts.complete(call_id, { effect: getAttemptEffect(outcome), ended_at: tx.at, ...details });
}

/** Whether an attempt under `approval_id` has an unknown effect, on which no person has decided. */
export const hasUnknownAttempt = (attempts: LedgerEntry[], approval_id: string | undefined): boolean =>
  attempts.some((attempt) => attempt.approval_id === approval_id && attempt.effect === 'unknown');

export function decideAfterFailure(
  attempts: LedgerEntry[],
  failed: Omit<FailedCall, 'has_unknown_attempt'> & { approval_id?: string; call_id?: string },
  failure: Failure,
  retry?: Retry,
): RetryDecision {
  const earlier = attempts.filter(({ id }) => id !== failed.call_id);
  return getRetryDecision(
    { ...failed, has_unknown_attempt: hasUnknownAttempt(earlier, failed.approval_id) },
    failure,
    retry,
  );
}
