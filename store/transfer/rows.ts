import { createHash } from 'node:crypto';
import { sql } from 'kysely';
import type { RawBuilder } from 'kysely';
import { packNumbers, packSigns, unpackNumbers } from '../vector-bytes.ts';
import type { Contents, Source } from './journal.ts';
import type { TableLayout } from './layout.ts';

// Rows pass as they are stored, in SQLite's types. Nothing here parses, opens or renumbers them.

export type RawRow = Record<string, unknown>;

const BATCH_ROWS = 500;
const BATCH_BYTES = 16 * 1024 * 1024;

const list = (names: string[]): RawBuilder<unknown> => sql.join(names.map((name) => sql.id(name)));

/** The rows after a key, in the order of this store's own index. */
export async function* batchesOf(source: Source, table: TableLayout, from?: unknown[]): AsyncGenerator<RawRow[]> {
  const { kind, db } = source;
  const { name, columns, key, texts } = table;
  const sizes = texts.map((column) => sql` + coalesce(octet_length(${sql.id(column)}), 0)`);
  for (let after = from; ;) {
    const later = after ? sql`WHERE (${list(key)}) > (${sql.join(after)})` : sql``;
    const next = async <Row>(what: RawBuilder<unknown>, limit: number): Promise<Row[]> => {
      const query = sql<Row>`SELECT ${what} FROM ${sql.id(name)} ${later} ORDER BY ${list(key)} LIMIT ${limit}`;
      return (await query.execute(db)).rows;
    };
    const measured = await next<{ bytes: number }>(sql`0${sql.join(sizes, sql``)} AS bytes`, BATCH_ROWS);
    let total = 0;
    const fitting = measured.filter(({ bytes }) => (total += bytes) <= BATCH_BYTES).length;
    const rows = await next<RawRow>(list(columns), Math.max(1, fitting));
    if (rows.length === 0) return;
    after = keyOf(table, rows);
    yield kind === 'postgres' && name === 'vectors' ? rows.map(packVector) : rows;
  }
}

/** The last row's. */
export const keyOf = ({ key }: TableLayout, rows: RawRow[]): unknown[] => key.map((column) => rows.at(-1)?.[column]);

export async function insertRows({ kind, db }: Source, { name, columns }: TableLayout, rows: RawRow[]): Promise<void> {
  const native = kind === 'postgres' && name === 'vectors' ? rows.map(unpackVector) : rows;
  const values = native.map((row) => sql`(${sql.join(columns.map((column) => row[column]))})`);
  const asGiven = kind === 'postgres' ? sql`OVERRIDING SYSTEM VALUE` : sql``;
  await sql`INSERT INTO ${sql.id(name)} (${list(columns)}) ${asGiven} VALUES ${sql.join(values)}`.execute(db);
}

function packVector(row: RawRow): RawRow {
  const { signs, numbers } = row as { signs: string; numbers: number[] };
  return { ...row, signs: packSigns(signs), numbers: packNumbers(numbers) };
}

function unpackVector(row: RawRow): RawRow {
  const { signs, numbers } = row as { signs: Buffer; numbers: Buffer };
  const floats = [...unpackNumbers(numbers)];
  return {
    ...row,
    signs: [...signs].map((byte, i) => byte.toString(2).padStart(Math.min(8, floats.length - 8 * i), '0')).join(''),
    numbers: floats.map((number) => (Object.is(number, -0) ? '-0' : number)),
  };
}

/** The sum of the rows' hashes, because the two stores sort text differently. */
export async function summarise(source: Source, table: TableLayout): Promise<Contents['tables'][string]> {
  let [count, sum] = [0, 0n];
  for await (const rows of batchesOf(source, table)) {
    count += rows.length;
    for (const row of rows) {
      const typed = JSON.stringify(table.columns.map((column) => row[column]));
      sum += BigInt(`0x${createHash('sha256').update(typed).digest('hex')}`);
    }
  }
  return { rows: count, fingerprint: BigInt.asUintN(256, sum).toString(16).padStart(64, '0') };
}
