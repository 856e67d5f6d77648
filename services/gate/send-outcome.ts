import type { Failure, Outcome } from '../../core/calls/outcome.ts';
import {
  attachAttempts,
  createUncertainWriteApproval,
  describeUnknownOutcome,
} from '../../core/calls/uncertain-write.ts';
import { getGatewayWrite } from '../../core/gate/calls.ts';
import type { Sending } from '../../core/gate/calls.ts';
import type { McpResult } from '../../core/gate/results.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Transaction } from '../../store/transaction.ts';
import { openApproval } from '../approvals/record.ts';
import { decideAfterFailure, formatFailure, recordAttemptOutcome } from '../calls/ledger.ts';
import type { Tenant } from '../tenant.ts';
import { endCall, moveTo } from './record.ts';
import type { Standing } from './record.ts';

/** The gateway passes an `isError` result on whole, and keeps its text out of the ledger. */
const TOOL_ERROR_FAILURE: Failure = { kind: 'refused', effect: 'unknown', message: 'The tool reported an error.' };

/** Records how an attempt ended, and what follows for its call. Returns the time of the retry, if there is to be one. */
export async function completeSend(
  tx: Transaction,
  { redact }: Tenant,
  standing: Standing,
  sending: Sending,
  outcome: Outcome,
  /** `can_retry` is false when no process holds the arguments. */
  { can_retry }: { can_retry: boolean },
): Promise<number | undefined> {
  const { call, approval } = standing;
  const failure =
    'failure' in outcome ? outcome.failure : (outcome.result as McpResult).isError ? TOOL_ERROR_FAILURE : undefined;
  const error = failure && formatFailure(redact, failure);
  await recordAttemptOutcome(tx, sending.id, failure ? { failure } : outcome, { error });

  const stage = (await tx.gateCalls.find('id', call.id))?.stage;
  if (stage?.is !== 'sending' || stage.id !== sending.id) return undefined;

  const attempts = failure ? await tx.writeAttempts.listByWrite([getGatewayWrite(call).write_id]) : [];
  const failed = {
    ...sending,
    attempts: can_retry ? sending.attempts : Infinity,
    approval_id: approval.id,
    call_id: sending.id,
  };
  const decision = failure && decideAfterFailure(attempts, failed, failure);
  if (decision?.action === 'retry' && can_retry) {
    const retry_at = tx.now + decision.delay_ms;
    await moveTo(tx, standing, { is: 'asking', earlier: { attempts: sending.attempts, retry_at } });
    return retry_at;
  }
  if (decision?.action === 'ask') {
    const { args = null } = (await tx.approvals.find(approval.id)) ?? {};
    await openUncertainWrite(tx, standing, args, describeUnknownOutcome(approval.tool));
  } else if ('result' in outcome) {
    const ending = failure ? 'failed' : 'succeeded';
    await tx.gateCalls.keepResult(call.id, outcome.result);
    await endCall(tx, standing, { outcome: ending, message: `The call ${ending}. Its result is no longer kept.` });
  } else await endCall(tx, standing, { outcome: 'failed', message: error ?? '' });
  return undefined;
}

/** Replaces the call's approval with an uncertain write. Without `args`, it cannot offer `run_again`. */
export async function openUncertainWrite(
  tx: Transaction,
  { call, approval }: Standing,
  args: JsonObject | null,
  reason?: string,
): Promise<Standing> {
  const question = attachAttempts(
    createUncertainWriteApproval(approval, { reason, may_run_again: args !== null }, tx.now),
    await tx.writeAttempts.listByWrite([getGatewayWrite(call).write_id]),
  );
  await openApproval(tx, { state: question, args });
  await tx.approvals.eraseArguments(approval.id);
  await tx.approvals.close(approval.id);
  tx.emit('gate.in_doubt', { run_id: approval.run_id, approval_id: approval.id }, { question_id: question.id });
  return moveTo(tx, { call: { ...call, approval_id: question.id }, approval: question }, { is: 'asking' });
}
