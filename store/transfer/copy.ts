import { sql } from 'kysely';
import { Refusal } from '../../core/errors.ts';
import { canonical } from '../../core/json.ts';
import { newId } from '../../core/names.ts';
import { timestamp } from '../../core/time.ts';
import type { Backend } from '../backend.ts';
import { applyMigrations, formatOf } from '../migrate.ts';
import { readJournal, tablesIn, writeJournal } from './journal.ts';
import type { Contents, Journal, Source } from './journal.ts';
import { layoutOf } from './layout.ts';
import type { TableLayout } from './layout.ts';
import { batchesOf, insertRows, keyOf, summarise } from './rows.ts';

export interface Progress {
  stage: 'reading' | 'resuming' | 'copying' | 'verifying';
  table?: string;
  rows?: number;
  total?: number;
}
export type Report = (progress: Progress) => void;
export type Filling = Extract<Journal, { state: 'filling' }>;

export const rowsIn = ({ tables }: Contents): number => Object.values(tables).reduce((sum, { rows }) => sum + rows, 0);

export async function requireStore(source: Source): Promise<void> {
  if (!(await tablesIn(source)).includes('tenants'))
    throw new Refusal('not_found', 'The source holds no Tollgate store.');
}

/** Counts and fingerprints every table. */
export async function survey(source: Source): Promise<Contents> {
  const format = await formatOf(source.db);
  const tables: Contents['tables'] = {};
  for (const table of await layoutOf(format)) tables[table.name] = await summarise(source, table);
  const tenants = await source.db.selectFrom('tenants').select('id').execute();
  return { format, tenant_ids: tenants.map(({ id }) => id).sort(), tables };
}

export const differingTables = (expected: Contents, found: Contents): string[] =>
  Object.keys(expected.tables).filter((name) => canonical(expected.tables[name]) !== canonical(found.tables[name]));

/**
 * Makes the target hold the source's `contents`, in the source's format, and proves it. The target is left `filling`,
 * for the caller to finish. Each batch commits with the journal, so a run that was cut short carries on.
 */
export async function copy(source: Source, contents: Contents, target: Backend, report: Report): Promise<Filling> {
  const layout = await layoutOf(contents.format);
  const journal = await claim(target, source, contents, layout);
  const { bookmark } = journal;
  const total = rowsIn(contents);
  let rows = bookmark?.rows ?? 0;
  if (bookmark) report({ stage: 'resuming', table: bookmark.table, rows, total });

  for (const table of layout.slice(bookmark ? layout.findIndex(({ name }) => name === bookmark.table) : 0)) {
    for await (const batch of batchesOf(source, table, table.name === bookmark?.table ? bookmark.after : undefined)) {
      rows += batch.length;
      await target.transact(async (db) => {
        await insertRows({ kind: target.kind, db }, table, batch);
        const place = { table: table.name, order: source.kind, after: keyOf(table, batch), rows };
        await writeJournal(db, { ...journal, bookmark: place });
      });
      report({ stage: 'copying', table: table.name, rows, total });
    }
  }
  if (target.kind === 'postgres') await tune(target, layout);

  report({ stage: 'verifying', total });
  const differing = differingTables(contents, await survey(target));
  if (differing.length === 0) return journal;
  await target.transact((db) => writeJournal(db, { ...journal, bookmark: undefined }));
  throw new Refusal(
    'conflict',
    `The copy differs from the source in ${differing.join(', ')}, so it cannot be used. Run the command again to copy afresh.`,
  );
}

/** Gives the journal of the copy to carry on with. Only a target that holds nothing of its own is ever emptied. */
async function claim(target: Backend, source: Source, contents: Contents, layout: TableLayout[]): Promise<Filling> {
  const [{ kind }, ofSource] = [target, await readJournal(source)];
  return target.transact(async (db) => {
    await target.lockForMigration(db);
    const [found, tables] = [await readJournal({ kind, db }), await tablesIn({ kind, db })];
    if (
      found?.state === 'filling' &&
      found.bookmark?.order === source.kind &&
      canonical(found.contents) === canonical(contents)
    )
      return found;

    const isEarlierTry =
      found?.state === 'filling' && found.contents.tenant_ids.every((id) => contents.tenant_ids.includes(id));
    const isWhereItCameFrom = found?.state === 'moved' && found.id === ofSource?.id;
    if (tables.length > 0 && !((isEarlierTry || isWhereItCameFrom) && (await formatOf(db)) <= contents.format)) {
      const held = found?.state === 'filling' ? 'an unfinished copy of another store' : 'other data';
      throw new Refusal('conflict', `The target already holds ${held}. Give an empty database, schema or folder.`);
    }
    await applyMigrations(db, kind, contents.format);
    for (const { name } of layout.toReversed()) await sql`DELETE FROM ${sql.id(name)}`.execute(db);
    const now = Date.now();
    const journal: Filling = { state: 'filling', id: newId('trf', now), at: timestamp(now), contents };
    await writeJournal(db, journal);
    return journal;
  });
}

/** Moves each sequence past the rows that came with their own numbers, and gives the planner its statistics. */
async function tune({ db }: Source, layout: TableLayout[]): Promise<void> {
  for (const { name, key } of layout) {
    const { rows: counters } = await sql<{ field: string; counter: string }>`
      SELECT field, counter FROM unnest(${key}::text[]) AS field, pg_get_serial_sequence(${name}, field) AS counter
      WHERE counter IS NOT NULL`.execute(db);
    for (const { field, counter } of counters)
      await sql`SELECT setval(${counter}, max(${sql.id(field)})) FROM ${sql.id(name)}`.execute(db);
    await sql`ANALYZE ${sql.id(name)}`.execute(db);
  }
}
