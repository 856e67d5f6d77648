import { randomUUID } from 'node:crypto';
import { approvalId, newApproval, settled } from '../../core/approvals/lifecycle.ts';
import type { ApprovalState } from '../../core/approvals/schema.ts';
import { mayHaveApplied, needsResendDecision } from '../../core/calls/attempts.ts';
import type { Idempotency, LedgerEntry } from '../../core/calls/attempts.ts';
import { attachAttempts, createUncertainWriteApproval } from '../../core/calls/uncertain-write.ts';
import type { Config } from '../../core/config/schema.ts';
import { notFound } from '../../core/errors.ts';
import { endingOf, getGatewayWrite, isAcknowledged, isJoinable } from '../../core/gate/calls.ts';
import type { Ending, GateCall, Stage } from '../../core/gate/calls.ts';
import { hashOf } from '../../core/json.ts';
import { POLICY } from '../../core/members/roles.ts';
import type { Verdict } from '../../core/policy/judge.ts';
import { unreachableQuorum } from '../../core/policy/terms.ts';
import type { Transaction } from '../../store/transaction.ts';
import { ageApproval, openApproval, wakeKeeper } from '../approvals/record.ts';
import { underGrant } from '../grants/apply.ts';
import { denied } from './proposal.ts';
import type { Proposal } from './proposal.ts';

// Every change to an outside agent's call goes through this file, so none can end and leave its arguments behind.

/** A call, with the approval that now speaks for it. */
export interface Standing {
  call: GateCall;
  approval: ApprovalState;
}

/** Joins the call that this request repeats, or opens one. Gives a denial if it can do neither. */
export async function joinOrOpen(
  tx: Transaction,
  config: Config,
  { subject, args, verdict }: Proposal,
  idempotency: Idempotency = 'none',
): Promise<(Standing & { is_new?: true }) | Verdict> {
  const request_hash = hashOf(subject);
  const earlier = await tx.gateCalls.find('request_hash', request_hash);
  const joined = earlier && (await catchUp(tx, config, earlier));
  if (joined && isJoinable(joined.call, config.gate, tx.now)) return joined;

  const { requested_by: member, tool } = subject;
  const { terms, reason, rule } = verdict;
  const outOfReach = unreachableQuorum(config, { ...terms, requested_by: member });
  if (outOfReach) return denied(verdict, 'quorum', outOfReach);

  const id = approvalId(randomUUID());
  const asked = newApproval({ ...subject, id, title: `${member}: ${tool}`, reason, terms }, args, tx.now);
  const attempts = joined ? await listUnacknowledgedAttempts(tx, joined.call) : [];
  const approval = needsResendDecision(attempts, asked, idempotency)
    ? attachAttempts(createUncertainWriteApproval(asked, { id, may_run_again: true }, tx.now), attempts)
    : verdict.gate === 'release'
      ? settled(asked, { decision: 'policy_approve', actor: POLICY, reason, rule, decided_at: tx.at })
      : await underGrant(tx, config, asked, args);
  const isPending = approval.status === 'pending';
  const { max_pending } = config.gate;
  if (isPending && (await tx.gateCalls.countOpen(member)) >= max_pending)
    return denied(verdict, 'max_pending', `${member} already has ${max_pending} calls waiting, which is the limit`);

  await openApproval(tx, { state: approval, args: isPending ? args : null });
  const write_id = attempts[0]?.write_id ?? null;
  const call: GateCall = { id, source: subject.source, member, approval_id: id, write_id, stage: { is: 'asking' } };
  await tx.gateCalls.add(call, request_hash);
  return { call, approval, is_new: true };
}

/** The attempts of an ended call, if one may have taken effect and the agent was not told of a success. */
async function listUnacknowledgedAttempts(tx: Transaction, call: GateCall): Promise<LedgerEntry[]> {
  if (call.source !== 'gateway' || isAcknowledged(call)) return [];
  const attempts = await tx.writeAttempts.listByWrite([getGatewayWrite(call).write_id]);
  return attempts.some(mayHaveApplied) ? attempts : [];
}

/** Undefined if an edit or a later question has replaced `approval`, whose arguments are then erased. */
export async function findCallByApproval(
  tx: Transaction,
  config: Config,
  approval: ApprovalState,
): Promise<Standing | undefined> {
  const call = await findCallBeforeEdits(tx, approval);
  const standing = call && (await catchUp(tx, config, call));
  if (standing?.approval.id === approval.id) return standing;
  await tx.approvals.eraseArguments(approval.id);
  return undefined;
}

async function findCallBeforeEdits(tx: Transaction, { id, supersedes }: ApprovalState): Promise<GateCall | undefined> {
  const [edited] = await tx.approvals.states(supersedes ? [supersedes] : []);
  return edited ? findCallBeforeEdits(tx, edited) : tx.gateCalls.find('approval_id', id);
}

/** Another member's call looks like one that does not exist. */
export async function standingOf(
  tx: Transaction,
  config: Config,
  member: string,
  id: string,
  source: GateCall['source'],
): Promise<Standing> {
  const call = await tx.gateCalls.find('id', id);
  if (call?.member !== member || call.source !== source) throw notFound('call of yours with the id', id);
  return catchUp(tx, config, call);
}

/** Applies what people and time have done to a call. So no answer depends on its workflow having run yet. */
export async function catchUp(tx: Transaction, config: Config, call: GateCall): Promise<Standing> {
  const stored = await latestEdit(tx, call.approval_id);
  const approval = await ageApproval(tx, config, stored);
  if (approval.status !== stored.status) wakeKeeper(tx, approval);
  const ending = call.stage.is === 'asking' && endingOf(approval, config.gate, tx.now);
  return ending ? endCall(tx, { call, approval }, ending) : { call, approval };
}

export async function latestEdit(tx: Transaction, id: string): Promise<ApprovalState> {
  const [approval] = await tx.approvals.states([id]);
  if (!approval) throw new Error(`${id} is missing from the store.`);
  return approval.superseded_by ? latestEdit(tx, approval.superseded_by) : approval;
}

export async function moveTo(tx: Transaction, { call, approval }: Standing, stage: Stage): Promise<Standing> {
  const moved = { ...call, stage };
  await tx.gateCalls.save(moved);
  return { call: moved, approval };
}

export async function endCall(
  tx: Transaction,
  standing: Standing,
  ending: Ending & { claim_key?: string },
): Promise<Standing> {
  const { id: approval_id, run_id, requested_by, tool, args_hash } = standing.approval;
  await tx.approvals.eraseArguments(approval_id);
  tx.emit('gate.ended', { run_id, approval_id }, { outcome: ending.outcome, requested_by, tool, args_hash });
  return moveTo(tx, standing, { is: 'ended', at: tx.now, ...ending });
}

/** Notes that the agent is being told how its call ended. */
export async function markTold(tx: Transaction, standing: Standing): Promise<void> {
  const { stage } = standing.call;
  if (stage.is === 'ended' && stage.told_at === undefined) await moveTo(tx, standing, { ...stage, told_at: tx.now });
}
