import { PostgresAdapter, sql } from 'kysely';
import type { RawBuilder } from 'kysely';
import { hashOf } from '../../core/json.ts';
import type { Db } from '../schema.ts';

const LOTS = 2 ** 24;
/** One chunk in so many is counted, to estimate the size of a large scope. */
const STRIDE = 100;
const SMALL = 2000;
const SAMPLE = 200;

export const isPostgres = (db: Db): boolean => db.getExecutor().adapter instanceof PostgresAdapter;

/** Evenly spread, so the chunks with the lowest lots are a fair sample of any scope. */
export const lotOf = (id: string): number => parseInt(hashOf(id).slice(-6), 16);

/** The chunks of some of one tenant's scopes. */
export class Reach {
  protected readonly isPostgres: boolean;
  protected readonly inScope: RawBuilder<boolean>;

  constructor(
    protected readonly db: Db,
    tenant_id: string,
    scopes: string[],
  ) {
    this.isPostgres = isPostgres(db);
    this.inScope = sql`tenant_id = ${tenant_id} AND scope IN (${sql.join(scopes)})`;
  }

  /** How many there are: exactly if few, and otherwise roughly, with a FROM clause that samples them. */
  async survey(): Promise<{ size: number; sample?: RawBuilder<unknown> }> {
    const share = (part: number) => sql`FROM chunks WHERE ${this.inScope} AND lot < ${Math.ceil(LOTS * part)}`;
    const count = async (from: RawBuilder<unknown>): Promise<number> =>
      (await sql<{ count: number }>`SELECT count(*) AS count ${from}`.execute(this.db)).rows[0]?.count ?? 0;
    const size = STRIDE * (await count(share(1 / STRIDE)));
    return size < SMALL ? { size: await count(share(1)) } : { size, sample: share(SAMPLE / size) };
  }
}
