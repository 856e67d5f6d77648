import type { Approval, ApprovalStatus } from '../approvals/schema.ts';
import { describeAsker, describeOutcome, erasedNote, timeLeft, voteCount } from '../approvals/wording.ts';
import { describeSpend } from '../budgets/rules.ts';
import { summarizeAttempts } from '../calls/uncertain-write.ts';
import type { Run, RunStatus } from '../runs/schema.ts';
import { plain, visibleJson } from '../visible.ts';
import { approvalLink, threadOf } from './posts.ts';
import type { Link } from './posts.ts';

export type Tone = 'waiting' | 'good' | 'bad' | 'again' | 'quiet';

export const COLOURS: Record<Tone, number> = {
  waiting: 0xf59e0b,
  good: 0x10b981,
  bad: 0xef4444,
  again: 0x6366f1,
  quiet: 0x6b7280,
};

export interface Field {
  label: string;
  value: string;
}

export interface Button {
  /** What a press sends back. It carries no authority, as a client can send any. */
  action: string;
  label: string;
  style: 'default' | 'primary' | 'destructive';
  /** For a platform with dialogs of its own, which then sends `confirm.action`. */
  confirm?: { title: string; body: string; action: string };
}

/** Everything that Tollgate says in chat. All of its text is plain text. */
export interface Card {
  title: string;
  body?: string;
  /** The author's. Adapters keep them apart from `facts`, so that one cannot pass for the other. */
  fields?: Field[];
  facts?: Field[];
  code?: { label: string; text: string };
  tone: Tone;
  buttons?: Button[];
  reason_prompt?: typeof REASON_PROMPT;
  /** Messages with one key share a thread or topic. */
  thread_key?: string;
  /** Where the whole text is, in case it has to be cut. */
  whole?: { url?: string; command: string };
  /** Always one of Tollgate's own addresses. */
  link?: Link;
  /** The only accounts that it may ping. */
  mentions?: { account: string; name: string }[];
}

export const inRows = <T>(buttons: T[], width: number): T[][] =>
  Array.from({ length: Math.ceil(buttons.length / width) }, (_, row) => buttons.slice(row * width, (row + 1) * width));

export const saying = (body: string): Card => ({ title: 'Tollgate', body, tone: 'quiet' });

export const REASON_PROMPT = { title: 'Send back', label: 'What should change?', submit: 'Send back' };

export const ANSWER_PROMPT = { title: 'Answer', label: 'Your answer', submit: 'Send' };

export type Press = {
  verb: 'approve' | 'reject' | 'confirm_reject' | 'keep' | 'rework' | 'answer';
  approval_id: string;
  choice?: string;
};

export const actionOf = ({ verb, approval_id, choice }: Press): string =>
  [verb, approval_id, ...(choice ? [choice] : [])].join(':');

export function parseAction(action: string): Press | undefined {
  const [, verb, approval_id = '', choice] =
    /^(approve|reject|confirm_reject|keep|rework|answer):([\w-]{1,100})(?::(\w{1,30}))?$/.exec(action) ?? [];
  return verb ? { verb: verb as Press['verb'], approval_id, choice } : undefined;
}

const APPROVAL_TONES: Record<ApprovalStatus, Tone> = {
  pending: 'waiting',
  approved: 'good',
  rejected: 'bad',
  reworked: 'again',
  superseded: 'again',
  expired: 'quiet',
  cancelled: 'quiet',
};

const sentence = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
const REJECTION = 'The call will not be made. This cannot be undone.';

function buttonsOf({ id: approval_id, source, choices, decisions }: Approval): Button[] {
  const button = (label: string, style: Button['style'], verb: Press['verb'], choice?: string): Button => ({
    label,
    style,
    action: actionOf({ verb, approval_id, choice }),
  });
  const confirm = { title: 'Reject this?', body: REJECTION, action: actionOf({ verb: 'confirm_reject', approval_id }) };
  const reject = { ...button('Reject', 'destructive', 'reject'), confirm };
  const offered = choices.map((choice) =>
    button(sentence(choice.replaceAll('_', ' ').trim() || choice), 'default', 'approve', choice),
  );
  // Tollgate's own choices include a way to say no. An author's may not.
  if (choices.length > 0) return source === 'wait' ? [...offered, reject] : offered;
  return [
    source === 'question' ? button('Answer', 'primary', 'answer') : button('Approve', 'primary', 'approve'),
    ...(decisions.includes('rework') ? [button('Rework', 'default', 'rework')] : []),
    reject,
  ];
}

