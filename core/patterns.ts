import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';
import { messageOf, Refusal } from './errors.ts';
import { LIMITS } from './limits.ts';

/** An RE2 pattern, and whether the text must match it or must not. */
interface Clause {
  source: string;
  expected: boolean;
}

// An escape, a character class, the start of a lookahead, a parenthesis or an alternation.
const TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]?|\(\?[=!]|[()|]/gs;

const createPatternError = (source: string, cause: string): Refusal =>
  new Refusal('invalid', `The pattern ${JSON.stringify(source.slice(0, 100))} cannot be used: ${cause}.`);

/**
 * RE2 has no lookahead. One that follows a leading `^`, as in the e-mail and password patterns of many schemas, is a
 * separate match at the start of the text.
 */
export function parsePattern(source: string): Clause[] {
  if (source.length > LIMITS.pattern_characters)
    throw createPatternError(source, `it is longer than the limit of ${LIMITS.pattern_characters} characters`);
  const lookaheads: Clause[] = [];
  let restIndex = source.startsWith('^') ? 1 : -1;
  let depth = 0;
  let isInLookahead = false;
  for (const { 0: token, index } of source.matchAll(TOKEN)) {
    if (/^\\[1-9k]/.test(token)) throw createPatternError(source, 'a backreference cannot be matched in linear time');
    const isLookahead = token.startsWith('(?');
    if (isLookahead ? index !== restIndex : token === '|' && depth === 0 && lookaheads.length > 0)
      throw createPatternError(source, 'a lookahead must directly follow a leading ^, outside any alternation');
    isInLookahead ||= isLookahead;
    if (token.startsWith('(')) depth++;
    if (token === ')' && --depth === 0 && isInLookahead) {
      lookaheads.push({
        source: `^(?:${source.slice(restIndex + 3, index)})`,
        expected: source[restIndex + 2] === '=',
      });
      restIndex = index + 1;
      isInLookahead = false;
    }
  }
  if (lookaheads.length === 0) return [{ source, expected: true }];
  if (/^[*+?{]/.test(source.slice(restIndex))) throw createPatternError(source, 'a lookahead cannot be repeated');
  return [...lookaheads, { source: `^${source.slice(restIndex)}`, expected: true }];
}

/** JavaScript's long names for the Unicode categories in common use. RE2 has only the short ones. */
const CATEGORY_NAMES = new Map(
  Object.entries({
    Letter: 'L',
    Uppercase_Letter: 'Lu',
    Lowercase_Letter: 'Ll',
    Mark: 'M',
    Number: 'N',
    Decimal_Number: 'Nd',
    digit: 'Nd',
    Punctuation: 'P',
    Symbol: 'S',
    Separator: 'Z',
    Space_Separator: 'Zs',
    Control: 'Cc',
  }),
);
const PROPERTY_ESCAPE = /\\([pP])\{(?:(?:Script|sc|General_Category|gc)=)?(\w+)\}|\\./gs;

/** Rewrites JavaScript's syntax, which JSON Schema uses, as RE2's. RE2's own, such as `(?i)`, is left as it is. */
function translatePattern(source: string): string {
  let translated: string;
  try {
    // Given a RegExp, which is never run, the library also keeps `.` from matching a carriage return.
    translated = RE2JS.translateRegExp(new RegExp(source, 'u'));
  } catch {
    translated = RE2JS.translateRegExp(source);
  }
  return translated.replace(PROPERTY_ESCAPE, (escape, kind?: string, name: string = '') =>
    kind ? `\\${kind}{${CATEGORY_NAMES.get(name) ?? name}}` : escape,
  );
}

/** A regular expression that matches in time linear in the text. */
class Pattern {
  /** A match takes at most this many steps for each character. */
  readonly size: number;
  readonly #clauses: { engine: RE2JS; expected: boolean }[];

  constructor(source: string) {
    this.#clauses = parsePattern(source).map((clause) => {
      try {
        return { ...clause, engine: RE2JS.compile(translatePattern(clause.source), RE2JS.LOOKBEHINDS) };
      } catch (error) {
        throw createPatternError(source, messageOf(error).slice(0, 200));
      }
    });
    this.size = this.#clauses.reduce((sum, { engine }) => sum + engine.programSize(), 0);
    if (this.size > LIMITS.pattern_size)
      throw createPatternError(source, `it compiles to more than the limit of ${LIMITS.pattern_size} instructions`);
  }

  /** Each instruction, and each state that matching has added to the engine's cache, takes about a kilobyte at most. */
  get memoryKilobytes(): number {
    return this.#clauses.reduce((sum, { engine }) => sum + engine.re2().dfa.stateCount, this.size);
  }

  test(text: string): boolean {
    return this.#clauses.every(({ engine, expected }) => engine.test(text) === expected);
  }
}

const cache = new LRUCache<string, Pattern>({
  max: 2000,
  maxSize: 50_000,
  sizeCalculation: (pattern) => pattern.memoryKilobytes,
});

export const findCompiledPattern = (source: string): Pattern | undefined => cache.get(source);

export function compilePattern(source: string): Pattern {
  const pattern = cache.get(source) ?? new Pattern(source);
  cache.set(source, pattern);
  return pattern;
}

/** Set during a match. If it is still set afterwards, a timeout interrupted that engine, whose state is now unknown. */
let runningSource: string | undefined;

export function matchPattern(source: string, text: string): boolean {
  if (runningSource !== undefined) cache.delete(runningSource);
  const pattern = cache.get(source) ?? compilePattern(source);
  const { memoryKilobytes } = pattern;
  runningSource = source;
  const isMatch = pattern.test(text);
  runningSource = undefined;
  if (pattern.memoryKilobytes > memoryKilobytes) {
    cache.delete(source);
    cache.set(source, pattern);
  }
  return isMatch;
}
