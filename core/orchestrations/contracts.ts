import { LRUCache } from 'lru-cache';
import { inputSchemaProblems } from '../automations/inputs.ts';
import { compileSchema } from '../documents/json-schema.ts';
import type { Validator } from '../documents/json-schema.ts';
import { parseJson } from '../json.ts';
import type { JsonObject } from '../json.ts';
import type { Problem } from '../problems.ts';
import { MAX_EDGES } from './schema.ts';

function faultsOf(schema: JsonObject): Problem[] {
  if (typeof schema.required === 'boolean') {
    const suggestion = 'Move it up, beside `schema`.';
    return [{ path: ['required'], message: 'In a schema, `required` is a list of an object’s keys.', suggestion }];
  }
  return inputSchemaProblems('', schema).map((problem) => ({ ...problem, path: problem.path.slice(2) }));
}

// Compiling one schema costs as much as checking a hundred nodes, and most edges keep theirs from save to save.
const bySchema = <T extends object>(max: number, work: (schema: JsonObject) => T): ((schema: JsonObject) => T) => {
  const cache = new LRUCache<string, T>({
    max,
    maxSize: 8_000_000,
    sizeCalculation: (_, text) => text.length,
    memoMethod: (text) => work(parseJson(text) as JsonObject),
  });
  return (schema) => cache.memo(JSON.stringify(schema));
};

/** The mistakes in a contract's schema. Paths start inside it. */
export const schemaFaults = bySchema(MAX_EDGES, faultsOf);

export const validatorOf = bySchema<Validator>(500, (schema) => compileSchema(schema, true));
