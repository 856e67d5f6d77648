import type { Approval } from '../../core/approvals/schema.ts';
import { describeSpend } from '../../core/budgets/rules.ts';
import { approvalCard, cardText } from '../../core/chat/cards.ts';
import type { Card } from '../../core/chat/cards.ts';
import { clip, CUT_NOTE } from '../../core/chat/fit.ts';
import { DECISIONS_PATH, draftOf, PROTOCOL } from '../../core/chat/hitl.ts';
import type { Dispatch } from '../../core/chat/hitl.ts';
import { approvalLink, wholeCardUrl } from '../../core/chat/posts.ts';
import type { Post } from '../../core/chat/posts.ts';
import { accountOf } from '../../core/chat/routing.ts';
import type { Directory } from '../../core/members/roles.ts';
import { timestamp } from '../../core/time.ts';

// A Teams card holds about 28 KB, and a character may take three bytes.
const CODE_CHARACTERS = 6000;
const WORD_CHARACTERS = 2000;

/** Made only of what never changes, because a dispatch may be sent twice, and either copy answered. */
function bodyOf(approval: Approval, public_url: string, post_id: string): string {
  const { id, risk, reason, requested_by, args_hash, choices } = approval;
  const { title, body, fields, code } = approvalCard(approval, 0);
  const words = clip(cardText({ title, body, fields, tone: 'waiting' }), WORD_CHARACTERS);
  const link = approvalLink(public_url, id);
  const call = clip(code?.text ?? '', CODE_CHARACTERS);
  return [
    words.text,
    `${approval.tool}\n${call.text}`,
    ...(words.cut || call.cut ? [`${CUT_NOTE} See it whole: ${wholeCardUrl(public_url, post_id)}`] : []),
    `Risk: ${risk}; ${reason}\nAsked by: ${requested_by}\nSpend: ${describeSpend(approval.spend)}\nArguments: ${args_hash}`,
    `${link.label}: ${link.url}`,
    `With your own token: tollgate approve ${id}${choices.length > 0 ? ` --choice ${choices.join('|')}` : ''}`,
  ].join('\n\n');
}

export function dispatchOf(
  directory: Directory,
  public_url: string,
  { id, content }: Post,
  approval: Approval,
): Dispatch {
  const { run_id, automation, step_id, requested_at, expires_at, risk, quorum, votes, spend, choices, decisions } =
    approval;
  const [run, today] = ['run', 'day'].map((scope) => spend.caps.find((cap) => cap.scope === scope));
  const isQuestion = approval.source === 'question';
  return {
    protocol: PROTOCOL,
    approval_id: id,
    run_id: run_id ?? approval.goal_id ?? '',
    pipeline: automation ?? approval.source,
    step: step_id ?? approval.tool,
    issued_at: requested_at,
    expires_at,
    risk,
    quorum: { required: quorum, collected: votes.length },
    approvers: approval.approvers.flatMap((member) => accountOf(directory, member, 'relay') ?? []),
    ...draftOf(bodyOf(approval, public_url, id)),
    budget: {
      spent_pipeline: spend.cost,
      cap_pipeline: run?.max_cost,
      spent_today: today?.cost,
      cap_today: today?.max_cost,
    },
    // The protocol cannot carry a choice, and carries text only with `adjust`.
    actions: [
      ...(choices.length === 0 && !isQuestion ? [{ verb: 'approve' }] : []),
      { verb: 'skip' },
      ...(decisions.includes('rework') || isQuestion ? [{ verb: 'adjust', accepts: 'text' as const }] : []),
    ],
    callback: { url: public_url + DECISIONS_PATH, nonce: content.kind === 'card' ? content.nonce : '' },
  };
}

/** A message that asks for nothing. */
export function noticeOf(run_id: string, card: Card, now: number): Dispatch {
  const awaited = card.mentions?.length ? `\n\nFor: ${card.mentions.map(({ account }) => account).join(', ')}` : '';
  const { text, cut } = clip(cardText(card), CODE_CHARACTERS);
  const rest = cut && card.whole ? `\n\n${CUT_NOTE} See it whole: ${card.whole.command}` : '';
  return {
    protocol: PROTOCOL,
    approval_id: '',
    run_id,
    pipeline: '-',
    step: 'notify',
    issued_at: timestamp(now),
    expires_at: timestamp(now),
    quorum: { required: 0, collected: 0 },
    ...draftOf(text + rest + awaited),
    actions: [],
    callback: { url: '', nonce: '' },
  };
}
