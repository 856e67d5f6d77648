import { MEMORY_LIMITS } from '../memory/schema.ts';
import { termsOf } from '../memory/terms.ts';
import { familyOf, oppositesOf, PAST, PERMISSION, REFERS_BACK, RELATIONS, VALUES } from './english.ts';
import type { Kind } from './english.ts';
import { holds } from './evidence.ts';
import type { Evidence } from './evidence.ts';
import type { Need } from './question.ts';
import { KNOWLEDGE_LIMITS } from './schema.ts';

/** Whether it holds the kind of value asked for, in words that the question does not have already. */
function hasValue({ terms }: Need, kind: Kind | undefined, { text }: Evidence): boolean {
  if (!kind) return true;
  const isNews = (value: string): boolean => !holds(terms, termsOf(value).at(-1) ?? '');
  const mustBeNews = ['place', 'name', 'someone', 'number'].includes(kind);
  return [...text.matchAll(VALUES[kind])].some(([value]) => !mustBeNews || isNews(value));
}

/** One word may be missing where the kind of answer is plain, and the rest of the question fixes the subject. */
function mayLack(need: Need, one: Evidence, missing: string[]): boolean {
  const [term = ''] = missing;
  if (missing.length > 1 || need.terms.length < 2) return false;
  if (term === need.category) return need.terms.length > 2 && hasValue(need, 'name', one);
  if (!need.verbs.includes(term)) return false;
  if (need.asks_permission) return PERMISSION.test(`${one.lead_in ?? ''} ${one.text}`);
  return need.kind !== undefined && !['name', 'someone', 'rule', 'reason'].includes(need.kind);
}

const needsEarlier = ({ terms }: Need, one: Evidence): boolean =>
  REFERS_BACK.test(one.text) || terms.some((term) => !holds([...one.terms, ...one.setting], term));

/** Zero unless the statement answers. Otherwise, higher the more directly it does. */
function support(need: Need, one: Evidence): number {
  const own = need.terms.filter((term) => holds(one.terms, term));
  const near = [...one.terms, ...(one.leans_on?.terms ?? [])];
  const absent = need.terms.filter((term) => !holds(near, term) && !holds(one.setting, term));
  const missing = absent.filter((term) => !RELATIONS.has(term));
  if (missing.length > 0 && !mayLack(need, one, missing)) return 0;
  const unsaid = need.terms.filter((term) => !own.includes(term));
  if (unsaid.flatMap(oppositesOf).some((term) => one.terms.includes(term) && !holds(need.terms, term))) return 0;
  if (!hasValue(need, need.kind, one) || one.text.endsWith('?') || one.text.endsWith(':')) return 0;
  // A heading that asks the same thing, as in a list of questions, vouches for what stands under it.
  const echoed = one.label.filter((term) => holds(need.terms, term)).length;
  const isHeaded = echoed > 0 && 2 * echoed >= one.label.length && need.terms.every((term) => holds(one.setting, term));
  const isAbout =
    own.some((term) => !RELATIONS.has(term)) || (need.kind && need.terms.some((term) => holds(near, term)));
  if (!isHeaded && (!isAbout || !need.counted.every((term) => holds(near, term)))) return 0;
  const exact = own.filter((term) => one.terms.includes(term)).length;
  const leading = own.some((term) => familyOf(term).includes(one.terms[0] ?? '')) ? 0.25 : 0;
  const phrases = own.filter((term, i) => i > 0 && one.terms[one.terms.indexOf(term) - 1] === own[i - 1]).length;
  const direct = own.length + exact / 2 + phrases / 2 + leading - (PAST.test(one.text) && !need.is_past ? 0.2 : 0);
  return (missing.length > 0 ? 1 : 100) + (isHeaded ? Math.max(direct, 2 * echoed) : direct);
}

/**
 * The statements that answer, or none. Every subject word of the question must be accounted for, so a question about
 * a neighbouring thing is refused, at the price of refusing some that only put it another way.
 */
export function chooseByRules(need: Need, evidence: Evidence[]): Evidence[] {
  if (need.terms.length > MEMORY_LIMITS.query_terms) return [];
  const scores = evidence.map((one) => support(need, one));
  const top = scores.reduce((most, score) => Math.max(most, score), 0);
  if (top === 0) return [];
  const best = evidence.filter((_, i) => scores[i] === top);
  const together = best.filter(({ title, block }) => title === best[0]?.title && block === best[0].block);
  const isList = together.every(({ is_item, terms }) => is_item && !need.terms.some((term) => holds(terms, term)));
  // One value is enough. A list is given whole, and so is a section that was asked for by its heading.
  const chosen = need.kind && !isList ? together.slice(0, 1) : together;
  const whole = chosen.flatMap((one) => (one.leans_on && needsEarlier(need, one) ? [one.leans_on, one] : one));
  return [...new Set(whole)].slice(0, KNOWLEDGE_LIMITS.sentences_per_answer);
}
