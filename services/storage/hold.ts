import type { ApprovalState } from '../../core/approvals/schema.ts';
import { createAttempt } from '../../core/calls/attempts.ts';
import type { LogicalWrite } from '../../core/calls/attempts.ts';
import type { Failure } from '../../core/calls/outcome.ts';
import type { Config } from '../../core/config/schema.ts';
import { getGatewayWrite } from '../../core/gate/calls.ts';
import { newId } from '../../core/names.ts';
import { isLive, isUnderWay } from '../../core/runs/state.ts';
import type { RunState, StepState } from '../../core/runs/state.ts';
import type { Transaction } from '../../store/transaction.ts';
import type { Restoration } from '../../store/transfer/journal.ts';
import { recordAttemptOutcome } from '../calls/ledger.ts';
import { describeRestore, saveRestorePoint } from '../calls/restore-point.ts';
import { cardKey, refresh } from '../chat/board.ts';
import { catchUp, endCall, latestEdit } from '../gate/record.ts';
import { saveGoal } from '../goals/status.ts';
import { actOnRun } from '../runs/control.ts';
import { getLogicalWrite } from '../runs/engine/writes.ts';
import { suspendRestoredItems } from './suspension.ts';

const FORGOTTEN: Failure = { kind: 'lost', message: 'The store was restored from a copy that does not know.' };

/**
 * A restored store has forgotten what was done after its backup. So nothing that it holds may release a write until
 * a person has been told: not an approval, a vote, a grant, a rule or a schedule.
 */
export async function holdOpenWork(tx: Transaction, config: Config, { as_of }: Restoration): Promise<void> {
  const warning = describeRestore({ as_of });
  await saveRestorePoint(tx, { as_of, position: tx.emit('storage.restored', {}, { as_of }) });
  await holdRuns(tx);
  await holdGoals(tx);
  await endOutsideCalls(tx, config, `It was approved, but ${warning}. Check, and ask again if need be.`);
  for (const { state } of await tx.approvals.pending({})) {
    await tx.approvals.save({ ...state, votes: [], reason: `${warning}; ${state.reason}` });
    await refresh(tx, cardKey(state.id));
  }
  await suspendRestoredItems(tx);
}

async function holdRuns(tx: Transaction): Promise<void> {
  for (const { id } of await tx.runs.open()) {
    const run = await tx.runs.find(id);
    if (!run) continue;
    for (const state of await tx.steps.inPlay(id)) await markApprovedWriteUncertain(tx, run, state);
    if (run.status === 'paused' || !isUnderWay(run.status)) continue;
    await actOnRun(tx, run, 'pause', null);
    if (!run.goal_id) tx.emit('storage.held', { run_id: id });
  }
}

const releases = ({ status, source, winning_decision }: ApprovalState): boolean =>
  status === 'approved' && (source !== 'uncertain_write' || winning_decision?.choice === 'run_again');

/** Records that `approval`'s call may have been sent after the backup. Returns the id of that attempt. */
async function addForgottenAttempt(tx: Transaction, write: LogicalWrite, approval: ApprovalState): Promise<string> {
  const earlier = await tx.writeAttempts.listByWrite([write.write_id]);
  const inFlight = earlier.find(({ ended_at }) => ended_at === null);
  const id = inFlight?.id ?? newId('restored', tx.now);
  if (!inFlight) await tx.writeAttempts.add({ ...createAttempt(write, earlier, approval, tx.at), id });
  await recordAttemptOutcome(tx, id, { failure: FORGOTTEN }, { error: FORGOTTEN.message });
  return id;
}

/** An approved write that had not ended is stored as a call that was lost, so it becomes an uncertain write. */
async function markApprovedWriteUncertain(tx: Transaction, run: RunState, state: StepState): Promise<void> {
  if (state.effect !== 'write' || !state.approval_id || state.loop || state.agent || !isLive(state)) return;
  const approval = await latestEdit(tx, state.approval_id);
  if (!releases(approval)) return;
  await tx.approvals.claim(approval.id, tx.at);
  const { step_id, item } = state;
  const call_id = await addForgottenAttempt(tx, getLogicalWrite(run, state, approval), approval);
  const lost: StepState = {
    ...state,
    status: 'running',
    attempts: Math.max(1, state.attempts),
    approval_id: approval.id,
    idempotent: false,
    retry_at: undefined,
    call: { id: call_id, owner: 'restored', deadline: 0 },
  };
  await tx.steps.save(run.id, [{ state: lost }]);
  await tx.steps.recordOutcome(run.id, { step_id, item, call_id }, { failure: FORGOTTEN });
}

async function holdGoals(tx: Transaction): Promise<void> {
  for (const goal_id of await tx.goals.openIds()) {
    const goal = await tx.goals.find(goal_id);
    if (!goal || goal.is_paused) continue;
    await saveGoal(tx, goal, { ...goal, is_paused: true, reason: goal.reason ?? 'The store was restored.' }, null);
    tx.emit('storage.held', { goal_id });
  }
}

async function endOutsideCalls(tx: Transaction, config: Config, message: string): Promise<void> {
  for (const id of await tx.retention.finished.openCalls()) {
    const call = await tx.gateCalls.find('id', id);
    const standing = call && (await catchUp(tx, config, call));
    if (!standing || standing.call.stage.is === 'ended' || !releases(standing.approval)) continue;
    if (standing.call.source === 'gateway')
      await addForgottenAttempt(tx, getGatewayWrite(standing.call), standing.approval);
    await endCall(tx, standing, { outcome: 'in_doubt', message });
  }
}
