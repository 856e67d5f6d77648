import { kindOf } from '../documents/shape.ts';
import { Refusal } from '../errors.ts';
import { formatNumber, isNumber, isObject } from '../json.ts';
import type { Json } from '../json.ts';
import type { Path } from '../problems.ts';
import { getBudget } from './budget.ts';
import type { Budget } from './budget.ts';
import { compileExpression } from './cel.ts';
import type { Scope } from './cel.ts';

/** Text around expressions: there is always one more literal than there are sources. */
export interface Template {
  literals: string[];
  sources: string[];
}

const OPEN = '${{';

export const isTemplate = (value: unknown): value is `${string}${typeof OPEN}${string}` =>
  typeof value === 'string' && value.includes(OPEN);

export function parseTemplate(text: string): Template {
  const template: Template = { literals: [], sources: [] };
  let from = 0;
  for (let open = text.indexOf(OPEN); open >= 0; open = text.indexOf(OPEN, from)) {
    const close = closingBraces(text, open + OPEN.length);
    template.literals.push(text.slice(from, open));
    template.sources.push(text.slice(open + OPEN.length, close).trim());
    from = close + 2;
  }
  template.literals.push(text.slice(from));
  return template;
}

/** An expression may hold braces of its own, in maps and in strings. */
function closingBraces(text: string, from: number): number {
  const tokens = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[{}]/g;
  tokens.lastIndex = from;
  let depth = 0;
  for (let token = tokens.exec(text); token; token = tokens.exec(text)) {
    if (depth === 0 && text.startsWith('}}', token.index)) return token.index;
    if (token[0] === '{') depth++;
    if (token[0] === '}') depth--;
  }
  throw new Refusal('invalid', 'This "${{" has no closing "}}".');
}

export const standsAlone = ({ literals }: Template): boolean => literals.length === 2 && literals.join('') === '';

export function evaluateAsText(source: string, scope: Scope, budget: Budget): string {
  const value = compileExpression(source).evaluate(scope, budget);
  if (value === null) throw new Refusal('invalid', `\`${source}\` is null, which cannot be part of a text.`);
  return asText(value);
}

export const asText = (value: Json): string =>
  typeof value === 'string' ? value : isNumber(value) ? formatNumber(value) : JSON.stringify(value);

/** Evaluates every `${{ }}` in a value, once. Alone in its string, an expression keeps its type. */
export function render(value: Json, scope: Scope, budget = getBudget(scope)): Json {
  if (Array.isArray(value)) return value.map((item) => render(item, scope, budget));
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, v]) => [key, render(v, scope, budget)]));
  if (!isTemplate(value)) return value;
  const template = parseTemplate(value);
  if (standsAlone(template)) return compileExpression(template.sources[0] ?? '').evaluate(scope, budget);
  return String.raw(
    { raw: template.literals },
    ...template.sources.map((source) => evaluateAsText(source, scope, budget)),
  );
}

/** `if`, `check`, `when` and `for_each` can only be expressions, so their braces are optional. */
export function soleExpression(text: string): string {
  if (!text.includes(OPEN)) return text.trim();
  const template = parseTemplate(text.trim());
  if (!standsAlone(template)) throw new Refusal('invalid', 'Put the whole expression inside one "${{ }}".');
  return template.sources[0] ?? '';
}

export function holds(condition: string | boolean, scope: Scope, budget = getBudget(scope)): boolean {
  if (typeof condition === 'boolean') return condition;
  const source = soleExpression(condition);
  const value = compileExpression(source).evaluate(scope, budget);
  if (typeof value !== 'boolean')
    throw new Refusal('invalid', `\`${source}\` gave ${kindOf(value)}, not true or false.`);
  return value;
}

export function* templatesIn(value: unknown, path: Path = []): Generator<{ text: string; path: Path }> {
  if (isTemplate(value)) yield { text: value, path };
  else if (Array.isArray(value)) for (const [i, item] of value.entries()) yield* templatesIn(item, [...path, i]);
  else if (isObject(value)) for (const [key, item] of Object.entries(value)) yield* templatesIn(item, [...path, key]);
}
