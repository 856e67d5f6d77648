import { sql } from 'kysely';
import type { Farewell } from '../../core/goals/state.ts';
import { parseJson } from '../../core/json.ts';
import type { Json, JsonObject } from '../../core/json.ts';
import { isReserved, RESERVED } from '../../core/names.ts';
import type { Page } from '../../core/pages.ts';
import type { RunQuery } from '../../core/runs/schema.ts';
import type { RunState } from '../../core/runs/state.ts';
import { matching } from './filters.ts';
import { newestFirst } from './states.ts';
import { fromJson, Table, toJson } from './table.ts';

type StoredRun = Omit<RunState, 'input'>;

const columnsOf = ({ input, ...state }: RunState) =>
  ({ status: state.status, open: Number(state.open), revision: state.revision, state: JSON.stringify(state) }) as const;

export class Runs extends Table<'runs'> {
  protected readonly name = 'runs';

  add(run: RunState, position: number): Promise<void> {
    const { id, automation, requested_by, goal_id, input } = run;
    return this.insert([
      {
        id,
        position,
        automation,
        requested_by,
        goal_id,
        ...columnsOf(run),
        input: JSON.stringify(input),
        output: null,
        farewell: null,
      },
    ]);
  }

  async find(id: string): Promise<RunState | undefined> {
    const row = await this.select().select(['state', 'input']).where('id', '=', id).executeTakeFirst();
    return row && { ...(parseJson(row.state) as StoredRun), input: parseJson(row.input) as JsonObject };
  }

  async getPosition(id: string): Promise<number> {
    return (await this.select().select('position').where('id', '=', id).executeTakeFirstOrThrow()).position;
  }

  async output(id: string): Promise<Json> {
    const row = await this.select().select('output').where('id', '=', id).executeTakeFirstOrThrow();
    return (fromJson(row.output) ?? null) as Json;
  }

  async farewell(id: string): Promise<Farewell> {
    const row = await this.select().select('farewell').where('id', '=', id).executeTakeFirstOrThrow();
    return fromJson(row.farewell) ?? {};
  }

  /** Stores the next revision, or nothing if someone else has stored one since `run` was read. */
  async save(run: RunState, output?: Json, farewell?: Farewell): Promise<RunState | undefined> {
    const next = { ...run, revision: run.revision + 1 };
    const { numUpdatedRows } = await this.update()
      .set({ ...columnsOf(next), output: toJson(output) ?? undefined, farewell: toJson(farewell) ?? undefined })
      .where('id', '=', run.id)
      .where('revision', '=', run.revision)
      .executeTakeFirstOrThrow();
    return numUpdatedRows > 0 ? next : undefined;
  }

  async replaceInput({ id, input }: RunState): Promise<void> {
    await this.update()
      .set({ input: JSON.stringify(input) })
      .where('id', '=', id)
      .execute();
  }

  list(
    { limit, cursor, ...filter }: RunQuery & { requested_by?: string },
    /** Leaves out the conversations of all other members. */
    reader?: string,
  ): Promise<Page<StoredRun>> {
    const runs = (more = {}) => this.select().where(matching({ ...filter, ...more }, ['goal_id']));
    const { automation, requested_by = reader } = filter;
    if (!reader || (automation && !isReserved(automation))) return newestFirst(runs(), { limit, cursor });
    const own = requested_by === reader ? [runs({ requested_by })] : [];
    const shared =
      filter.requested_by === reader ? [] : [runs().where('automation', 'not like', sql.lit(`${RESERVED}%`))];
    return newestFirst([...own, ...shared], { limit, cursor });
  }

  /** The next ids after `after` of runs that are open or can be retried. */
  async listResumableIds(after: string, limit: number): Promise<string[]> {
    const query = this.select()
      .select('id')
      .where('id', '>', after)
      .where((eb) => eb('open', '=', 1).or('status', 'in', ['failed', 'rejected', 'expired']));
    return (await query.orderBy('id').limit(limit).execute()).map(({ id }) => id);
  }

  async open(): Promise<StoredRun[]> {
    const rows = await this.select().select('state').where('open', '=', sql.lit(1)).orderBy('position').execute();
    return rows.map((row) => parseJson(row.state) as StoredRun);
  }
}
