import { sql } from 'kysely';
import { applyMigrations } from '../migrate.ts';
import type { Db } from '../schema.ts';
import { openSqlite } from '../sqlite.ts';
import { tablesIn } from './journal.ts';

export interface TableLayout {
  name: string;
  columns: string[];
  key: string[];
  /** The columns that may be large. */
  texts: string[];
  parents: string[];
}

/**
 * The tables of a format, each after those that it refers to. They are read from an empty store that the migrations
 * have just made, so none can be forgotten. The word index is not among them: each store fills its own as rows arrive.
 */
export async function layoutOf(format: number): Promise<TableLayout[]> {
  const model = openSqlite(':memory:');
  try {
    await applyMigrations(model.db, 'sqlite', format);
    const names = (await tablesIn(model)).filter((name) => name !== 'migrations');
    const tables = await Promise.all(names.map((name) => describe(model.db, name)));
    const withParents = (table: TableLayout): TableLayout[] => [
      ...tables.filter((other) => other !== table && table.parents.includes(other.name)).flatMap(withParents),
      table,
    ];
    return [...new Set(tables.flatMap(withParents))];
  } finally {
    await model.close();
  }
}

async function describe(db: Db, name: string): Promise<TableLayout> {
  const { rows: columns } = await sql<{ name: string; type: string; pk: number }>`
    SELECT name, lower(type) AS type, pk FROM pragma_table_info(${name}) ORDER BY pk, cid`.execute(db);
  const { rows: links } = await sql<{ table: string }>`SELECT * FROM pragma_foreign_key_list(${name})`.execute(db);
  const namesOf = (some: typeof columns): string[] => some.map((column) => column.name);
  const key = namesOf(columns.filter(({ pk }) => pk > 0));
  if (key.length === 0) throw new Error(`${name} has no primary key, so it cannot be copied in batches.`);
  const texts = namesOf(columns.filter(({ type }) => type === 'text'));
  return { name, columns: namesOf(columns), key, texts, parents: links.map(({ table }) => table) };
}
