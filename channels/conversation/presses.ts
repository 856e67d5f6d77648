import { setTimeout as sleep } from 'node:timers/promises';
import { Decision } from '../../core/approvals/schema.ts';
import { describeOutcome, voteCount } from '../../core/approvals/wording.ts';
import { PROFILES } from '../../core/chat/authority.ts';
import { ANSWER_PROMPT, parseAction, REASON_PROMPT, rejectionCard, saying } from '../../core/chat/cards.ts';
import type { Card } from '../../core/chat/cards.ts';
import { parseShape } from '../../core/documents/shape.ts';
import { Refusal } from '../../core/errors.ts';
import { decide, requireOpenTo } from '../../services/approvals/decide.ts';
import type { Caller, Tenant } from '../../services/tenant.ts';
import { requireMember } from './speaker.ts';
import type { Standing } from './speaker.ts';

/** Ask for a reason, then press `action` again with it. */
export interface Question {
  prompt: typeof REASON_PROMPT;
  action: string;
  approval_id: string;
}

export type Reply = Card | Question;

const LOOKUP_MS = 1000;

function requireDecider(standing: Standing): Caller {
  if (!PROFILES[standing.bounds.profile].decides)
    throw new Refusal('forbidden', 'Nothing can be decided in a public channel.');
  return requireMember(standing);
}

export async function vote(tenant: Tenant, standing: Standing, id: string, decision: Decision): Promise<Card> {
  const approval = await decide(tenant, requireDecider(standing), id, parseShape('The decision', Decision, decision));
  return saying(
    approval.status === 'pending'
      ? `Your vote is counted: ${voteCount(approval)}.`
      : `${id} is ${describeOutcome(approval)}`,
  );
}

export async function answerPress(tenant: Tenant, standing: Standing, action: string, reason?: string): Promise<Reply> {
  const press = parseAction(action);
  if (!press) throw new Refusal('malformed', 'This button is not one of Tollgate’s.');
  const { verb, approval_id, choice } = press;
  if (verb === 'approve') return vote(tenant, standing, approval_id, { decision: 'approve', choice });
  if (verb === 'confirm_reject') return vote(tenant, standing, approval_id, { decision: 'reject' });
  if ((verb === 'rework' || verb === 'answer') && reason !== undefined)
    return vote(tenant, standing, approval_id, { decision: verb === 'answer' ? 'approve' : verb, reason });

  // A dialog can open only at once, so a slow store does not hold it up. The vote that follows is checked in full.
  await Promise.race([
    requireOpenTo(tenant, requireDecider(standing), approval_id),
    sleep(LOOKUP_MS, undefined, { ref: false }),
  ]);
  if (verb === 'keep') return saying(`${approval_id} stays open.`);
  if (verb === 'reject') return rejectionCard(approval_id);
  return { prompt: verb === 'answer' ? ANSWER_PROMPT : REASON_PROMPT, action, approval_id };
}
