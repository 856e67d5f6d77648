import { Refusal, describeProblem, messageOf } from '../core/errors.ts';
import { inexactValues, parseJson } from '../core/json.ts';
import type { Json } from '../core/json.ts';

const RULES = 'JSON puts keys and text in double quotes, and has no comments or trailing commas.';
const BRACE_OR_STRING = /[{}]|("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?/g;

/** JSON that a person wrote. What parsing would silently change or drop is refused. */
export function parseJsonInput(what: string, text: string): Json {
  let value: Json;
  try {
    value = parseJson(text) as Json;
  } catch (error) {
    const cause = messageOf(error)
      .replace(/ in JSON at position (\d+).*/, (_, at) => ` on line ${text.slice(0, Number(at)).split('\n').length}`)
      .replace(/ is not valid JSON$/, '')
      .replace(/\s+/g, ' ');
    throw new Refusal('malformed', `${what} is not valid JSON: ${cause}. ${RULES}`);
  }
  const [problem] = inexactValues(value);
  if (problem) throw new Refusal('invalid', `${what}: ${describeProblem(problem)}`);
  const repeated = repeatedKey(text);
  if (repeated) throw new Refusal('invalid', `${what}: The key ${repeated} appears twice. Keep one.`);
  return value;
}

function repeatedKey(json: string): string | undefined {
  const open: Set<unknown>[] = [];
  for (const [token, quoted, colon] of json.matchAll(BRACE_OR_STRING)) {
    if (token === '{') open.push(new Set());
    if (token === '}') open.pop();
    if (!quoted || !colon) continue;
    const key: unknown = JSON.parse(quoted);
    if (open.at(-1)?.has(key)) return quoted;
    open.at(-1)?.add(key);
  }
  return undefined;
}
