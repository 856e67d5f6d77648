import { aged, approversOf, settled } from '../../core/approvals/lifecycle.ts';
import { ApprovalStatus } from '../../core/approvals/schema.ts';
import type { ApprovalState, Vote } from '../../core/approvals/schema.ts';
import { receiptFor } from '../../core/audit/receipts.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Directory } from '../../core/members/roles.ts';
import type { DecisionSignal } from '../../core/workflow-reports.ts';
import { keeperOf } from '../../core/workflows.ts';
import type { ApprovalRecord } from '../../store/tables/approvals.ts';
import type { Transaction } from '../../store/transaction.ts';

// Every change to an approval goes through this file, so none can miss its event or its receipt.

function announce(
  tx: Transaction,
  type: string,
  approval: ApprovalState,
  actor: string | null,
  more: JsonObject = {},
): number {
  const { id: approval_id, run_id, goal_id, source, step_id, tool, args_hash, terms } = approval;
  return tx.emit(
    `approval.${type}`,
    { actor, run_id, goal_id, approval_id },
    { source, step_id, tool, args_hash, risk: terms.risk, ...more },
  );
}

function announceOutcome(tx: Transaction, approval: ApprovalState, more: JsonObject = {}): number {
  const { decision = '', actor = null, rule } = approval.winning_decision ?? {};
  tx.record(receiptFor(approval));
  return announce(tx, approval.status, approval, actor, { decision, ...(rule && { rule }), ...more });
}

/** It may be settled from the start, by a rule or by the vote of its editor. Then nobody is asked. */
export async function openApproval(tx: Transaction, record: ApprovalRecord): Promise<void> {
  const { state } = record;
  const position =
    state.status === 'pending' ? announce(tx, 'requested', state, state.requested_by) : announceOutcome(tx, state);
  await tx.approvals.add(record, position);
  const keeper = keeperOf(state);
  // One that is settled from the start and keeps no arguments leaves a workflow nothing to do.
  if (keeper.id === state.id && (state.status === 'pending' || record.args)) tx.send({ kind: 'start', ...keeper });
}

/** The payload of the signal `decision`, if `tx` has settled the approval. `approval` may be its earlier state. */
function findDecision(tx: Transaction, { id, winning_decision }: ApprovalState): DecisionSignal | undefined {
  for (const { type, approval_id, actor, at } of tx.emitted) {
    const status = approval_id === id && ApprovalStatus.options.find((option) => type === `approval.${option}`);
    if (status) return { approval_id: id, status, actor, decided_at: winning_decision?.decided_at ?? at };
  }
  return undefined;
}

/** Signals the approval's workflow: with `decision` if `tx` has settled the approval, and otherwise with `wake`. */
export function wakeKeeper(tx: Transaction, approval: ApprovalState): void {
  tx.send({ kind: 'wake', ...keeperOf(approval), decision: findDecision(tx, approval) });
}

/** Stores a pending approval's next state: settled, escalated, or with one more vote. */
export async function changeApproval(
  tx: Transaction,
  before: ApprovalState,
  after: ApprovalState,
): Promise<ApprovalState> {
  if (after === before) return before;
  await tx.approvals.save(after);
  if (after.status !== 'pending')
    announceOutcome(tx, after, { waited_ms: Math.max(0, tx.now - Date.parse(after.requested_at)) });
  else if (after.escalated_to !== before.escalated_to)
    announce(tx, 'escalated', after, null, { to: after.escalated_to });
  else if (after.remind_at !== before.remind_at) announce(tx, 'reminded', after, null);
  else
    announce(tx, 'voted', after, after.votes.at(-1)?.member ?? null, {
      votes: after.votes.length,
      quorum: after.terms.quorum,
    });
  return after;
}

/** Expires or escalates an approval whose time has come. A timer and a late vote both come through here. */
export const ageApproval = (tx: Transaction, directory: Directory, approval: ApprovalState): Promise<ApprovalState> =>
  changeApproval(tx, approval, aged(approval, directory, tx.now));

export async function withdrawVotes(tx: Transaction, approval: ApprovalState, lapsed: Vote[]): Promise<ApprovalState> {
  if (lapsed.length === 0) return approval;
  const after = { ...approval, votes: approval.votes.filter((vote) => !lapsed.includes(vote)) };
  await tx.approvals.save(after);
  const members = lapsed.map(({ member }) => member);
  announce(tx, 'votes_withdrawn', after, null, { members, votes: after.votes.length, quorum: after.terms.quorum });
  return after;
}

/** Takes out the votes of those who may no longer decide. True if too few are left to approve it. */
export async function recount(tx: Transaction, directory: Directory, approval: ApprovalState): Promise<boolean> {
  const approvers = approversOf(directory, approval);
  const { quorum } = approval.terms;
  await withdrawVotes(
    tx,
    approval,
    approval.votes.filter(({ member }) => !approvers.includes(member)),
  );
  if (approvers.length >= quorum) return false;
  announce(tx, 'quorum_unreachable', approval, null, { approvers, quorum });
  return true;
}

/** Cancels an approval, or the edit that has replaced it, if that is still pending. */
export async function withdrawApproval(
  tx: Transaction,
  id: string,
  actor: string | null,
  reason: string,
): Promise<void> {
  const [approval] = await tx.approvals.states([id]);
  if (approval?.superseded_by) return withdrawApproval(tx, approval.superseded_by, actor, reason);
  if (approval?.status !== 'pending') return;
  await changeApproval(tx, approval, settled(approval, { decision: 'cancel', actor, reason, decided_at: tx.at }));
}
