import { sql } from 'kysely';
import type { Backend } from '../../store/backend.ts';

/** SQL that spreads clones over some values, the same on every run. */
export const oneOf = (prime: number, ...values: string[]) =>
  `CASE (n * ${prime} / 7) % ${values.length} ${values.map((value, i) => `WHEN ${i} THEN '${value}'`).join(' ')} END`;

/** SQL for the numbers from `first`, as the column `n` of `numbers`. */
export const counting = (first: number, count: number) => `WITH RECURSIVE numbers(n) AS
  (SELECT CAST(${first} AS bigint) UNION ALL SELECT n + 1 FROM numbers WHERE n < ${first + count - 1})`;

interface Clones {
  /** The condition that finds the row to copy. */
  of: string;
  first: number;
  count: number;
  /** SQL for the columns that differ, which may use each clone's number, `n`. */
  set: Record<string, string>;
}

/** Copies a row many times in one statement. Its JSON gets the texts that its columns get. */
export async function clone({ db, kind }: Backend, table: string, { of, first, count, set }: Clones): Promise<void> {
  const [row] = (await sql.raw<any>(`SELECT * FROM ${table} WHERE ${of} LIMIT 1`).execute(db)).rows;
  const json = (column: string) =>
    Object.entries(set)
      .filter(([name]) => typeof row[name] === 'string')
      .reduce(
        (text, [name, value]) => `replace(${text}, '"${name}":"${row[name]}"', '"${name}":"' || ${value} || '"')`,
        column,
      );
  const columns = Object.keys(row);
  const values = columns.map((column) => set[column] ?? (['state', 'body'].includes(column) ? json(column) : column));
  const source = `(SELECT * FROM ${table} WHERE ${of} LIMIT 1) AS original CROSS JOIN numbers`;
  // PostgreSQL builds an index from many rows faster than it adds them to one.
  const own = sql<any>`SELECT * FROM pg_indexes WHERE tablename = ${table} AND indexdef LIKE 'CREATE INDEX%'`;
  const indexes = kind === 'postgres' ? (await own.execute(db)).rows : [];
  for (const { indexname } of indexes) await sql`DROP INDEX ${sql.id(indexname)}`.execute(db);
  await sql
    .raw(`${counting(first, count)} INSERT INTO ${table} (${columns}) SELECT ${values} FROM ${source}`)
    .execute(db);
  for (const { indexdef } of indexes) await sql.raw(indexdef).execute(db);
}

/** PostgreSQL does this by itself, a little later. */
export async function settle({ db, kind }: Backend): Promise<void> {
  if (kind === 'postgres') for (const chore of ['VACUUM ANALYZE', 'CHECKPOINT']) await sql.raw(chore).execute(db);
}
