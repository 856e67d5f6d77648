import type { types } from '@slack/bolt';
import { COLOURS } from '../../core/chat/cards.ts';
import type { Button, Card, Field } from '../../core/chat/cards.ts';
import { CUT_NOTE, fitCard } from '../../core/chat/fit.ts';
import type { FittedCard, Room } from '../../core/chat/fit.ts';
import type { Question } from '../conversation/presses.ts';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };
const escape = (character: string): string => ENTITIES[character] ?? character;
const ROOM: Room = { title: 150, block: 2900, total: 9000, escape, escapeCode: escape };

// `*`, `_` and `~` have no escape, so nobody's text but ours is ever mrkdwn.
const plainText = (text: string): types.PlainTextElement => ({ type: 'plain_text', text, emoji: false });
const section = (text: string): types.SectionBlock => ({ type: 'section', text: plainText(text) });
const grid = (fields: Field[]): types.SectionBlock[] =>
  fields.length === 0
    ? []
    : [{ type: 'section', fields: fields.map(({ label, value }) => plainText(`${label}\n${value}`)) }];
const ownWords = (text: string): types.ContextBlock => ({
  type: 'context',
  elements: [{ type: 'mrkdwn', text, verbatim: true }],
});

function button({ action, label, style, confirm }: Button): types.Button {
  const value = confirm?.action ?? action;
  return {
    type: 'button',
    text: plainText(label),
    action_id: value,
    value,
    style: style === 'default' ? undefined : style === 'primary' ? 'primary' : 'danger',
    confirm: confirm && {
      title: plainText(confirm.title),
      text: plainText(confirm.body),
      confirm: plainText(label),
      deny: plainText('Keep it open'),
      style: 'danger',
    },
  };
}

function mainBlocks({
  title,
  body,
  fields,
  code,
  buttons,
  mentions,
  cut,
  whole,
  link,
}: FittedCard): types.KnownBlock[] {
  const way = whole?.url ? `<${whole.url}|See it whole>.` : whole ? `See it whole with \`${whole.command}\`.` : '';
  const notes = [cut && `${CUT_NOTE} ${way}`, link && `<${link.url}|${link.label}>`].filter(Boolean).join(' ');
  const pings = mentions.map(({ account }) => `<@${account}>`).join(' ');
  return [
    { type: 'header', text: plainText(title) },
    ...(body ? [section(body)] : []),
    ...grid(fields),
    ...(code
      ? [
          { type: 'divider' } as const,
          { type: 'context' as const, elements: [plainText(code.label)] },
          section(code.text),
        ]
      : []),
    ...(notes ? [ownWords(notes)] : []),
    ...(pings ? [ownWords(pings)] : []),
    ...(buttons.length > 0 ? [{ type: 'actions' as const, elements: buttons.map(button) }] : []),
  ];
}

export interface SlackMessage {
  text: string;
  mrkdwn: false;
  blocks: types.KnownBlock[];
  attachments: types.MessageAttachment[];
}

/** Only an attachment can have a colour, so the facts go in one. */
export function slackMessage(card: Card): SlackMessage {
  const fitted = fitCard(card, ROOM);
  const color = `#${COLOURS[card.tone].toString(16).padStart(6, '0')}`;
  const attachments = fitted.facts.length > 0 ? [{ color, fallback: fitted.title, blocks: grid(fitted.facts) }] : [];
  return {
    text: fitted.code || fitted.facts.length > 0 ? fitted.title : (fitted.body ?? fitted.title),
    mrkdwn: false,
    blocks: mainBlocks(fitted),
    attachments,
  };
}

function viewBlocks(card: Card): types.KnownBlock[] {
  const fitted = fitCard(card, ROOM);
  return [...mainBlocks(fitted), ...grid(fitted.facts)];
}

export const homeView = (cards: Card[]): types.HomeView => ({ type: 'home', blocks: cards.flatMap(viewBlocks) });

export const noticeModal = (card: Card): types.ModalView => ({
  type: 'modal',
  title: plainText('Tollgate'),
  close: plainText('Close'),
  blocks: viewBlocks(card).slice(1),
});

export const REASON_FORM = 'reason';

export const reasonModal = ({ prompt, action }: Question): types.ModalView => ({
  type: 'modal',
  callback_id: REASON_FORM,
  private_metadata: action,
  title: plainText(prompt.title),
  submit: plainText(prompt.submit),
  blocks: [
    {
      type: 'input',
      block_id: REASON_FORM,
      label: plainText(prompt.label),
      element: { type: 'plain_text_input', action_id: REASON_FORM, multiline: true, max_length: 3000 },
    },
  ],
});
