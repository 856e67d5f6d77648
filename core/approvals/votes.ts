import { GoalLimits } from '../budgets/schema.ts';
import { parseShape } from '../documents/shape.ts';
import { invalid, Refusal } from '../errors.ts';
import { hashOf } from '../json.ts';
import type { Directory } from '../members/roles.ts';
import { approversOf, settled } from './lifecycle.ts';
import { describeOutcome, isEditable } from './wording.ts';
import type { ApprovalState, Decision, Vote } from './schema.ts';

export const UNCERTAIN_CHOICES = ['run_again', 'mark_done', 'fail'] as const;

export function requireApprover(directory: Directory, approval: ApprovalState, member: string): void {
  const approvers = approversOf(directory, approval);
  if (approvers.includes(member)) return;
  if (approval.terms.exclude_requester && member === approval.requested_by) {
    throw new Refusal('forbidden', `${member} asked for this, so someone else must decide ${approval.id}.`);
  }
  throw new Refusal(
    'forbidden',
    `${member} may not decide ${approval.id}. Ask ${approvers.slice(0, 20).join(', ') || 'an admin'}.`,
  );
}

export const alreadySettled = (approval: ApprovalState): Refusal =>
  new Refusal('already_settled', `${approval.id} is already ${describeOutcome(approval).replace(/\.$/, '')}.`, {
    current_status: approval.status,
    winning_decision: approval.winning_decision,
    superseded_by: approval.superseded_by,
  });

export function requireVotable(directory: Directory, approval: ApprovalState, member: string): void {
  requireApprover(directory, approval, member);
  if (approval.status !== 'pending') throw alreadySettled(approval);
}

/** Refuses a decision that this approval does not offer. */
export function requireOffered(
  { source, decisions, choices }: ApprovalState,
  { decision, reason, args, choice, value }: Decision,
): void {
  const refuse = (key: string, message: string): never => {
    throw invalid('The decision', [{ path: [key], message }]);
  };
  if (!decisions.includes(decision))
    refuse('decision', 'This approval has no step to run again. Approve, edit or reject it.');
  if (decision === 'rework' && !reason?.trim()) refuse('reason', 'Say what should change.');
  if (args && (decision !== 'approve' || !isEditable({ source })))
    refuse('args', 'Only approving a call that Tollgate will make can edit its arguments.');
  if (decision === 'approve' && choices.length > 0) {
    if (!choices.includes(choice ?? '')) refuse('choice', `Choose one of: ${choices.join(', ')}.`);
  } else if (choice !== undefined) refuse('choice', 'This decision takes no choice.');
  const takesValue = source === 'wait' ? decision === 'approve' : ['mark_done', 'raise'].includes(choice ?? '');
  if (value !== undefined && !takesValue) refuse('value', 'This decision takes no value.');
  if (value !== undefined && source === 'budget') parseShape('The new limits', GoalLimits, value);
  if (source === 'question' && decision === 'approve' && !reason?.trim())
    refuse('reason', 'Give the answer as the reason.');
}

/**
 * A relay holds the secret that vouches for every one of its users, so it could speak for a whole quorum.
 * Its word counts for one vote at most, and never at high risk. It may always reject, as its silence would.
 */
export function requireWithinHearsay({ id, terms, votes }: ApprovalState, { member, decision }: Vote): void {
  if (decision === 'approve' && votes.some((vote) => vote.member === member)) return;
  const vouched = votes.some((vote) => vote.member !== member && vote.credential.id.startsWith('channel:relay:'));
  if (decision === 'reject' || (terms.risk !== 'high' && !vouched)) return;
  const why = vouched ? 'the relay has cast its one vote' : 'the risk is high';
  const message = `Not counted, because ${why}. ${member} must decide ${id} with their own token or chat account.`;
  throw new Refusal('forbidden', message, { needs_confirmation: true });
}

const answerOf = ({ decision, choice, value }: Vote): string => hashOf({ decision, choice, value });

/**
 * Counts a vote on a pending approval. A member has one vote, and their latest stands.
 * Approving takes a quorum of the same answer; one vote of any other kind settles it.
 */
export function countVote(directory: Directory, approval: ApprovalState, vote: Vote): ApprovalState {
  requireVotable(directory, approval, vote.member);
  const answer = answerOf(vote);
  if (approval.votes.some((cast) => cast.member === vote.member && answerOf(cast) === answer)) return approval;

  const votes = [...approval.votes.filter(({ member }) => member !== vote.member), vote];
  const approvers = approversOf(directory, approval);
  const agreeing = votes.filter((cast) => approvers.includes(cast.member) && answerOf(cast) === answer);
  if (vote.decision === 'approve' && agreeing.length < approval.terms.quorum) return { ...approval, votes };
  const { decision, member: actor, reason, at: decided_at, choice, value } = vote;
  return settled({ ...approval, votes }, { decision, actor, reason, decided_at, choice, value });
}

/** All that `awaits` and the inbox's `source` look at. Approvals that share it wait for the same people, whatever the config. */
export function audienceOf({ source, terms, requested_by, votes, escalated_to }: ApprovalState): string {
  const { approver_lists, capability = null, exclude_requester } = terms;
  const voters = votes.map(({ member }) => member).sort();
  return hashOf([source, approver_lists, capability, exclude_requester && requested_by, voters, escalated_to]).slice(
    -24,
  );
}

export const awaits = (directory: Directory, approval: ApprovalState, member: string): boolean =>
  !approval.votes.some((vote) => vote.member === member) &&
  (approversOf(directory, approval).includes(member) || (approval.escalated_to?.includes(member) ?? false));
