import { sql } from 'kysely';
import type { Expression } from 'kysely';
import type { Event, EventFilter } from '../../core/audit/events.ts';
import { parseJson } from '../../core/json.ts';
import { matching, unindexed } from './filters.ts';
import { Groups } from './groups.ts';
import { Table } from './table.ts';

/** How far past a cursor a page is first looked for. */
const NEARBY = 2000;

/** Whether a type is one of a filter's, or of one of its families. */
function isOfType(type: Expression<string>, wanted: string): Expression<boolean> {
  const tests = wanted
    .split(',')
    .map((one) =>
      one.endsWith('*')
        ? sql`substr(${type}, 1, ${sql.lit(one.length - 1)}) = ${one.slice(0, -1)}`
        : sql`${type} = ${one}`,
    );
  return sql`(${sql.join(tests, sql` OR `)})`;
}

const eventOf = ({ body }: { body: string }): Event => parseJson(body) as Event;

export class Events extends Table<'events'> {
  protected readonly name = 'events';

  add(events: Event[]): Promise<void> {
    return this.insert(
      events.map((event) => ({
        seq: event.seq,
        type: event.type,
        at: event.at,
        run_id: event.run_id ?? null,
        goal_id: event.goal_id ?? null,
        body: JSON.stringify(event),
      })),
    );
  }

  async head(): Promise<number> {
    return (await this.select().select('seq').orderBy('seq', 'desc').limit(1).executeTakeFirst())?.seq ?? 0;
  }

  async list(filter: EventFilter, after: number, limit: number): Promise<Event[]> {
    const { type, run_id, goal_id, since, until } = filter;
    if (run_id || goal_id || !(type || since || until)) return this.#page(filter, after, undefined, limit);
    const nearby = await this.#page(filter, after, after + NEARBY, limit);
    if (nearby.length === limit || (await this.head()) <= after + NEARBY) return nearby;
    const hasBegun = !since || (await this.#page({ since }, after, after + NEARBY, 1)).length > 0;
    if (type && hasBegun && !until) return this.#ofType({ type, since }, after, limit);
    // Clocks differ, so times need not rise with `seq`: only their index can say where a window begins and ends.
    // `+ 0` keeps the planner on that index.
    const { first, last } = await this.#during(filter, sql.ref('at'))
      .select([sql<number | null>`min(seq + 0)`.as('first'), sql<number | null>`max(seq + 0)`.as('last')])
      .executeTakeFirstOrThrow();
    return first === null || last === null ? [] : this.#page(filter, Math.max(after, first - 1), last, limit);
  }

  #during({ since, until }: EventFilter, at: Expression<string>) {
    const query = since ? this.select().where(at, '>=', since) : this.select();
    return until ? query.where(at, '<', until) : query;
  }

  async #ofType({ type, since }: { type: string; since?: string }, past: number, limit: number): Promise<Event[]> {
    const among = isOfType(sql`name`, type);
    const inTime = since ? sql<boolean>`${unindexed('at')} >= ${since}` : undefined;
    const seqs = new Groups(this.select(), 'type', 'seq').next({ among, past, direction: 'asc', limit }, inTime);
    return (await this.select().select('body').where('seq', 'in', seqs).orderBy('seq').execute()).map(eventOf);
  }

  /** Reads on through one run's events, one goal's, or all. */
  async #page(filter: EventFilter, after: number, through: number | undefined, limit: number): Promise<Event[]> {
    const { type, run_id, goal_id } = filter;
    let query = this.#during(filter, unindexed('at')).select('body').where('seq', '>', after);
    if (through !== undefined) query = query.where('seq', '<=', through);
    if (type) query = query.where(isOfType(unindexed('type'), type));
    query = query.where(matching({ run_id, goal_id }, ['run_id']));
    return (await query.orderBy('seq').limit(limit).execute()).map(eventOf);
  }
}
