import { plain, plainLines } from '../visible.ts';
import type { Card, Field } from './cards.ts';

/** A platform's limits, in UTF-16 units after escaping, and how it escapes one character. */
export interface Room {
  title: number;
  /** The most for the body, and for the code. */
  block: number;
  /** The most for all the text of one message, less what the adapter adds. */
  total: number;
  escape: (character: string) => string;
  escapeCode: (character: string) => string;
}

const CUT_MARK = '… [cut]';

const MOST_FIELDS = 8;
const LABEL = 40;
const VALUE = 200;

/** Escapes as much as fits. It never splits a character or an escape. */
export function clip(
  text: string,
  most: number,
  escape: Room['escape'] = (character) => character,
): { text: string; cut: boolean } {
  let whole = '';
  let roomForMark = '';
  for (const character of text) {
    whole += escape(character);
    if (whole.length > most) return { text: roomForMark + Array.from(CUT_MARK, escape).join(''), cut: true };
    if (whole.length <= most - CUT_MARK.length - 2) roomForMark = whole;
  }
  return { text: whole, cut: false };
}

export type FittedCard = Card & Required<Pick<Card, 'fields' | 'facts' | 'buttons' | 'mentions'>> & { cut: boolean };

/** The card with its text escaped and within the limits. What will run gets its room before the author's words do. */
export function fitCard(card: Card, room: Room): FittedCard {
  let left = room.total;
  let cut = false;
  const take = (text: string, most: number, { escape = room.escape, show = plain } = {}): string => {
    const limit = Math.max(Math.min(most, left), 2 * CUT_MARK.length);
    const clipped = clip(show(text.slice(0, limit + 2)), limit, escape);
    left -= clipped.text.length;
    cut ||= clipped.cut;
    return clipped.text;
  };
  // No platform accepts an empty text.
  const field = ({ label, value }: Field): Field => ({
    label: take(label.trim() || '-', LABEL),
    value: take(value.trim() || '-', VALUE),
  });

  const title = take(card.title.trim() || '-', room.title);
  const facts = (card.facts ?? []).map(field);
  const hasWords = Boolean(card.body) || Boolean(card.fields?.length);
  const code = card.code && {
    label: take(card.code.label, VALUE),
    text: take(card.code.text, Math.min(room.block, hasWords ? Math.floor(left * 0.7) : left), {
      escape: room.escapeCode,
      show: plainLines,
    }),
  };
  const fields: Field[] = [];
  for (const one of card.fields ?? []) {
    if (fields.length < MOST_FIELDS && left >= LABEL + VALUE) fields.push(field(one));
    else cut = true;
  }
  const body = card.body?.trim() ? take(card.body.trim(), room.block, { show: plainLines }) : undefined;
  const mentions = (card.mentions ?? []).slice(0, 10);
  return { ...card, title, body, fields, facts, code, buttons: card.buttons ?? [], mentions, cut };
}

export const CUT_NOTE = 'This is cut to fit.';

/** What one message holds on every platform. */
const PIECE = 2800;
const MOST_PIECES = 10;

/** The most that any platform's escaping makes of a character. */
const widthOf = (character: string): number =>
  character === '\n'
    ? 1
    : /[&<>"]/.test(character)
      ? 6
      : /[\\*_~`|#[\]:@-]/.test(character)
        ? 2
        : plain(character).length;

/** Splits a long text into messages, between lines or words where it can. The last is cut if there are too many. */
export function pieces(text: string): string[] {
  const found: string[] = [];
  let rest = text.trim();
  while (found.length < MOST_PIECES - 1) {
    let [end, width] = [0, 0];
    for (const character of rest) {
      if ((width += widthOf(character)) > PIECE) break;
      end += character.length;
    }
    if (end === rest.length) break;
    const at = ['\n', ' '].map((gap) => rest.lastIndexOf(gap, end)).find((gap) => gap > end / 2) ?? end;
    found.push(rest.slice(0, at));
    rest = rest.slice(at).trim();
  }
  return [...found, rest];
}
