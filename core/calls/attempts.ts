import type { ApprovalState } from '../approvals/schema.ts';
import { sha256 } from '../json.ts';
import type { Json } from '../json.ts';
import type { WriteAttempt } from './schema.ts';

/** One step or item of one run, one distinct call of an agent, or one request to the gateway with its repeats. */
export interface LogicalWrite {
  write_id: string;
  /** The run or gateway call with which retention deletes an attempt. */
  owner_id: string;
  /** Absent for the gateway. */
  origin?: { step_id: string; round: number };
}

export type LedgerEntry = WriteAttempt & LogicalWrite;

export type CallIdentity = Pick<WriteAttempt, 'tool' | 'args_hash'>;

export const deriveId = (prefix: string, ...parts: Json[]): string =>
  `${prefix}_${sha256(JSON.stringify(parts)).slice(0, 32)}`;

export const mayHaveApplied = ({ effect }: WriteAttempt): boolean => effect !== 'not_applied';

export const isInFlight = ({ ended_at }: WriteAttempt): boolean => ended_at === null;

export const isSameCall = (left: CallIdentity, right: CallIdentity): boolean =>
  left.tool === right.tool && left.args_hash === right.args_hash;

export const toWriteAttempt = ({ write_id, owner_id, origin, ...attempt }: LedgerEntry): WriteAttempt => attempt;

/** How far policy lifts the rule that a write is sent once. Built-in idempotent tools are safe with any arguments. */
export type Idempotency = 'none' | 'same_arguments' | 'any_arguments';

/** Whether an earlier attempt forbids sending `approval`'s call until a person answers an uncertain write. */
export function needsResendDecision(
  attempts: WriteAttempt[],
  approval: Pick<ApprovalState, 'id' | 'source' | 'attempts'> & CallIdentity,
  idempotency: Idempotency,
): boolean {
  const wasShown = (attempt: WriteAttempt): boolean =>
    approval.source === 'uncertain_write' &&
    // An approval stored before the ledger existed has no list, and concerns every attempt that preceded it.
    (approval.attempts?.some(({ id }) => id === attempt.id) ?? attempt.approval_id !== approval.id);
  const isSafeToRepeat = (attempt: WriteAttempt): boolean =>
    idempotency === 'any_arguments'
      ? attempt.tool === approval.tool
      : idempotency === 'same_arguments' && isSameCall(attempt, approval);
  return attempts.some((attempt) => mayHaveApplied(attempt) && !wasShown(attempt) && !isSafeToRepeat(attempt));
}

/** The next attempt of `write`, as it is stored before it is sent. */
export function createAttempt(
  write: LogicalWrite,
  earlier: LedgerEntry[],
  approval: Pick<ApprovalState, 'id'> & CallIdentity,
  started_at: string,
): Omit<LedgerEntry, 'id'> {
  const { tool, args_hash } = approval;
  const own = earlier.filter(({ write_id }) => write_id === write.write_id);
  const isRepeated = (attempt: WriteAttempt): boolean => isSameCall(attempt, approval);
  // A derived key is also the same after a restore that lost the earlier attempts. The key of another logical write
  // is inherited only where a person is asked, or two new identical writes would share it unnoticed.
  const { idempotency_key = deriveId('key', write.write_id, tool, args_hash) } =
    own.findLast(isRepeated) ?? earlier.filter(mayHaveApplied).findLast(isRepeated) ?? {};
  const number = (own.at(-1)?.number ?? 0) + 1;
  const call = { tool, args_hash, idempotency_key, approval_id: approval.id };
  return { ...write, ...call, number, effect: 'unknown', started_at, ended_at: null };
}
