import { sql } from 'kysely';
import type { RawBuilder } from 'kysely';
import type { Db } from '../schema.ts';
import { ERASES } from './table.ts';

/** A goal with its runs, a run, or an approval with its edits. It goes whole or not at all. */
export interface Work {
  goals: string[];
  runs: string[];
  approvals: string[];
  waits: string[];
  handoffs: string[];
  /** An outside caller's own `run_id`, under which other approvals' posts lie too. */
  label?: string | null;
}

export const idsIn = ({ goals, runs, approvals, waits, handoffs }: Work): string[] =>
  [goals, runs, approvals, waits, handoffs].flat();

export type KeyRow = Record<'key' | 'resource_id' | 'created_at', string>;

const IDS_PER_QUERY = 500;

/** The tables that a sweep walks, each with the column that it walks by. */
const WALKS = {
  goals: 'id',
  runs: 'id',
  approvals: 'id',
  grants: 'id',
  chunks: 'id',
  seen_deliveries: 'digest',
} as const;
export type Walked = keyof typeof WALKS;

/** What has ended, across the tables that hold it. Every query here names the tenant through `#mine`. */
export class FinishedWork {
  constructor(
    private readonly db: Db,
    private readonly tenant_id: string,
  ) {}

  /** The next keys of a table, whatever their rows hold, so that no one query reads far. */
  keys(table: Walked, after: string, limit: number): Promise<string[]> {
    const key = sql.id(WALKS[table]);
    return this.#column(table, WALKS[table], sql`${key} > ${after} ORDER BY ${key} LIMIT ${limit}`);
  }

