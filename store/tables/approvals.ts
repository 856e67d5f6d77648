import { sql } from 'kysely';
import type { ApprovalState, DeliveryFailure } from '../../core/approvals/schema.ts';
import { audienceOf } from '../../core/approvals/votes.ts';
import { parseJson } from '../../core/json.ts';
import type { JsonObject } from '../../core/json.ts';
import { keeperOf } from '../../core/workflows.ts';
import { matching, meeting } from './filters.ts';
import { Groups } from './groups.ts';
import { fromJson, Table } from './table.ts';

export interface ApprovalRecord {
  state: ApprovalState;
  /** Null once erased. */
  args: JsonObject | null;
}

export interface PendingFilter {
  source?: string;
  run_id?: string;
  goal_id?: string;
  requested_by?: string;
}

const stateOf = (row: { state: string; claimed_at: string | null }): ApprovalState => ({
  ...(parseJson(row.state) as ApprovalState),
  claimed_at: row.claimed_at,
});

const changing = (state: ApprovalState) => ({
  status: state.status,
  audience: state.status === 'pending' ? audienceOf(state) : '',
  state: JSON.stringify(state),
});

export class Approvals extends Table<'approvals'> {
  protected readonly name = 'approvals';

  add({ state, args }: ApprovalRecord, position: number): Promise<void> {
    const { id, source, run_id, goal_id, requested_by } = state;
    const open = Number(keeperOf(state).id === id);
    const json = { ...changing(state), args: args && JSON.stringify(args) };
    return this.insert([{ id, position, source, run_id, goal_id, requested_by, open, claimed_at: null, ...json }]);
  }

  async find(id: string): Promise<ApprovalRecord | undefined> {
    return (await this.findMany([id]))[0];
  }

  async findMany(ids: string[]): Promise<ApprovalRecord[]> {
    if (ids.length === 0) return [];
    const rows = await this.select().select(['state', 'claimed_at', 'args']).where('id', 'in', ids).execute();
    return rows.map((row) => ({ state: stateOf(row), args: (fromJson(row.args) ?? null) as JsonObject | null }));
  }

  async states(ids: string[]): Promise<ApprovalState[]> {
    if (ids.length === 0) return [];
    return (await this.select().select(['state', 'claimed_at']).where('id', 'in', ids).execute()).map(stateOf);
  }

  /** Only a pending approval can change, and its arguments never do. */
  async save(state: ApprovalState): Promise<void> {
    const { numUpdatedRows } = await this.update()
      .set(changing(state))
      .where('id', '=', state.id)
      .where('status', '=', 'pending')
      .executeTakeFirstOrThrow();
    if (numUpdatedRows === 0n) throw new Error(`${state.id} is not pending.`);
  }

  /** Keeps the latest failure of each destination. It is no part of the decision, so it may come after it. */
  async noteDeliveryFailure(id: string, failure: DeliveryFailure): Promise<void> {
    for (const state of await this.states([id])) {
      const others = state.delivery_failures.filter(({ destination }) => destination !== failure.destination);
      const noted = JSON.stringify({ ...state, delivery_failures: [...others, failure] });
      await this.update().set({ state: noted }).where('id', '=', id).execute();
    }
  }

  /** True for the one caller that may make the approved call. */
  async claim(id: string, claimed_at: string): Promise<boolean> {
    const { numUpdatedRows } = await this.update()
      .set({ claimed_at })
      .where('id', '=', id)
      .where('status', '=', 'approved')
      .where('claimed_at', 'is', null)
      .executeTakeFirstOrThrow();
    return numUpdatedRows > 0;
  }

  async eraseArguments(id: string): Promise<void> {
    await this.erase('args').where('id', '=', id).execute();
  }

  /** Its own workflow has nothing more to do. */
  async close(id: string): Promise<void> {
    await this.update().set({ open: 0 }).where('id', '=', id).execute();
  }

  async openIds(): Promise<string[]> {
    const rows = await this.select().select('id').where('open', '=', sql.lit(1)).orderBy('position').execute();
    return rows.map(({ id }) => id);
  }

  /** Newest first. It passes over the audiences in `except` without reading their rows. */
  async pending(
    filter: PendingFilter,
    page?: { before?: number; limit: number; except?: string[] },
  ): Promise<{ state: ApprovalState; position: number; size: number }[]> {
    const { before = Number.MAX_SAFE_INTEGER, limit, except = [] } = page ?? {};
    let query = this.#pending()
      .select(['state', 'claimed_at', 'position', sql<number>`octet_length(args)`.as('size')])
      .orderBy('position', 'desc');
    if (limit && except.length > 0) {
      const walk = { among: sql`name NOT IN (${sql.join(except)})`, past: before, direction: 'desc', limit } as const;
      query = query.where('position', 'in', this.#audiences().next(walk, meeting(filter)));
    } else {
      query = query.where(matching(filter, ['run_id'], ['goal_id'])).where('position', '<', before);
      if (limit) query = query.limit(limit);
    }
    return (await query.execute()).map((row) => ({ state: stateOf(row), position: row.position, size: row.size }));
  }

  /** Up to `limit` approvals of a run, in any status and in no particular order. */
  async listByRun(run_id: string, limit: number): Promise<ApprovalState[]> {
    const query = this.select().select(['state', 'claimed_at']).where('run_id', '=', run_id);
    return (await query.limit(limit).execute()).map(stateOf);
  }

  /** Approvals of one audience have the same voters, so it reads only the audiences that have any. */
  async listPendingWithVotes(): Promise<ApprovalState[]> {
    const audiences = (await this.samples()).filter(({ votes }) => votes.length > 0).map(audienceOf);
    const states: ApprovalState[] = [];
    // A row that was stored before migration 21 has an empty audience.
    for (const audience of new Set(['', ...audiences])) {
      const rows = await this.#pending().select(['state', 'claimed_at']).where('audience', '=', audience).execute();
      for (const state of rows.map(stateOf)) if (state.votes.length > 0) states.push(state);
    }
    return states;
  }

  /** The approvals of a run under which a call was claimed, oldest first. */
  async listClaimed(run_id: string): Promise<ApprovalState[]> {
    const query = this.select().select(['state', 'claimed_at']).where('run_id', '=', run_id);
    return (await query.where('claimed_at', 'is not', null).orderBy('position').execute()).map(stateOf);
  }

  /** One pending approval of each audience. */
  async samples(): Promise<ApprovalState[]> {
    const query = this.#pending().select(['state', 'claimed_at']);
    return (await query.where('position', 'in', this.#audiences().firsts()).execute()).map(stateOf);
  }

  #pending() {
    return this.select().where('status', '=', sql.lit('pending'));
  }

  #audiences(): Groups {
    return new Groups(this.#pending(), 'audience', 'position');
  }
}
