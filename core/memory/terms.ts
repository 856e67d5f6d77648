import { LRUCache } from 'lru-cache';
import { stemmer } from 'stemmer';
import type { Note } from './schema.ts';

const STOP_WORDS = new Set(
  `a about am an and any are as at be been being but by can could did do does for from had has have he her here him
   his how i if in into is it its me my of on or our ours please s shall she should so some t than that the their them
   then there these they this those to us was we were what when where which who whom whose why will with would you your`.split(
    /\s+/,
  ),
);
const LONGEST_TERM = 40;
const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}ー';
const WORD = new RegExp(`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])+`, 'gu');

/** Empty for a word that says nothing. "IT" and "US" are names. */
const stems = new LRUCache<string, string>({
  max: 50_000,
  maxSize: 1_000_000,
  sizeCalculation: (_, word) => word.length,
  memoMethod(word) {
    const lower = Array.from(word.toLowerCase()).slice(0, LONGEST_TERM).join('');
    return STOP_WORDS.has(lower) && !/^(IT|US)$/.test(word) ? '' : stemmer(lower);
  },
});

/** Scripts without spaces are indexed by overlapping pairs of characters. */
function pairs(run: string): string[] {
  const characters = Array.from(run);
  return characters.length === 1 ? characters : characters.slice(1).map((next, i) => `${characters[i] ?? ''}${next}`);
}

/**
 * What a text is indexed and searched by, in order. A term holds only letters and digits,
 * so no text can become either store's query syntax.
 */
export function termsOf(text: string): string[] {
  const plain = text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC');
  const terms: string[] = [];
  for (const [word, unspaced] of plain.matchAll(WORD)) {
    for (const term of unspaced ? pairs(unspaced) : [stems.memo(word)]) if (term) terms.push(term);
  }
  return terms;
}

export const termsOfNote = ({ title, text }: Pick<Note, 'title' | 'text'>): string[] =>
  termsOf(`${title ?? ''}\n${text}`);
