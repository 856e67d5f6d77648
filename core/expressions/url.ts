import { Refusal } from '../errors.ts';
import { isObject } from '../json.ts';
import type { Json, JsonObject } from '../json.ts';
import { getBudget } from './budget.ts';
import type { Budget } from './budget.ts';
import type { Scope } from './cel.ts';
import { evaluateAsText, isTemplate, parseTemplate, render, standsAlone } from './template.ts';

/** The scheme and host as the author wrote them; undefined when an expression supplies the whole URL. */
export function writtenOrigin(url: Json | undefined): string | undefined {
  if (typeof url !== 'string') return undefined;
  if (!isTemplate(url)) return url;
  const template = parseTemplate(url);
  if (standsAlone(template)) return undefined;
  const origin = /^[a-z][a-z\d+.-]*:\/\/[^/\\?#\s]+(?=[/?#])/i.exec(template.literals[0] ?? '')?.[0];
  if (origin) return origin;
  throw new Refusal(
    'invalid',
    'An expression cannot be part of the host. Write the host and a "/" first, or make the whole URL one expression.',
  );
}

// Stands for the start of each interpolated value while the segments are checked.
const MARK = '\0';

function renderUrl(url: string, scope: Scope, budget: Budget): Json {
  if (writtenOrigin(url) === undefined) return render(url, scope, budget);
  const { literals, sources } = parseTemplate(url);
  const values = sources.map(
    (source) => MARK + encodeURIComponent(Buffer.from(evaluateAsText(source, scope, budget)).toString()),
  );
  const marked = String.raw({ raw: literals }, ...values);
  for (const segment of (marked.split(/[?#]/)[0] ?? '').split(/[/\\]/)) {
    const text = segment.replaceAll(MARK, '');
    // An empty segment would turn a call on one item into a call on its whole collection.
    if (segment.includes(MARK) && /^(\.|%2e){0,2}$/i.test(text.trim())) {
      throw new Refusal(
        'invalid',
        `A value would make the URL's path segment "${text}", which changes where it leads.`,
      );
    }
  }
  return marked.replaceAll(MARK, '');
}

export function renderArguments(args: JsonObject | string, scope: Scope): JsonObject {
  if (typeof args === 'string') {
    const rendered = render(args, scope);
    if (!isObject(rendered)) throw new Refusal('invalid', '`args` must give a mapping of keys to values.');
    return rendered;
  }
  const budget = getBudget(scope);
  const renderOne = (key: string, value: Json): Json =>
    key === 'url' && isTemplate(value) ? renderUrl(value, scope, budget) : render(value, scope, budget);
  return Object.fromEntries(Object.entries(args).map(([key, value]) => [key, renderOne(key, value)]));
}