  /** The next keys that were made before a time, oldest first. */
  keysBefore(moment: string, after: KeyRow | undefined, limit: number): Promise<KeyRow[]> {
    const query = this.db.selectFrom('idempotency_keys').select(['key', 'resource_id', 'created_at']);
    return query
      .where(this.#mine)
      .where(sql<boolean>`(created_at, key) > (${after?.created_at ?? ''}, ${after?.key ?? ''})`)
      .where('created_at', '<', moment)
      .orderBy('created_at')
      .orderBy('key')
      .limit(limit)
      .execute();
  }

  async receptions(digests: string[]): Promise<string[]> {
    const query = this.db.selectFrom('seen_deliveries').select('reception').where(this.#mine);
    return (await query.where('digest', 'in', digests).execute()).map(({ reception }) => reception);
  }

  /** Of these ids, those of notes that were made before a time. A note's id begins with its time. */
  notesBefore(ids: string[], moment: number): Promise<string[]> {
    const old = ids.filter((id) => id.startsWith('mem_') && id < `mem_${moment.toString(36).padStart(8, '0')}`);
    return this.#idsWhere('chunks', 'id', old, sql`scope NOT LIKE 'kb:%'`);
  }

  /** Of these goals, or runs of no goal, those that have ended and have had no event since a time. */
  quiet(table: 'goals' | 'runs', ids: string[], since: string): Promise<string[]> {
    const [owner, alone] = table === 'goals' ? ['goal_id', sql``] : ['run_id', sql`AND goal_id IS NULL`];
    const lastEvent = sql`(SELECT at FROM events WHERE ${this.#mine} AND ${sql.id(owner)} = ${sql.id(table)}.id
      ORDER BY seq DESC LIMIT 1)`;
    return this.#idsWhere(table, 'id', ids, sql`open = 0 ${alone} AND ${lastEvent} < ${since}`);
  }

  /** Of these approvals, those that are done with, and belong to no goal or plan. */
  loneApprovals(ids: string[]): Promise<string[]> {
    return this.#idsWhere('approvals', 'id', ids, sql`open = 0 AND goal_id IS NULL AND source <> 'blocked_capability'`);
  }

  /** Outside agents' calls that have not ended. */
  openCalls(): Promise<string[]> {
    return this.#column('gate_calls', 'id', sql`open = 1`);
  }

  async workOf(table: 'goals' | 'runs', id: string): Promise<Work> {
    const of = (part: string): Promise<string[]> =>
      this.#idsWhere(part, table === 'goals' ? 'goal_id' : 'run_id', [id]);
    const parts = { approvals: await of('approvals'), waits: await of('waits') };
    return table === 'goals'
      ? { goals: [id], runs: await of('runs'), handoffs: await of('handoffs'), ...parts }
      : { goals: [], runs: [id], handoffs: [], ...parts };
  }

  /** Whether any part of it is open, or has a card still to bring up to date. */
  async isBusy(work: Work): Promise<boolean> {
    const [{ runs, approvals }, open] = [work, sql`open = 1`];
    const found = [
      await this.#idsWhere('runs', 'id', runs, open),
      await this.#idsWhere('approvals', 'id', approvals, sql`(open = 1 OR status = 'pending')`),
      await this.#idsWhere('gate_calls', 'id', approvals, open),
      await this.#idsWhere('gate_calls', 'approval_id', approvals, open),
      await this.#posts(work, sql`stale = 1`),
    ];
    return found.flat().length > 0;
  }

  async remove(work: Work): Promise<void> {
    const { goals, runs, approvals, waits, handoffs } = work;
    for (const [table, column, ids] of [
      ['posts', 'id', await this.#posts(work, sql`TRUE`)],
      ['gate_calls', 'id', approvals],
      ['gate_calls', 'approval_id', approvals],
      ['approvals', 'id', approvals],
      ['waits', 'id', waits],
      ['spend', 'key', [...goals, ...runs, ...(await this.#stepAccounts(runs))]],
      ['write_attempts', 'owner_id', [...runs, ...approvals]],
      ['steps', 'run_id', runs],
      ['runs', 'id', runs],
      ['handoffs', 'id', handoffs],
      ['goal_snapshots', 'goal_id', goals],
      ['goals', 'id', goals],
    ] as const)
      await this.#delete(table, column, ids);
  }

  /** Another sweep may have removed a key meanwhile, and its caller used it anew. */
  removeKeys(keys: string[], before: string): Promise<number> {
    return this.#delete('idempotency_keys', 'key', keys, sql`created_at < ${before}`);
  }

  removeGrants(ids: string[]): Promise<number> {
    return this.#delete('grants', 'id', ids);
  }

  async #posts({ goals, runs, approvals, label }: Work, also: RawBuilder<unknown>): Promise<string[]> {
    const shared = label
      ? await this.#idsWhere('posts', 'approval_id', approvals, sql`thread = ${label} AND ${also}`)
      : [];
    return shared.concat(await this.#idsWhere('posts', 'thread', [goals, runs, approvals].flat(), also));
  }

  async #stepAccounts(run_ids: string[]): Promise<string[]> {
    const accounts: string[] = [];
    for (const run_id of run_ids) {
      const step_ids = await this.#column('steps', 'step_id', sql`run_id = ${run_id} AND in_play = 1`);
      accounts.push(...step_ids.map((step_id) => `${run_id} ${step_id}`));
    }
    return accounts;
  }

  get #mine(): RawBuilder<boolean> {
    return sql`tenant_id = ${this.tenant_id}`;
  }

  async #column(table: string, column: string, rest: RawBuilder<unknown>): Promise<string[]> {
    const query = sql<{
      value: string;
    }>`SELECT ${sql.id(column)} AS value FROM ${sql.id(table)} WHERE ${this.#mine} AND ${rest}`;
    return (await query.execute(this.db)).rows.map(({ value }) => value);
  }

  async #idsWhere(table: string, column: string, values: string[], also = sql`TRUE`): Promise<string[]> {
    let ids: string[] = [];
    for (const among of conditions(column, values))
      ids = ids.concat(await this.#column(table, 'id', sql`${among} AND ${also}`));
    return ids;
  }

  async #delete(table: string, column: string, values: readonly string[], also = sql`TRUE`): Promise<number> {
    let count = 0;
    for (const among of conditions(column, values)) {
      const query = sql`DELETE FROM ${sql.id(table)} WHERE ${this.#mine} AND ${among} AND ${also} ${sql.raw(ERASES)}`;
      count += Number((await query.execute(this.db)).numAffectedRows);
    }
    return count;
  }
}

function* conditions(column: string, values: readonly string[]): Generator<RawBuilder<unknown>> {
  for (let from = 0; from < values.length; from += IDS_PER_QUERY)
    yield sql`${sql.id(column)} IN (${sql.join(values.slice(from, from + IDS_PER_QUERY))})`;
}
