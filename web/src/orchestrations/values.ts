import { formatNumber, isContainer, isExactNumber, isObject } from '../../../core/exact-json.ts';

export type Path = (string | number)[];

export const isRecord = (value: unknown): value is Record<string, unknown> => isObject(value);

/** Looks up only a value's own keys, as an author chooses them. */
export const at = (root: unknown, ...path: Path): unknown =>
  path.reduce(
    (value, key) => (isContainer(value) && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined) as unknown,
    root,
  );

export const keysOf = (...records: object[]): string[] => [...new Set(records.flatMap((one) => Object.keys(one)))];

/** Equal as JSON, in whatever order their keys come. */
export function same(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (isExactNumber(a) && isExactNumber(b)) return formatNumber(a) === formatNumber(b);
  if (!isContainer(a) || !isContainer(b) || Array.isArray(a) !== Array.isArray(b)) return false;
  return keysOf(a, b).every((key) => same(at(a, key), at(b, key)));
}

/** A copy with one value replaced, or removed if it is undefined. All beside it is kept. */
export function withValue<T>(root: T, [key, ...rest]: Path, value: unknown): T {
  if (key === undefined) return value as T;
  const child = withValue(at(root, key), rest, value);
  if (Array.isArray(root)) return root.with(Number(key), child) as T;
  return Object.fromEntries(Object.entries({ ...root, [key]: child }).filter(([, one]) => one !== undefined)) as T;
}
