import type { z } from 'zod';
import { invalid } from '../errors.ts';
import { hasExactNumber } from '../exact-json.ts';
import { cloneJson, inexactValues, isContainer, isExactNumber, isNumber, valueAt } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { meantPath, REQUIRED, suggest, unknownName, withoutEchoes } from '../problems.ts';
import type { Path, Problem } from '../problems.ts';

type Issue = z.core.$ZodRawIssue;

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a mapping of keys to values',
  record: 'a mapping of keys to values',
};

export const kindOf = (value: unknown): string =>
  value == null
    ? 'nothing'
    : (KINDS[Array.isArray(value) ? 'array' : isNumber(value) ? 'number' : typeof value] ?? typeof value);

function typeAdvice(expected: string, input: unknown): string {
  if (input === null) return ' Give it a value, or remove the key.';
  if (expected === 'array') return ' Write it as [a, b].';
  if (isContainer(input)) return '';
  if (expected === 'object' || expected === 'record') return ' Write it as { key: value }.';
  if (expected === 'string') return ' Put it in quotes.';
  return ['number', 'int', 'boolean'].includes(expected) ? ' Write it without quotes.' : '';
}

/** Plain words for zod's issues. For unknown keys, the message carries the known ones to `problemsOf`. */
function wording(issue: Issue): string | undefined {
  if (issue.code === 'unrecognized_keys') return Object.keys((issue.inst as z.ZodObject).shape).join(' ');
  if (issue.input === undefined) return REQUIRED;
  if (issue.code === 'invalid_key') return issue.issues[0]?.message;
  if (issue.code === 'invalid_value') {
    const typed = typeof issue.input === 'string' ? issue.input : '';
    return `This value is not allowed. ${suggest(typed, issue.values.map(String)) ?? ''}`;
  }
  if (issue.code === 'too_small' && issue.origin === 'number')
    return `Must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}.`;
  if (issue.code === 'too_big' && issue.origin === 'number') return `Must be at most ${issue.maximum}.`;
  if (issue.code !== 'invalid_type') return undefined;
  if (issue.expected === 'boolean') return 'Expected true or false, without quotes.';
  if (isExactNumber(issue.input) && ['number', 'int'].includes(issue.expected))
    return 'This number has more digits than a JavaScript number holds. Round it, or pass it as text.';
  const expected = KINDS[issue.expected] ?? issue.expected;
  return `Expected ${expected}, found ${kindOf(issue.input)}.${typeAdvice(issue.expected, issue.input)}`;
}

function problemsOf(issue: z.core.$ZodIssue): Problem[] {
  const path = issue.path as Path;
  if (issue.code !== 'unrecognized_keys') return [{ path, message: issue.message.replace(/(?<![.?])$/, '.') }];
  const known = issue.message.split(' ').filter(Boolean);
  return issue.keys.slice(0, LIMITS.problems).map((key) => unknownName('key', key, known, [...path, key]));
}

const listIssues = (schema: z.ZodType, data: unknown): z.core.$ZodIssue[] =>
  schema.safeParse(data, { error: wording }).error?.issues ?? [];

/** Zod accepts an exact number as the mapping `{ rawJSON }`, so this checks a copy of `data` whose numbers are rounded. */
function findNumbersGivenAsMappings(schema: z.ZodType, data: unknown): z.core.$ZodIssue[] {
  // Data past the limits may be too deep to walk, and its readers refuse it for that.
  if (inexactValues(data).length > 0 || !hasExactNumber(data)) return [];
  return listIssues(schema, JSON.parse(JSON.stringify(data))).filter(
    (issue) =>
      (issue.code === 'invalid_type'
        ? ['object', 'record'].includes(issue.expected)
        : issue.code === 'invalid_union') && isExactNumber(valueAt(data, issue.path as Path)),
  );
}

export function shapeProblems(schema: z.ZodType, data: unknown): Problem[] {
  const numberIssues = findNumbersGivenAsMappings(schema, data);
  return numberIssues.length === 0 && schema.safeParse(data).success ? [] : listProblems(schema, data, numberIssues);
}

/** For `data` that is known to be invalid. */
function listProblems(schema: z.ZodType, data: unknown, numberIssues: z.core.$ZodIssue[]): Problem[] {
  const numberPaths = new Set(numberIssues.map(({ path }) => JSON.stringify(path)));
  // An issue at such a number, or at a key of it, is a consequence of reading it as a mapping.
  const otherIssues = listIssues(schema, data).filter(
    ({ path }) => !numberPaths.has(JSON.stringify(path)) && !numberPaths.has(JSON.stringify(path.slice(0, -1))),
  );
  return withoutEchoes([...numberIssues, ...otherIssues].flatMap(problemsOf));
}

export function parseShape<T>(subject: string, schema: z.ZodType<T>, data: unknown): T {
  const parsed = schema.safeParse(data);
  // Unknown keys alone may fill the list of problems, and the search for numbers would walk all of them twice.
  const isListFull = parsed.error?.issues.some(
    (issue) => issue.code === 'unrecognized_keys' && issue.keys.length >= LIMITS.problems,
  );
  const numberIssues = isListFull ? [] : findNumbersGivenAsMappings(schema, data);
  if (parsed.success && numberIssues.length === 0) return parsed.data;
  throw invalid(subject, listProblems(schema, data, numberIssues).slice(0, LIMITS.problems));
}

export type Salvaged<T> = T extends (infer Item)[]
  ? (Salvaged<Item> | undefined)[]
  : T extends object
    ? { [Key in keyof T]?: Salvaged<T[Key]> }
    : T;

/**
 * The data without its faulty values, so that checks of meaning can report in the same pass as checks of shape.
 * Misspelt keys are read as they were meant and faulty ones stay, so that what refers to them is not blamed too.
 */
export function salvage<T>(schema: z.ZodType<T>, data: unknown, problems: Problem[]): Salvaged<T> {
  if (problems.some(({ path }) => path.length === 0)) return {} as Salvaged<T>;
  const copy: unknown = cloneJson(data);
  const put = (path: Path, value: unknown): void => {
    const parent = valueAt(copy, path.slice(0, -1));
    if (isContainer(parent)) Reflect.set(parent, path.at(-1) ?? '', value);
  };
  for (const problem of problems) {
    const meant = meantPath(problem);
    if (!meant || valueAt(copy, meant) !== undefined) continue;
    put(meant, valueAt(copy, problem.path));
    Reflect.deleteProperty(valueAt(copy, meant.slice(0, -1)) as object, problem.path.at(-1) ?? '');
  }
  if (problems.length > 0) for (const { path } of shapeProblems(schema, copy)) put(path, undefined);
  return copy as Salvaged<T>;
}
