import { hashOf, sha256 } from '../json.ts';
import type { Json, JsonObject } from '../json.ts';
import { expand } from '../members/roles.ts';
import type { Directory } from '../members/roles.ts';
import { deciders } from '../policy/terms.ts';
import type { Terms } from '../policy/terms.ts';
import { timestamp } from '../time.ts';
import type { Approval, ApprovalState, ApprovalStatus, WinningDecision } from './schema.ts';

type Derived =
  'status' | 'args_hash' | 'votes' | 'winning_decision' | 'superseded_by' | 'claimed_at' | 'delivery_failures';
type Timed = 'requested_at' | 'expires_at' | 'escalate_at' | 'escalated_to' | 'remind_at';
type Essential = 'id' | 'source' | 'title' | 'tool' | 'reason' | 'terms' | 'requested_by';
export type ApprovalRequest = Pick<ApprovalState, Essential> & Partial<Omit<ApprovalState, Derived | Timed>>;

/** The same question always gets the same id, so asking it again after a crash cannot make a second approval. */
export const approvalId = (...question: Json[]): string => `apr_${sha256(JSON.stringify(question)).slice(0, 20)}`;

const nextReminder = ({ remind_every_ms }: Terms, now: number): string | null =>
  remind_every_ms === undefined ? null : timestamp(now + remind_every_ms);

export function newApproval(request: ApprovalRequest, args: JsonObject, now: number): ApprovalState {
  const { expires_after_ms, escalate_after_ms = Infinity } = request.terms;
  return {
    run_id: null,
    goal_id: null,
    automation: null,
    step_id: null,
    item: null,
    agent: null,
    summary: null,
    fields: [],
    decisions: ['approve', 'reject'],
    choices: [],
    supersedes: null,
    spend: { tokens: 0, cost: 0, caps: [] },
    ...request,
    status: 'pending',
    args_hash: hashOf(args),
    votes: [],
    winning_decision: null,
    requested_at: timestamp(now),
    expires_at: timestamp(now + expires_after_ms),
    escalate_at: escalate_after_ms < expires_after_ms ? timestamp(now + escalate_after_ms) : null,
    escalated_to: null,
    remind_at: nextReminder(request.terms, now),
    delivery_failures: [],
    superseded_by: null,
    claimed_at: null,
  };
}

const STATUS_AFTER: Record<WinningDecision['decision'], ApprovalStatus> = {
  approve: 'approved',
  policy_approve: 'approved',
  reject: 'rejected',
  rework: 'reworked',
  edit: 'superseded',
  expire: 'expired',
  cancel: 'cancelled',
};

export const settled = (approval: ApprovalState, winning_decision: WinningDecision): ApprovalState => ({
  ...approval,
  status: STATUS_AFTER[winning_decision.decision],
  winning_decision,
});

/** When time alone next changes a pending approval. */
export const dueAt = ({ escalate_at, escalated_to, remind_at, expires_at }: ApprovalState): number =>
  Math.min(...[escalated_to ? null : escalate_at, remind_at, expires_at].map((at) => (at ? Date.parse(at) : Infinity)));

/** The approval as time has left it: expired, escalated, due for a reminder, or the very same object. */
export function aged(approval: ApprovalState, directory: Directory, now: number): ApprovalState {
  if (approval.status !== 'pending' || now < dueAt(approval)) return approval;
  const { terms, escalate_at, escalated_to, expires_at } = approval;
  if (now >= Date.parse(expires_at)) {
    return settled(approval, { decision: 'expire', actor: null, reason: null, decided_at: expires_at });
  }
  const escalates = escalate_at !== null && now >= Date.parse(escalate_at);
  return {
    ...approval,
    escalated_to: escalated_to ?? (escalates ? expand(directory, terms.escalate_to) : null),
    remind_at: nextReminder(terms, now),
  };
}

export const approversOf = (directory: Directory, { terms, requested_by }: ApprovalState): string[] =>
  deciders(directory, { ...terms, requested_by });

export function present(directory: Directory, state: ApprovalState, args: JsonObject | null): Approval {
  const { terms, edit, ...shown } = state;
  const { risk, quorum, exclude_requester } = terms;
  return { ...shown, args, risk, quorum, exclude_requester, approvers: approversOf(directory, state) };
}
