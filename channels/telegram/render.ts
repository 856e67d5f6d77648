import type { InlineKeyboardMarkup } from 'grammy/types';
import { inRows } from '../../core/chat/cards.ts';
import type { Button, Card, Tone } from '../../core/chat/cards.ts';
import { CUT_NOTE, fitCard } from '../../core/chat/fit.ts';
import type { Room } from '../../core/chat/fit.ts';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
const escapeCode = (character: string): string => ENTITIES[character] ?? character;
// Outside code, Telegram makes a mention of any @name. A word joiner, which does not show, prevents that.
const escape = (character: string): string => (character === '@' ? '@\u2060' : escapeCode(character));
const escaped = (text: string): string => Array.from(text, escape).join('');

function anchor(url: string, label?: string): string {
  const href = Array.from(url, escapeCode).join('');
  return `<a href="${href}">${label ?? href}</a>`;
}

const ROOM: Room = { title: 200, block: 3400, total: 3400, escape, escapeCode };

// A row never wraps: more would squeeze their labels out of sight on a phone.
const BUTTONS_IN_A_ROW = 3;

// Telegram has no colours.
const MARKS: Record<Tone, string> = { waiting: '🟡', good: '🟢', bad: '🔴', again: '🟣', quiet: '⚪' };
const SIGNS: Record<Button['style'], string> = { default: '', primary: '✓ ', destructive: '✗ ' };

export interface TelegramMessage {
  text: string;
  parse_mode: 'HTML';
  link_preview_options: { is_disabled: true };
  reply_markup: InlineKeyboardMarkup;
}

/** The author's words are a quotation, so that they cannot pass for Tollgate's. */
export function telegramMessage(card: Card): TelegramMessage {
  const { title, body, fields, facts, code, buttons, mentions, cut, whole, link } = fitCard(card, ROOM);
  const lines = (list: typeof fields): string[] => list.map(({ label, value }) => `<b>${label}:</b> ${value}`);
  const words = [...(body ? [body] : []), ...lines(fields)].join('\n');
  // Telegram will not link to a local address, so the command is always given too.
  const way = whole?.url ? ` ${anchor(whole.url, 'See it whole')}, or run` : ' See it whole with';
  const parts = [
    `${MARKS[card.tone]} <b>${title}</b>`,
    words && code ? `<blockquote>${words}</blockquote>` : words,
    code && `<b>${code.label}</b>\n<pre>${code.text}</pre>`,
    cut && `<i>${CUT_NOTE}</i>${whole ? `${way} <code>${whole.command}</code>` : ''}`,
    lines(facts).join('\n'),
    link && `${link.label}: ${anchor(link.url)}`,
    mentions
      .map(({ account, name }) => `<a href="tg://user?id=${account}">${escaped(name.slice(0, 30))}</a>`)
      .join(', '),
  ];
  return {
    text: parts.filter(Boolean).join('\n\n'),
    parse_mode: 'HTML',
    link_preview_options: { is_disabled: true },
    reply_markup: {
      inline_keyboard: inRows(
        buttons.map(({ label, style, action }) => ({ text: SIGNS[style] + label, callback_data: action })),
        BUTTONS_IN_A_ROW,
      ),
    },
  };
}
