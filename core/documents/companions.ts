import type { Problem } from '../problems.ts';

/** Finds keys that mean something only beside one of their companions, and stand without. */
export const strayKeys = (written: object, companions: Record<string, string[]>): Problem[] =>
  Object.entries(companions)
    .filter(([key, others]) => key in written && !others.some((other) => other in written))
    .map(([key, others]) => ({ path: [key], message: `\`${key}\` goes with \`${others.join('` or `')}\`.` }));
