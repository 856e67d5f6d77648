import { sql } from 'kysely';
import { parseJson } from '../../core/json.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Page } from '../../core/pages.ts';
import type { WaitQuery, WaitState } from '../../core/waits/wait.ts';
import type { Db } from '../schema.ts';
import { matching } from './filters.ts';
import { KeptDeliveries } from './kept-deliveries.ts';
import { newestFirst } from './states.ts';
import { fromJson, Table } from './table.ts';

type Columns = 'id' | 'kind' | 'status' | 'run_id' | 'goal_id' | 'requested_by' | 'webhook' | 'key';

export interface WaitRows {
  waits: Pick<WaitState, Columns> & { position: number; state: string; result: string | null };
  kept_deliveries: {
    position: number;
    webhook: string;
    key: string;
    digest: string;
    bytes: number;
    keep_until: number;
    triggered: string;
    delivery: string;
  };
}

export type WaitFilter = { id: string } | { run_id: string } | { goal_id: string } | { webhook: string; key: string };

const jsonOf = ({ result, ...state }: WaitState) => ({
  state: JSON.stringify(state),
  result: result && JSON.stringify(result),
});

const stateOf = ({ state, result = null }: { state: string; result?: string | null }): WaitState => ({
  ...(parseJson(state) as WaitState),
  result: (fromJson(result) ?? null) as JsonObject | null,
});

export class Waits extends Table<'waits'> {
  protected readonly name = 'waits';
  readonly kept: KeptDeliveries;

  constructor(db: Db, tenant_id: string) {
    super(db, tenant_id);
    this.kept = new KeptDeliveries(db, tenant_id);
  }

  add(wait: WaitState, position: number): Promise<void> {
    const { id, kind, status, run_id, goal_id, requested_by, webhook, key } = wait;
    return this.insert([{ id, position, kind, status, run_id, goal_id, requested_by, webhook, key, ...jsonOf(wait) }]);
  }

  async find(id: string): Promise<WaitState | undefined> {
    return (await this.findMany([id]))[0];
  }

  async findMany(ids: string[]): Promise<WaitState[]> {
    if (ids.length === 0) return [];
    return (await this.select().select(['state', 'result']).where('id', 'in', ids).execute()).map(stateOf);
  }

  /** A wait ends once: only one that is still waiting can change. */
  async save(wait: WaitState): Promise<void> {
    const { numUpdatedRows } = await this.update()
      .set({ status: wait.status, ...jsonOf(wait) })
      .where(matching({ id: wait.id, status: 'waiting' }, ['id']))
      .executeTakeFirstOrThrow();
    if (numUpdatedRows === 0n) throw new Error(`${wait.id} has ended.`);
  }

  /** Oldest first. */
  async waiting(filter: WaitFilter): Promise<WaitState[]> {
    const query = this.#matching({ ...filter, status: sql.lit('waiting') });
    return (await query.select('state').orderBy('position').execute()).map(stateOf);
  }

  /** Newest first, without results. With `sight`, only that member's waits, and everyone's of that kind. */
  async list(
    { limit, cursor, ...filter }: WaitQuery,
    sight?: Partial<Pick<WaitState, 'requested_by' | 'kind'>>,
  ): Promise<Page<WaitState>> {
    const { requested_by, kind } = sight ?? {};
    const queries = [this.#matching({ ...filter, requested_by })];
    if (kind && (filter.kind ?? kind) === kind) queries.push(this.#matching({ ...filter, kind }));
    const page = await newestFirst<WaitState>(queries, { limit, cursor });
    return { ...page, items: page.items.map((state) => ({ ...state, result: null })) };
  }

  // `key` may be sealed, and can then be compared only as it stands. So it is in each shortcut that it can meet.
  #matching(filter: object) {
    return this.select().where(
      matching(filter, ['id'], ['run_id', 'key'], ['goal_id', 'key'], ['webhook', 'key', 'status'], ['key', 'status']),
    );
  }
}
