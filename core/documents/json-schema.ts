import { Ajv } from 'ajv';
import type { ErrorObject, Options } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import { messageOf, Refusal } from '../errors.ts';
import { Budget } from '../expressions/budget.ts';
import { runWithTimeout, TIMED_OUT } from '../expressions/time-limit.ts';
import { isContainer, isExactNumber, parseJson, valueAt } from '../json.ts';
import type { Json, JsonObject } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { compilePattern, findCompiledPattern, matchPattern } from '../patterns.ts';
import { REQUIRED, unknownName, withoutEchoes } from '../problems.ts';
import type { Path, Problem } from '../problems.ts';
import { EXACT_KEYWORDS, SchemaInstance } from './schema-numbers.ts';

export type Validator = (value: Json) => Problem[];

/** Keywords whose time is not bounded by the size of the schema times that of the value, or is long for each item. */
const SLOW_KEYWORD = /"(pattern|patternProperties|format|multipleOf|uniqueItems|\$ref|\$dynamicRef|\$recursiveRef)"/;
/** Up to this product of the schema's characters and the value's nodes, a check needs no timeout. */
const MAX_UNTIMED_SIZE = 1_000_000;
const COUNT_KEYWORD = /^(min|max)(Length|Items|Properties|Contains)$/;

/**
 * Compiles a JSON Schema. `strict` refuses unknown keywords, and patterns that cannot run in linear time. That suits
 * our authors, and not other people's servers, which apply such a pattern themselves.
 */
export function compileSchema({ $schema, ...schema }: JsonObject, strict: boolean): Validator {
  const options: Options = { allErrors: true, verbose: true, strict: false, strictSchema: strict, logger: false };
  const Dialect = typeof $schema === 'string' && $schema.includes('draft-0') ? Ajv : Ajv2020;
  // Optimizing and inlining make compilation superlinear in the size of the schema.
  const code = { regExp: createPatternEngine(strict), optimize: false };
  // Ajv's check of `properties` against `patternProperties` would use the backtracking engine.
  const extra = {
    validateSchema: false,
    meta: false,
    passContext: true,
    allowMatchingProperties: true,
    inlineRefs: false,
    code,
  };
  const ajv = new Dialect({ ...options, ...extra });
  formats.default(ajv);
  for (const definition of EXACT_KEYWORDS) ajv.removeKeyword(definition.keyword).addKeyword(definition);
  // Schemas that are generated from Java or Go have bounds such as `maxLength: 9223372036854775807`.
  const text = JSON.stringify(schema, (key, value: unknown) =>
    isExactNumber(value) && COUNT_KEYWORD.test(key) ? Number.MAX_SAFE_INTEGER : value,
  );
  const validate = ajv.compile(parseJson(text) as JsonObject);
  const maxUntimedNodes = SLOW_KEYWORD.test(text) ? 0 : MAX_UNTIMED_SIZE / text.length;
  return (value) => {
    const instance = new SchemaInstance(value);
    const check = (): boolean => validate.call(instance, instance.data);
    const isValid = instance.nodeCount <= maxUntimedNodes ? check() : runWithTimeout(check, LIMITS.schema_check_ms);
    if (isValid === TIMED_OUT)
      throw new Refusal(
        'too_large',
        `Checking the value against its schema takes longer than the limit of ${LIMITS.schema_check_ms} ms.`,
      );
    if (isValid) return [];
    return withoutEchoes((validate.errors ?? []).slice(0, LIMITS.problems).map((error) => explain(error, value)));
  };
}

function createPatternEngine(strict: boolean): NonNullable<NonNullable<Options['code']>['regExp']> {
  const budget = new Budget();
  const compile = (source: string): { test: (text: string) => boolean; toString: () => string } => {
    // Ajv tells patterns apart by `toString`.
    const toString = (): string => source;
    try {
      if (!findCompiledPattern(source)) budget.chargeElapsed(Infinity, () => compilePattern(source));
    } catch (error) {
      if (strict) throw error;
      return { test: () => true, toString };
    }
    return { test: (text) => matchPattern(source, text), toString };
  };
  return Object.assign(compile, { code: 're2js' });
}

const countContainers = (value: unknown): number =>
  isContainer(value) ? Object.values(value).reduce<number>((count, child) => count + countContainers(child), 1) : 0;

/** A schema is compiled on the main thread when it is used, so its size is limited when it is saved. */
export function findSchemaSizeProblems(schema: unknown, path: Path): Problem[] {
  if (countContainers(schema) <= LIMITS.schema_nodes) return [];
  return [
    {
      path,
      message: `This schema has more than the limit of ${LIMITS.schema_nodes} objects and lists.`,
      suggestion: 'Use `$defs` for parts that repeat.',
    },
  ];
}

/** What is wrong with a schema that an author wrote. */
export function schemaProblems(schema: JsonObject | undefined, path: Path): Problem[] {
  const sizeProblems = findSchemaSizeProblems(schema, path);
  if (sizeProblems.length > 0) return sizeProblems;
  try {
    if (schema) compileSchema(schema, true);
    return [];
  } catch (error) {
    return [
      { path, message: `This is not a valid JSON Schema: ${messageOf(error).replace(/^strict mode: |\.$/g, '')}.` },
    ];
  }
}

function explain({ instancePath, keyword, params, message, schema, parentSchema }: ErrorObject, root: Json): Problem {
  const path: Path = [];
  for (const segment of instancePath.split('/').slice(1)) {
    const key = segment.replaceAll('~1', '/').replaceAll('~0', '~');
    path.push(Array.isArray(valueAt(root, path)) ? Number(key) : key);
  }
  switch (keyword) {
    case 'required':
      return { path: [...path, String(params.missingProperty)], message: REQUIRED };
    case 'additionalProperties': {
      const key = String(params.additionalProperty);
      return unknownName('key', key, Object.keys((parentSchema?.properties ?? {}) as object), [...path, key]);
    }
    case 'enum':
      return { path, message: `Must be one of ${JSON.stringify(schema)}.` };
    default:
      return { path, message: `This ${message ?? 'is not valid'}.` };
  }
}
