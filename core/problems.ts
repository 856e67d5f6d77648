import { distance } from 'fastest-levenshtein';
import { z } from 'zod';

export type Path = (string | number)[];

export const Problem = z
  .object({
    path: z.array(z.union([z.string(), z.number()])).describe('Keys and list positions that lead to the mistake'),
    message: z.string(),
    suggestion: z.string().optional(),
    line: z.int().optional(),
    column: z.int().optional(),
  })
  .meta({ id: 'Problem' });
export type Problem = z.infer<typeof Problem>;

export const under = (prefix: Path, problems: Problem[]): Problem[] =>
  problems.map((problem) => ({ ...problem, path: [...prefix, ...problem.path] }));

/** The known word of which this may be a misspelling. */
export function nearest(word: string, known: readonly string[]): string | undefined {
  const typed = word.slice(0, 200).toLowerCase();
  const gaps = known.map((candidate) => distance(typed, candidate.toLowerCase()));
  const smallest = gaps.reduce((a, b) => Math.min(a, b), Infinity);
  const isNear = smallest < typed.length && smallest <= Math.max(2, typed.length / 3);
  return isNear ? known[gaps.indexOf(smallest)] : undefined;
}

/** Names the nearest known word, or lists them all when none is near. */
export function suggest(word: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined;
  const near = nearest(word, known);
  if (near !== undefined) return `Did you mean "${near}"?`;
  return `Use one of: ${known.slice(0, 25).join(', ')}${known.length > 25 ? ', …' : ''}.`;
}

export const unknownName = (kind: string, name: string, known: readonly string[], path: Path): Problem => ({
  path,
  message: `Unknown ${kind} "${name}".`,
  suggestion: suggest(name, known),
});

/** The path that a misspelt key was probably meant to have. */
export function meantPath({ path, message, suggestion = '' }: Problem): Path | undefined {
  const meant = message.startsWith('Unknown key') ? /^Did you mean "(.*)"\?$/.exec(suggestion)?.[1] : undefined;
  return meant === undefined ? undefined : [...path.slice(0, -1), meant];
}

export const REQUIRED = 'This is required.';

/** A misspelt key is one mistake, so the key that was meant is not also called missing. */
export function withoutEchoes(problems: Problem[]): Problem[] {
  const meant = new Set(problems.map((problem) => JSON.stringify(meantPath(problem))));
  return problems.filter(({ path, message }) => message !== REQUIRED || !meant.has(JSON.stringify(path)));
}
