import { compileSchema, findSchemaSizeProblems } from '../documents/json-schema.ts';
import { invalid, messageOf } from '../errors.ts';
import type { JsonObject } from '../json.ts';
import { under, unknownName } from '../problems.ts';
import type { Problem } from '../problems.ts';

type Inputs = Record<string, JsonObject>;

const TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object'];
/** The common ones, for suggestions. */
const KEYWORDS =
  'type default description enum minimum maximum minLength maxLength pattern format items properties required'.split(
    ' ',
  );

/** Makes the function that checks a run's input and fills in its defaults. */
export function inputReader(inputs: Inputs = {}): (input: JsonObject) => JsonObject {
  const entries = Object.entries(inputs);
  const defaults = Object.fromEntries(
    entries.flatMap(([name, s]) => (s.default === undefined ? [] : [[name, s.default]])),
  );
  const required = entries.map(([name]) => name).filter((name) => !Object.hasOwn(defaults, name));
  const validate = compileSchema({ type: 'object', properties: inputs, required, additionalProperties: false }, true);
  return (input) => {
    const problems = validate(input);
    if (problems.length > 0) throw invalid('The input', under(['input'], problems));
    return { ...defaults, ...input };
  };
}

export function inputSchemaProblems(name: string, schema: JsonObject | undefined): Problem[] {
  if (!schema) return [];
  const path = ['inputs', name];
  const sizeProblems = findSchemaSizeProblems(schema, path);
  if (sizeProblems.length > 0) return sizeProblems;
  if (typeof schema.required === 'boolean') {
    const suggestion = 'Remove it: an input is required unless it has a `default`.';
    return [{ path: [...path, 'required'], message: '`required` is a list of an object’s keys.', suggestion }];
  }
  try {
    const validate = compileSchema(schema, true);
    return schema.default === undefined || schema.default === null
      ? []
      : under([...path, 'default'], validate(schema.default));
  } catch (error) {
    const message = messageOf(error).replace('strict mode: ', '');
    const [, keyword] = /^unknown keyword: "(.*)"/.exec(message) ?? [];
    if (keyword) return [unknownName('keyword', keyword, KEYWORDS, keyword in schema ? [...path, keyword] : path)];
    const [, type] = /^type must be .*?: (.*)/.exec(message) ?? [];
    if (type) return [unknownName('type', type, TYPES, schema.type === type ? [...path, 'type'] : path)];
    return [{ path, message: `This is not a valid JSON Schema: ${message}.` }];
  }
}
