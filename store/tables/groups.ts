import { sql } from 'kysely';
import type { Expression, RawBuilder, SelectQueryBuilder } from 'kysely';
import type { Tables } from '../schema.ts';

type Rows = SelectQueryBuilder<Tables, 'runs', object>;

export interface Walk {
  /** Which groups to take, by their `name`. */
  among: Expression<unknown>;
  past: number;
  direction: 'asc' | 'desc';
  limit: number;
}

/**
 * Rows that an index sorts into a few groups, and within each by a number. These queries hop through that index, so
 * their cost follows the number of groups and not of rows. Neither store's planner does that by itself.
 */
export class Groups {
  readonly #rows: Rows;
  readonly #group: RawBuilder<unknown>;
  readonly #place: RawBuilder<unknown>;

  constructor(rows: unknown, group: string, place: string) {
    [this.#rows, this.#group, this.#place] = [rows as Rows, sql.id(group), sql.id(place)];
  }

  /** A subquery for the place of each group's first row. */
  firsts(): RawBuilder<number> {
    const first = this.#first(this.#place, 'asc').where(this.#group, '>=', sql`named.name`);
    return sql`(WITH RECURSIVE ${this.#named()} SELECT ${first} FROM named WHERE name IS NOT NULL)`;
  }

  /** A subquery for the next places in some groups, of the rows that meet a condition. */
  next({ among, past, direction, limit }: Walk, condition: Expression<boolean> = sql`TRUE`): RawBuilder<number> {
    const [beyond, within] = (direction === 'asc' ? ['>', '<='] : ['<', '>=']).map((sign) => sql.raw(sign));
    // With `=`, PostgreSQL may guess that the group is common, and look for it through another index.
    const step = this.#first(this.#place, direction)
      .where(sql<boolean>`(${this.#group}, ${this.#place}) ${beyond} (walk.name, walk.place)`)
      .where(sql<boolean>`${this.#group} ${within} walk.name`)
      .where(condition);
    return sql`(WITH RECURSIVE ${this.#named()}, walk (name, place, steps) AS (
        SELECT name, CAST(${past} AS bigint), 0 FROM named WHERE name IS NOT NULL AND ${among}
        UNION ALL SELECT name, ${step}, steps + 1 FROM walk WHERE place IS NOT NULL AND steps < ${limit})
      SELECT place FROM walk WHERE steps > 0 AND place IS NOT NULL ORDER BY place ${sql.raw(direction)} LIMIT ${limit})`;
  }

  #named(): RawBuilder<unknown> {
    const first = this.#first(this.#group, 'asc');
    return sql`named (name) AS (SELECT ${first}
      UNION ALL SELECT ${first.where(this.#group, '>', sql`named.name`)} FROM named WHERE name IS NOT NULL)`;
  }

  #first(column: RawBuilder<unknown>, direction: Walk['direction']) {
    const inOrder = this.#rows.orderBy(this.#group, direction).orderBy(this.#place, direction);
    return inOrder.select(column.as('found')).limit(sql.lit(1));
  }
}
