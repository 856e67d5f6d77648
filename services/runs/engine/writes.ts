import { ownerOf } from '../../../core/agents/journal.ts';
import { deriveId, isInFlight, isSameCall } from '../../../core/calls/attempts.ts';
import type { CallIdentity, LedgerEntry, LogicalWrite } from '../../../core/calls/attempts.ts';
import { own } from '../../../core/json.ts';
import type { Json } from '../../../core/json.ts';
import type { RunState, StepKey, StepState } from '../../../core/runs/state.ts';
import type { Queries, Transaction } from '../../../store/transaction.ts';
import type { PlannedAttempt } from '../../calls/ledger.ts';
import type { Progress } from './progress.ts';

// Maps a run's steps, items and agents' calls to logical writes in the ledger.

export const getStepWriteId = (run_id: string, { step_id, item }: StepKey): string =>
  deriveId('write', run_id, step_id, item);

/** `entry` is set if an agent makes the call. */
export function getLogicalWrite(run: RunState, state: StepKey & { entry?: unknown }, call: CallIdentity): LogicalWrite {
  const owner = ownerOf(state);
  const stepWriteId = getStepWriteId(run.id, owner);
  return {
    write_id: state.entry ? deriveId('write', stepWriteId, call.tool, call.args_hash) : stepWriteId,
    owner_id: run.id,
    origin: { step_id: owner.step_id, round: run.round },
  };
}

/** Whether a retry has discarded the step that made `attempt`. */
export const isDiscarded = ({ discarded_steps }: RunState, { origin }: LedgerEntry): boolean =>
  origin !== undefined && origin.round < (own(discarded_steps, origin.step_id)?.round ?? 0);

/** For Tollgate's own tools: a `chat.post` that a retry runs again must post again, which its first key would prevent. */
export function renewKeyIfDiscarded({ discarded_steps }: RunState, attempt: PlannedAttempt): PlannedAttempt {
  const { write_id, args_hash, origin } = attempt;
  const round = origin && own(discarded_steps, origin.step_id)?.round;
  return round ? { ...attempt, idempotency_key: deriveId('key', write_id, args_hash, round) } : attempt;
}

/**
 * The attempts of this logical write, preceded by identical calls of discarded steps. Those are the same write under
 * another name: a step that a new version renamed, or an item whose index changed when its list was read again.
 */
export async function listRelatedAttempts(
  from: Queries,
  run: RunState,
  state: StepState,
  call: CallIdentity,
): Promise<LedgerEntry[]> {
  const { write_id } = getLogicalWrite(run, state, call);
  const identical = run.discarded_steps ? await from.writeAttempts.listByOwner(run.id, call) : [];
  return [
    ...identical.filter((attempt) => attempt.write_id !== write_id && isDiscarded(run, attempt)),
    ...(await from.writeAttempts.listByWrite([write_id])),
  ];
}

/** Commits first if the ledger has pending changes for this write. `call` defaults to that of the step's approval. */
export async function loadAttempts(
  progress: Progress,
  state: StepState,
  call: CallIdentity | undefined = progress.approvals.get(state.approval_id ?? ''),
): Promise<LedgerEntry[]> {
  const { run, tenant } = progress;
  const isFirstAttempt = run.round === 0 && state.attempts === 0 && !state.entry;
  if (state.effect !== 'write' || !call || isFirstAttempt) return [];
  if (progress.uncommittedWrites.has(getLogicalWrite(run, state, call).write_id)) await progress.commit();
  return listRelatedAttempts(tenant.store.read, run, state, call);
}

export function enqueueLedgerChange(progress: Progress, write_id: string, change: (tx: Transaction) => unknown): void {
  progress.uncommittedWrites.add(write_id);
  progress.alsoCommit(change);
}

/** An agent can propose one call twice in a reply. The second waits for the outcome of the first. */
export const isBeingSent = (progress: Progress, attempts: LedgerEntry[]): boolean =>
  attempts.some((attempt) => isInFlight(attempt) && progress.liveUnits().some(({ call }) => call?.id === attempt.id));

/** The result of the last applied attempt with these arguments, or null. */
export async function getAppliedResult(progress: Progress, state: StepState, call: CallIdentity): Promise<Json> {
  const attempts = await loadAttempts(progress, state, call);
  const applied = attempts.findLast((attempt) => attempt.effect === 'applied' && isSameCall(attempt, call));
  return (applied && (await progress.tenant.store.read.writeAttempts.getResult(applied.id))) ?? null;
}
