import type { SelectQueryBuilder } from 'kysely';
import { parseJson } from '../../core/json.ts';
import { toPage } from '../../core/pages.ts';
import type { Page, PageQuery } from '../../core/pages.ts';
import type { Tables } from '../schema.ts';

// For tables that keep a row's whole state as JSON, beside the columns that find it.

type Query = SelectQueryBuilder<Tables, 'plans', object>;

export async function statesOf<State>(query: unknown): Promise<State[]> {
  const rows = await (query as Query).select('state').execute();
  return rows.map(({ state }) => parseJson(state) as State);
}

/** Given several queries, it merges them. That stands in for an OR, which no index could serve in order. */
export async function newestFirst<State>(queries: unknown, { limit, cursor }: PageQuery): Promise<Page<State>> {
  const states = new Map<number, string>();
  for (const query of [queries].flat() as Query[]) {
    const rows = await query
      .select(['position', 'state'])
      .$if(cursor !== undefined, (later) => later.where('position', '<', Number(cursor)))
      .orderBy('position', 'desc')
      .limit(limit + 1)
      .execute();
    for (const { position, state } of rows) states.set(position, state);
  }
  const newest = [...states].sort(([a], [b]) => b - a);
  const page = toPage(newest, limit, ([position]) => position);
  return { ...page, items: page.items.map(([, state]) => parseJson(state) as State) };
}
