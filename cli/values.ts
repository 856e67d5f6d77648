import { typedInput } from '../core/automations/typed-input.ts';
import { Refusal } from '../core/errors.ts';
import { cloneJson, isContainer, isObject, valueAt } from '../core/json.ts';
import type { Json, JsonObject } from '../core/json.ts';
import { readDocument } from '../workers/config/documents.ts';
import { parseJsonInput } from './json-text.ts';

/** JSON as typed, or from `@file`. */
export const jsonArgument = async (flag: string, text: string): Promise<Json> =>
  text.startsWith('@') ? parseJsonInput(text.slice(1), await readDocument(text.slice(1))) : parseJsonInput(flag, text);

export async function objectArgument(flag: string, text: string): Promise<JsonObject> {
  const value = await jsonArgument(flag, text);
  if (!isObject(value)) throw new Refusal('invalid', `${flag} must be a JSON object.`);
  return value;
}

function split(flag: string, assignment: string): [name: string, text: string] {
  const at = assignment.indexOf('=');
  if (at < 1) throw new Refusal('malformed', `${flag} takes name=value, not "${assignment}".`);
  return [assignment.slice(0, at), assignment.slice(at + 1)];
}

export async function inputFrom(given: string[], schemas: Record<string, JsonObject>): Promise<JsonObject> {
  const input: JsonObject = {};
  for (const one of given) {
    if (/^\s*[{@]/.test(one)) {
      Object.assign(input, await objectArgument('--input', one));
      continue;
    }
    const [name, text] = split('--input', one);
    input[name] = typedInput(text, schemas[name]);
  }
  return input;
}

/** Applies `path=value` changes to a copy. A value that replaces text stays text. */
export function withChanges(args: JsonObject, changes: string[]): JsonObject {
  const changed = cloneJson(args);
  for (const change of changes) {
    const [name, text] = split('--set', change);
    const path = name.split('.');
    const [parent, key = ''] = [valueAt(changed, path.slice(0, -1)) as JsonObject | null | undefined, path.at(-1)];
    // A mistyped name would add an argument and leave the one that was meant as it is.
    if (!isContainer(parent) || !Object.hasOwn(parent, key)) {
      throw new Refusal('invalid', `The arguments have no "${name}". To add one, give them all with --args.`);
    }
    parent[key] = typeof parent[key] === 'string' ? text : parseJsonInput(`--set ${name}`, text);
  }
  return changed;
}
