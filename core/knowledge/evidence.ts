import { MEMORY_LIMITS } from '../memory/schema.ts';
import { termsOf } from '../memory/terms.ts';
import { familyOf, REFERS_BACK } from './english.ts';
import { closedUp } from './question.ts';
import type { Need } from './question.ts';
import { statementsOf } from './statements.ts';
import type { Statement } from './statements.ts';

export interface Fetched {
  title: string;
  text: string;
}

export interface Evidence extends Statement {
  title: string;
  terms: string[];
  /** Of its nearest heading, or the line that introduces its list. */
  label: string[];
  /** Of its document's title, and all that it stands under. */
  setting: string[];
  /** The sentence before, if this one cannot be read without it. */
  leans_on?: Evidence;
}

const LONGEST_QUOTE = 1200;
const OFFERED = 60;
const IS_BARE = /^(?:yes|no)\W*$/i;

function leans(one: Evidence, before: Evidence): boolean {
  if (one.is_item || one.block !== before.block) return false;
  // "Silver sponsors receive four" repeats the shape of the sentence before, and leaves out what is counted.
  const shared = one.terms.filter((term) => before.terms.includes(term)).length;
  return REFERS_BACK.test(one.text) || IS_BARE.test(before.text) || (shared >= 2 && one.terms.length <= 2 * shared + 1);
}

export function* evidenceIn(documents: Fetched[]): Generator<Evidence> {
  const known = new Map<string, string[]>();
  const termsIn = (text: string): string[] => {
    const terms = known.get(text) ?? [
      ...new Set([...termsOf(closedUp(text)), ...(text.includes('-') ? termsOf(text) : [])]),
    ];
    known.set(text, terms);
    return terms;
  };
  for (const { title, text } of documents) {
    let before: Evidence | undefined;
    for (const statement of statementsOf(text)) {
      if (statement.text.length > LONGEST_QUOTE) {
        before = undefined;
        continue;
      }
      const above = [title, ...statement.headings, ...(statement.lead_in ? [statement.lead_in] : [])];
      const [terms, label, setting] = [statement.text, above.at(-1) ?? '', above.join('\n')].map(termsIn);
      const one: Evidence = { ...statement, title, terms: terms ?? [], label: label ?? [], setting: setting ?? [] };
      if (before && leans(one, before)) one.leans_on = before;
      yield (before = one);
    }
  }
}

export const holds = (terms: string[], term: string): boolean => familyOf(term).some((kin) => terms.includes(kin));

/** What a model may choose from: the statements that share most with the question, in the documents' order. */
export function shortlist(need: Need, evidence: Evidence[]): Evidence[] {
  const terms = need.terms.slice(0, MEMORY_LIMITS.query_terms);
  const count = (held: string[] = []): number => terms.filter((term) => holds(held, term)).length;
  const scored = evidence.map((one) => ({
    one,
    score: 2 * count(one.terms) + count(one.setting) + count(one.leans_on?.terms),
  }));
  const best = scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score);
  const offered = new Set(best.slice(0, OFFERED).map(({ one }) => one));
  return evidence.filter((one) => offered.has(one));
}
