import { sql } from 'kysely';
import type { SelectQueryBuilder } from 'kysely';
import { toPage } from '../../core/pages.ts';
import type { Page, PageQuery } from '../../core/pages.ts';
import type { Tables } from '../schema.ts';

/** The columns that order lists, and whether each holds numbers. */
const IS_NUMBER = { position: true, serial: true, version: true, id: false, name: false, slug: false };

/** One page of a query, in the order of a column that it selects and that no two of its rows share. */
export async function pageBy<Name extends keyof Tables, Row, Item>(
  query: SelectQueryBuilder<Tables, Name, Row>,
  [column, order]: [NoInfer<keyof Row & keyof typeof IS_NUMBER>, 'asc' | 'desc'],
  { limit, cursor }: PageQuery,
  toItem: (row: Row) => Item,
): Promise<Page<Item>> {
  // Without the cast, PostgreSQL refuses a cursor that is too large for its column.
  const last = IS_NUMBER[column] ? sql`CAST(${Number(cursor)} AS bigint)` : cursor;
  const isBeyond = sql<boolean>`${sql.ref(column)} ${sql.raw(order === 'asc' ? '>' : '<')} ${last}`;
  const rest = cursor === undefined ? query : query.where(isBeyond);
  const rows = (await rest
    .orderBy(sql.ref(column), order)
    .limit(limit + 1)
    .execute()) as Row[];
  const page = toPage(rows, limit, (row) => String(row[column]));
  return { ...page, items: page.items.map(toItem) };
}
