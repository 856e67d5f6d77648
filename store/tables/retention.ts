import { sql } from 'kysely';
import type { RawBuilder } from 'kysely';
import type { Event } from '../../core/audit/events.ts';
import { parseJson } from '../../core/json.ts';
import type { Db } from '../schema.ts';
import { FinishedWork } from './finished-work.ts';
import { Table } from './table.ts';

/**
 * `horizon` is the last event that was removed. `swept` is the last that a sweep has looked at, and the `…_revisited`
 * are where routine sweeps stand in looking again. The others are the ids of the last transfers that were dealt with.
 */
type Mark =
  | 'horizon'
  | 'swept'
  | 'events_revisited'
  | 'goals_revisited'
  | 'arrival'
  | 'restoration'
  | 'restore_point'
  | 'ledger_backfilled';

class Marks extends Table<'storage_marks'> {
  protected readonly name = 'storage_marks';

  async get(name: Mark): Promise<string | undefined> {
    return (await this.select().select('value').where('name', '=', name).executeTakeFirst())?.value;
  }

  set(name: Mark, value: string): Promise<void> {
    return this.insert([{ name, value }], { key: ['name'], columns: ['value'] });
  }
}

const RUN_ENDINGS = ['succeeded', 'failed', 'rejected', 'expired', 'cancelled'].map((status) => `run.${status}`);

/** Whether a table has a row of this event's tenant, called `o`, that meets a condition. */
const any = (table: string, condition: RawBuilder<unknown>): RawBuilder<boolean> =>
  sql`EXISTS (SELECT 1 FROM ${sql.id(table)} o WHERE o.tenant_id = events.tenant_id AND ${condition})`;

const OF_OPEN_WORK = sql`${any('runs', sql`o.id = events.run_id AND o.open = 1`)}
  OR ${any('approvals', sql`o.run_id = events.run_id AND o.open = 1`)}
  OR ${any('goals', sql`o.id = events.goal_id AND o.open = 1`)}`;

/** A run's tail begins at its last ending, and a goal's at its oldest snapshot. A tail stays as long as its owner. */
const IN_A_TAIL = sql`(${any('runs', sql`o.id = events.run_id`)}
    AND NOT ${any('events', sql`o.run_id = events.run_id AND o.seq > events.seq AND o.type || '' IN (${sql.join(RUN_ENDINGS)})`)})
  OR (${any('goals', sql`o.id = events.goal_id`)}
    AND NOT coalesce(seq < (SELECT min(o.seq) FROM goal_snapshots o
      WHERE o.tenant_id = events.tenant_id AND o.goal_id = events.goal_id), FALSE))`;

const IS_SPARE = sql<boolean>`NOT (${OF_OPEN_WORK} OR ${IN_A_TAIL})`;

/** The event log as retention sees it. Removing an event moves the horizon in the same commit. */
export class Retention extends Table<'events'> {
  protected readonly name = 'events';
  readonly marks: Marks;
  readonly finished: FinishedWork;

  constructor(
    private readonly db: Db,
    private readonly tenant_id: string,
  ) {
    super(db, tenant_id);
    this.marks = new Marks(db, tenant_id);
    this.finished = new FinishedWork(db, tenant_id);
  }

  async horizon(): Promise<number> {
    return Number((await this.marks.get('horizon')) ?? 0);
  }

  times(after: number, limit: number): Promise<{ seq: number; at: string }[]> {
    return this.select().select(['seq', 'at']).where('seq', '>', after).orderBy('seq').limit(limit).execute();
  }

  /** Those in a range that no run or goal needs. */
  async spareEvents(after: number, through: number): Promise<Event[]> {
    const query = this.select().select('body').where('seq', '>', after).where('seq', '<=', through).where(IS_SPARE);
    return (await query.execute()).map(({ body }) => parseJson(body) as Event);
  }

  /** Asks again whether each is spare, as its run may have been retried meanwhile. */
  async removeEvents(seqs: number[]): Promise<number> {
    const removed = await this.delete().where('seq', 'in', seqs).where(IS_SPARE).returning('seq').execute();
    await this.marks.set('horizon', String(Math.max(await this.horizon(), ...removed.map(({ seq }) => seq))));
    return removed.length;
  }

  /** Of goals that have ended, the last old snapshot that has `kept` newer ones. */
  async spareSnapshots(goal_ids: string[], before: string, kept: number): Promise<{ goal_id: string; seq: number }[]> {
    const ofItsGoal = sql`o.tenant_id = s.tenant_id AND o.goal_id = s.goal_id`;
    const { rows } = await sql<{ goal_id: string; seq: number }>`
      SELECT goal_id, max(seq) AS seq FROM goal_snapshots s
      WHERE tenant_id = ${this.tenant_id} AND goal_id IN (${sql.join(goal_ids)})
      AND EXISTS (SELECT 1 FROM goals o WHERE o.tenant_id = s.tenant_id AND o.id = s.goal_id AND o.open = 0)
      AND EXISTS (SELECT 1 FROM events o WHERE o.tenant_id = s.tenant_id AND o.seq = s.seq AND o.at < ${before})
      AND (SELECT count(*) FROM goal_snapshots o WHERE ${ofItsGoal} AND o.seq > s.seq) >= ${kept}
      GROUP BY goal_id`.execute(this.db);
    return rows;
  }

  async removeSnapshots(goal_id: string, through: number): Promise<number> {
    const query = this.db.deleteFrom('goal_snapshots').where('tenant_id', '=', this.tenant_id);
    const result = await query.where('goal_id', '=', goal_id).where('seq', '<=', through).executeTakeFirstOrThrow();
    return Number(result.numDeletedRows);
  }

  /** Undefined if there is no such run or goal. Its `position` is its first event, which is the first to go. */
  async isWhole(table: 'runs' | 'goals', id: string): Promise<boolean | undefined> {
    const row = await this.db
      .selectFrom(table)
      .select('position')
      .where('tenant_id', '=', this.tenant_id)
      .where('id', '=', id)
      .executeTakeFirst();
    return row && (await this.times(row.position - 1, 1))[0]?.seq === row.position;
  }

  async firstEventOf(run_id: string): Promise<number | undefined> {
    const query = this.select().select('seq').where('run_id', '=', run_id);
    return (await query.orderBy('seq').limit(1).executeTakeFirst())?.seq;
  }

  async firstSnapshotOf(goal_id: string): Promise<number | undefined> {
    const query = this.db.selectFrom('goal_snapshots').select('seq').where('tenant_id', '=', this.tenant_id);
    return (await query.where('goal_id', '=', goal_id).orderBy('seq').limit(1).executeTakeFirst())?.seq;
  }
}
