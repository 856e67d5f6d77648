import { sql } from 'kysely';
import type { RawBuilder } from 'kysely';
import { Refusal, messageOf } from '../../core/errors.ts';
import { hashOf, parseJson } from '../../core/json.ts';
import type { Note } from '../../core/memory/schema.ts';
import type { Backend } from '../backend.ts';
import type { Db } from '../schema.ts';
import { packNumbers, packSigns } from '../vector-bytes.ts';
import { isPostgres, Reach } from './reach.ts';

/** Signs choose this many chunks, and their whole vectors then order them. A scope no larger is searched exactly. */
const SHORTLIST = 200;
/** Up to here PostgreSQL reads every sign in scope, which beats a graph that is mostly other scopes' rows. */
const SCANNED = 30_000;

/** Loads sqlite-vec or pgvector. Keyword search needs neither. */
export async function enableVectors(backend: Backend): Promise<void> {
  if (backend.kind === 'sqlite') return backend.loadExtension?.((await import('sqlite-vec')).getLoadablePath());
  try {
    await backend.transact(async (db) => {
      await backend.lockForMigration(db);
      await sql`CREATE EXTENSION IF NOT EXISTS vector SCHEMA public`.execute(db);
      const { rows } = await sql`SELECT 1 FROM pg_extension
        WHERE extname = 'vector' AND string_to_array(extversion, '.')::int[] >= '{0,8}'`.execute(db);
      if (rows.length === 0) throw new Error('an older version is installed');
    });
  } catch (error) {
    const remedy = 'Install it and run CREATE EXTENSION vector, or remove memory.embeddings to search by keyword.';
    throw new Refusal('invalid', `memory.embeddings needs pgvector 0.8 or later: ${messageOf(error)}. ${remedy}`);
  }
}

export type VectorIndex = Pick<Vectors, 'prepare' | 'lacking' | 'save' | 'nearest'>;

/** One tenant's vectors from one model. Those of another model or length are never compared with them. */
export class Vectors {
  /** The tenant's key, then the model's. */
  readonly #space: string;
  readonly #mine: RawBuilder<boolean>;

  constructor(
    private readonly db: Db,
    private readonly tenant_id: string,
    model: string,
    private readonly dimensions: number,
  ) {
    this.#space = `${hashOf(tenant_id).slice(-12)}_${hashOf([model, dimensions]).slice(-12)}`;
    // A literal, so that PostgreSQL sees that the partial index applies.
    this.#mine = sql`vectors.tenant_id = ${tenant_id} AND space = ${sql.lit(this.#space)}`;
  }

  /** On PostgreSQL, makes this model's HNSW index and drops the tenant's earlier ones. Call it in a write. */
  async prepare(): Promise<void> {
    if (!isPostgres(this.db)) return;
    const name = `hnsw_${this.#space}`;
    const { rows } = await sql<{ indexname: string }>`SELECT indexname FROM pg_indexes
      WHERE schemaname = current_schema() AND starts_with(indexname, ${name.slice(0, -12)})`.execute(this.db);
    if (rows.some(({ indexname }) => indexname === name)) return;
    for (const { indexname } of rows) await sql`DROP INDEX ${sql.id(indexname)}`.execute(this.db);
    await sql`CREATE INDEX ${sql.id(name)} ON vectors USING hnsw ((${this.#bits(sql`signs`)}) bit_hamming_ops)
      WHERE space = ${sql.lit(this.#space)}`.execute(this.db);
  }

  /** Chunks after a position that have no vector here yet. */
  async lacking(after: number, limit: number): Promise<{ position: number; note: Note }[]> {
    const embedded = sql`SELECT 1 FROM vectors WHERE vectors.position = chunks.position AND vectors.space = ${this.#space}`;
    const rows = await this.db
      .selectFrom('chunks')
      .select(['position', 'body'])
      .where('tenant_id', '=', this.tenant_id)
      .where('position', '>', after)
      .where(sql<boolean>`NOT EXISTS (${embedded})`)
      .orderBy('position')
      .limit(limit)
      .execute();
    return rows.map(({ position, body }) => ({ position, note: parseJson(body) as Note }));
  }

  /** A chunk that was deleted meanwhile gets none. */
  async save(embedded: { position: number; vector: number[] }[]): Promise<void> {
    if (embedded.length === 0) return;
    const values = embedded.map(
      ({ position, vector }) => sql`(CAST(${position} AS bigint), ${this.#signs(vector)}, ${this.#numbers(vector)})`,
    );
    await sql`
      WITH given (position, signs, numbers) AS (VALUES ${sql.join(values)})
      INSERT INTO vectors (position, tenant_id, space, scope, signs, numbers)
      SELECT position, tenant_id, ${this.#space}, scope, signs, numbers FROM given JOIN chunks USING (position)
      WHERE tenant_id = ${this.tenant_id}
      ON CONFLICT (position) DO UPDATE SET space = excluded.space, signs = excluded.signs, numbers = excluded.numbers
    `.execute(this.db);
  }

  /** Nearest first, by cosine. */
  async nearest(
    scopes: string[],
    vector: number[],
    scanned = SCANNED,
  ): Promise<{ position: number; similarity: number }[]> {
    const inScope = sql`FROM vectors WHERE ${this.#mine} AND scope IN (${sql.join(scopes)})`;
    const [signs, numbers] = [this.#signs(vector), this.#numbers(vector)];
    const ranked = async (db: Db, roughly: RawBuilder<unknown>, exactly: RawBuilder<unknown>) => {
      const { rows } = await sql<{ position: number; similarity: number }>`
        SELECT position, 1 - ${exactly} AS similarity FROM vectors
        WHERE position IN (SELECT position ${inScope} ORDER BY ${roughly} LIMIT ${sql.lit(SHORTLIST)})`.execute(db);
      return rows.sort((a, b) => b.similarity - a.similarity);
    };
    if (!isPostgres(this.db)) {
      const roughly = sql`vec_distance_hamming(vec_bit(signs), vec_bit(${signs}))`;
      return ranked(this.db, roughly, sql`vec_distance_cosine(numbers, ${numbers})`);
    }
    const exactly = sql`(numbers::vector <=> ${numbers}::vector)`;
    if ((await new Reach(this.db, this.tenant_id, scopes).survey()).size > scanned) {
      const found = await this.db.transaction().execute(async (db) => {
        await sql`SET LOCAL hnsw.iterative_scan = relaxed_order; SET LOCAL hnsw.ef_search = ${sql.lit(SHORTLIST)};
          SET LOCAL enable_sort = off`.execute(db);
        return ranked(db, sql`${this.#bits(sql`signs`)} <~> ${this.#bits(signs)}`, exactly);
      });
      // The graph gives up when other scopes' rows crowd the query.
      if (found.length === SHORTLIST) return found;
    }
    return ranked(this.db, sql`hamming_distance(signs, ${signs})`, exactly);
  }

  #bits(value: RawBuilder<unknown>): RawBuilder<unknown> {
    return sql`${value}::bit(${sql.lit(this.dimensions)})`;
  }

  #signs(vector: number[]): RawBuilder<unknown> {
    const bits = vector.map((number) => (number > 0 ? 1 : 0)).join('');
    if (isPostgres(this.db)) return sql`${bits}::varbit`;
    return sql.val(packSigns(bits));
  }

  #numbers(vector: number[]): RawBuilder<unknown> {
    if (isPostgres(this.db)) return sql`${JSON.stringify(vector).replace('[', '{').replace(']', '}')}::real[]`;
    return sql.val(packNumbers(vector));
  }
}
