// The joiners stay, as emoji and several scripts need them.
const UNSEEN = /(?!\u200c|\u200d)[\p{Cc}\p{Cf}\p{Cs}\u2028\u2029]/gu;
const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Shows control, direction and invisible characters as escapes, so that text from a run cannot redraw what an approver sees. */
export const plain = (text: string): string =>
  text.replace(UNSEEN, (character) => (character === '\n' ? '\\n' : character.split('').map(escaped).join('')));

export const plainLines = (text: string): string => text.split(/\r?\n/).map(plain).join('\n');

/** Still the same JSON value, with nothing in it hidden. */
export const visibleJson = (value: unknown): string => plainLines(JSON.stringify(value, null, 2));