interface CardLinks {
  public_url?: string;
  /** Where the card's whole text is. */
  whole?: string;
}

export function approvalCard(approval: Approval, now: number, { public_url, whole }: CardLinks = {}): Card {
  const { id, status, args, spend, supersedes, expires_at } = approval;
  const pending = status === 'pending';
  const fact = (label: string, value: string | false | null): Field[] => (value ? [{ label, value }] : []);
  return {
    title: approval.source === 'uncertain_write' ? `Did this happen? ${approval.title}` : approval.title,
    body: approval.summary ?? undefined,
    fields: approval.fields,
    code: { label: approval.tool, text: args ? visibleJson(args) : erasedNote(approval) },
    facts: [
      ...fact('Status', pending ? 'Waiting for a decision' : sentence(describeOutcome(approval))),
      ...fact('Votes', (pending || approval.quorum > 1) && voteCount(approval)),
      // A card is not edited as time passes, so it also gives the moment.
      ...fact('Expires', pending && `in ${timeLeft(approval, now)} (${expires_at.slice(0, 16).replace('T', ' ')} UTC)`),
      ...fact('Risk', `${approval.risk}; ${approval.reason}`),
      ...fact('Earlier attempts', summarizeAttempts(approval)),
      ...fact('Asked by', describeAsker(approval)),
      ...fact('Spend', describeSpend(spend)),
      ...fact('Edited', supersedes && `The arguments differ from those of ${supersedes}. The title does not.`),
      ...fact('Approval', id),
    ],
    tone: APPROVAL_TONES[status],
    buttons: pending && !approval.content_hidden ? buttonsOf(approval) : [],
    reason_prompt: pending && approval.decisions.includes('rework') ? REASON_PROMPT : undefined,
    thread_key: threadOf(approval, id),
    whole: { url: whole, command: `tollgate pending ${id}` },
    link: public_url === undefined ? undefined : approvalLink(public_url, id),
  };
}

export const rejectionCard = (approval_id: string): Card => ({
  title: `Reject ${approval_id}?`,
  body: REJECTION,
  tone: 'bad',
  buttons: [
    { label: 'Yes, reject', style: 'destructive', action: actionOf({ verb: 'confirm_reject', approval_id }) },
    { label: 'Keep it open', style: 'default', action: actionOf({ verb: 'keep', approval_id }) },
  ],
});

export const reminderCard = (approval: Approval, now: number, mentions: Card['mentions']): Card => ({
  title: `Still waiting: ${approval.title}`,
  facts: [
    { label: 'Votes', value: voteCount(approval) },
    { label: 'Expires', value: `in ${timeLeft(approval, now)}` },
    { label: 'Approval', value: approval.id },
  ],
  tone: 'waiting',
  thread_key: threadOf(approval, approval.id),
  mentions,
});

const RUN_TONES: Record<RunStatus, Tone> = {
  running: 'waiting',
  waiting: 'waiting',
  paused: 'quiet',
  succeeded: 'good',
  failed: 'bad',
  rejected: 'bad',
  expired: 'quiet',
  cancelled: 'quiet',
};

export function runCard({ id, automation, status, steps, error, output, requested_by }: Run): Card {
  const ended = steps.filter(({ ended_at }) => ended_at).length;
  const underWay = steps.filter((step) => ['running', 'waiting', 'retrying'].includes(step.status));
  return {
    title: `${automation}: ${status}`,
    body: error ? `${error.step ?? 'The run'}: ${error.message}` : undefined,
    facts: [
      {
        label: 'Steps',
        value: [`${ended} of ${steps.length} ended`, ...underWay.map((step) => `${step.id} is ${step.status}`)].join(
          '; ',
        ),
      },
      { label: 'Run', value: `${id}, started by ${requested_by}` },
    ],
    code: output === null ? undefined : { label: 'Result', text: visibleJson(output) },
    tone: RUN_TONES[status],
    thread_key: id,
    whole: { command: `tollgate runs ${id}` },
  };
}

/** A card as text alone, with nothing cut. */
export const cardText = ({ title, body, fields = [], code, facts = [], link }: Card): string =>
  [
    plain(title),
    [...(body?.split('\n') ?? []), ...fields.map(({ label, value }) => `${label}: ${value}`)]
      .map((line) => `> ${plain(line)}`)
      .join('\n'),
    code && `${code.label}\n${code.text}`,
    facts.map(({ label, value }) => `${label}: ${plain(value)}`).join('\n'),
    link && `${link.label}: ${link.url}`,
  ]
    .filter(Boolean)
    .join('\n\n');
