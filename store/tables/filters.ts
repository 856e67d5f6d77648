import { expressionBuilder, sql } from 'kysely';
import type { Expression, RawBuilder } from 'kysely';

/** A text column, in a form for which no index is used. */
export const unindexed = (column: string): RawBuilder<string> => sql`(${sql.id(column)} || '')`;

function equalities(filter: object, isIndexed: (column: string) => boolean): Expression<boolean> {
  const eb = expressionBuilder<Record<string, Record<string, unknown>>, string>();
  const given = Object.entries(filter).filter(([, value]) => value !== undefined);
  const tests = given.map(([column, value]) => eb(isIndexed(column) ? column : unindexed(column), '=', value));
  return eb.and(tests) as Expression<boolean>;
}

/**
 * The condition that each given column has its value. A shortcut is the columns of an index that leads to few rows,
 * such as one run's. The first that applies is the only way offered, or a planner may go by a status and read them all.
 */
export function matching(filter: object, ...shortcuts: [string, ...string[]][]): Expression<boolean> {
  const shortcut = shortcuts.find(([lead]) => (filter as Record<string, unknown>)[lead] !== undefined);
  return equalities(filter, (column) => shortcut?.includes(column) ?? true);
}

/** The same condition, for rows that are found in another way. */
export const meeting = (filter: object): Expression<boolean> => equalities(filter, () => false);
