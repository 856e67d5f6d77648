import { sql } from 'kysely';
import { versionOf } from '../../core/sealing/cipher.ts';
import type { Db } from '../schema.ts';
import type { Pass } from '../tables/data-keys.ts';
import { SEALED_TABLES } from './columns.ts';
import type { SealedTable } from './columns.ts';
import { BrokenSeal } from './keyring.ts';
import type { Keyring, Values } from './keyring.ts';

// A batch holds the tenant's lock, so it is kept to some tens of milliseconds.
const BATCH_ROWS = 100;
const BATCH_BYTES = 4 * 1024 * 1024;

// In the order of their names, so that a pass can be resumed by a release that has more tables.
const TABLES = [...SEALED_TABLES.keys()].filter((name) => name !== 'resealing').sort();

export const newPass = (version: number, is_first: boolean): Pass => ({
  version,
  is_first,
  table: TABLES[0] ?? null,
  after: null,
  until: null,
  resealed: 0,
  unreadable: 0,
});

const listOf = (columns: string[]) => sql.join(columns.map((column) => sql.ref(column)));

/** Seals the next rows with the current key. Its SQL is raw, so it sees them as they are stored. Call it in a write. */
export async function resealBatch(db: Db, tenant_id: string, ring: Keyring, from: Pass): Promise<Pass> {
  const pass = { ...from };

  function resealed(table: SealedTable, column: string, row: Values): string | undefined {
    const stored = row[column];
    if (typeof stored !== 'string' || (!pass.is_first && versionOf(stored) === pass.version)) return undefined;
    try {
      const sealed = ring.seal(table, column, row, pass.is_first ? stored : ring.open(table, column, row, stored));
      pass.resealed++;
      return sealed;
    } catch (error) {
      // Sealing it would make a planted value genuine, and stopping would let it keep the old key alive.
      if (!(error instanceof BrokenSeal)) throw error;
      pass.unreadable++;
      return undefined;
    }
  }

  while (pass.table !== null) {
    const table = SEALED_TABLES.get(pass.table);
    if (table) pass.until ??= await lastKey(db, tenant_id, table);
    const rows = table ? await nextRows(db, tenant_id, table, pass) : [];
    if (!table || rows.length === 0) {
      const done = pass.table;
      pass.table = TABLES.find((name) => name > done) ?? null;
      pass.after = pass.until = null;
      continue;
    }
    for (const row of rows) {
      const changes = table.hidden.flatMap((column) => {
        const sealed = resealed(table, column, row);
        return sealed === undefined ? [] : sql`${sql.ref(column)} = ${sealed}`;
      });
      pass.after = table.key.map((column) => row[column]);
      if (changes.length === 0) continue;
      await sql`UPDATE ${sql.table(table.name)} SET ${sql.join(changes)}
        WHERE tenant_id = ${tenant_id} AND (${listOf(table.key)}) = (${sql.join(pass.after)})`.execute(db);
    }
    break;
  }
  return pass;
}

async function lastKey(db: Db, tenant_id: string, { name, key }: SealedTable): Promise<unknown[] | null> {
  const backwards = sql.join(key.map((column) => sql`${sql.ref(column)} DESC`));
  const { rows } = await sql<Values>`SELECT ${listOf(key)} FROM ${sql.table(name)}
    WHERE tenant_id = ${tenant_id} ORDER BY ${backwards} LIMIT 1`.execute(db);
  return rows.map((row) => key.map((column) => row[column]))[0] ?? null;
}

async function nextRows(db: Db, tenant_id: string, table: SealedTable, { after, until }: Pass): Promise<Values[]> {
  if (!until) return [];
  const key = listOf(table.key);
  const later = after ? sql`AND (${key}) > (${sql.join(after)})` : sql``;
  const from = sql`FROM ${sql.table(table.name)} WHERE tenant_id = ${tenant_id} ${later}
    AND (${key}) <= (${sql.join(until)}) ORDER BY ${key}`;
  const lengths = table.hidden.map((column) => sql`coalesce(octet_length(${sql.ref(column)}), 0)`);
  const sizes = sql<{ bytes: number }>`SELECT ${sql.join(lengths, sql` + `)} AS bytes ${from} LIMIT ${BATCH_ROWS}`;
  let [count, total] = [0, 0];
  for (const { bytes } of (await sizes.execute(db)).rows) {
    if (total < BATCH_BYTES) count++;
    total += bytes;
  }
  const columns = listOf([...table.bound, ...table.hidden]);
  return count === 0 ? [] : (await sql<Values>`SELECT ${columns} ${from} LIMIT ${count}`.execute(db)).rows;
}
