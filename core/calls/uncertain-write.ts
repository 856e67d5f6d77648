import { approvalId, newApproval } from '../approvals/lifecycle.ts';
import type { ApprovalRequest } from '../approvals/lifecycle.ts';
import type { Approval, ApprovalState } from '../approvals/schema.ts';
import { UNCERTAIN_CHOICES } from '../approvals/votes.ts';
import { isSameCall, mayHaveApplied, toWriteAttempt } from './attempts.ts';
import type { CallIdentity, LedgerEntry } from './attempts.ts';
import type { WriteAttempt } from './schema.ts';

const MAX_DESCRIBED_ATTEMPTS = 3;

const EFFECT_LABELS = {
  applied: 'took effect',
  unknown: 'may or may not have taken effect',
  not_applied: 'had no effect',
};

export const describeUnknownOutcome = (tool: string): string => `${tool} was sent, and its outcome is unknown.`;

export interface UncertainWriteOptions {
  /** Default: derived from the id of the approval that it follows. */
  id?: string;
  /** The first sentence. Default: `attachAttempts` derives it from the attempts. */
  reason?: string;
  may_run_again: boolean;
}

/** An approval that asks the approvers of `basis`, on its terms, whether to send its call again. */
export function createUncertainWriteApproval(
  basis: ApprovalState,
  { id = approvalId(basis.id, 'uncertain'), reason = '', may_run_again }: UncertainWriteOptions,
  now: number,
): ApprovalState {
  const request: ApprovalRequest = {
    ...basis,
    id,
    source: 'uncertain_write',
    reason,
    decisions: ['approve', 'reject'],
    choices: UNCERTAIN_CHOICES.filter((choice) => may_run_again || choice !== 'run_again'),
    supersedes: null,
    edit: undefined,
  };
  return { ...newApproval(request, {}, now), args_hash: basis.args_hash };
}

/** Lists `attempts` on the approval. Every surface shows `reason`, so the last relevant ones are described there too. */
export function attachAttempts(approval: ApprovalState, attempts: LedgerEntry[], note?: string): ApprovalState {
  const describeAttempt = (attempt: WriteAttempt): string => {
    const { number, tool, started_at, effect, error } = attempt;
    const difference =
      attempt.args_hash === approval.args_hash ? '' : ` with other arguments (see ${attempt.approval_id})`;
    const summary = `Attempt ${number}, ${tool}${difference} at ${started_at}, ${EFFECT_LABELS[effect]}`;
    return error ? `${summary}: ${error}` : `${summary}.`;
  };
  const relevant = attempts.filter(mayHaveApplied);
  const omittedCount = relevant.length - MAX_DESCRIBED_ATTEMPTS;
  const defaultReason = relevant.some((attempt) => isSameCall(attempt, approval))
    ? 'This write has been sent before.'
    : 'This exact call has no recorded effect, but a different call was sent for the same write.';
  const sentences = [
    approval.reason || defaultReason,
    ...(note ? [note] : []),
    ...(omittedCount > 0 ? [`${omittedCount} earlier attempts may have taken effect too.`] : []),
    ...relevant.slice(-MAX_DESCRIBED_ATTEMPTS).map(describeAttempt),
  ];
  return { ...approval, reason: sentences.join(' '), attempts: attempts.map(toWriteAttempt) };
}

/** The effects of the last relevant attempts, short enough for a chat field, where `reason` is truncated. */
export const summarizeAttempts = ({ attempts = [], ...call }: Pick<Approval, 'attempts'> & CallIdentity): string =>
  attempts
    .filter(mayHaveApplied)
    .slice(-MAX_DESCRIBED_ATTEMPTS)
    .map((attempt) => {
      const difference = isSameCall(attempt, call) ? '' : ', a different call,';
      return `Attempt ${attempt.number}${difference} ${EFFECT_LABELS[attempt.effect]}.`;
    })
    .join(' ');
