import { sql } from 'kysely';
import { Refusal } from '../../core/errors.ts';
import type { Backend } from '../backend.ts';

/** A store, or a transaction on one. */
export type Source = Pick<Backend, 'kind' | 'db'>;

export interface Contents {
  format: number;
  tenant_ids: string[];
  tables: Record<string, { rows: number; fingerprint: string }>;
}

export interface Restoration {
  id: string;
  /** What happened after this is not in the store. Null if that moment is not known. */
  as_of: string | null;
}

/** How far a copy has come: the tables before `table` are whole. */
export interface Bookmark {
  table: string;
  /** Each store has its own order of keys. */
  order: Source['kind'];
  after: unknown[];
  rows: number;
}

/** What became of a store in its latest transfer, whose `id` both ends share. */
export type Journal = { id: string; at: string; restored?: Restoration } & (
  | { state: 'filling'; contents: Contents; bookmark?: Bookmark }
  | { state: 'ready' }
  | { state: 'moved'; to: string }
  | { state: 'backup'; contents: Contents }
);

export async function tablesIn({ kind, db }: Source): Promise<string[]> {
  const query =
    kind === 'sqlite'
      ? sql<{ name: string }>`SELECT name FROM pragma_table_list
          WHERE schema = 'main' AND type = 'table' AND name NOT GLOB 'sqlite_*'`
      : sql<{ name: string }>`SELECT tablename AS name FROM pg_tables WHERE schemaname = current_schema()`;
  return (await query.execute(db)).rows.map(({ name }) => name).sort();
}

// The journal's table is no migration's, because a store of any format can be moved or backed up as it is.
export async function readJournal(source: Source): Promise<Journal | undefined> {
  if (!(await tablesIn(source)).includes('transfer')) return undefined;
  const [row] = (await sql<{ note: string }>`SELECT note FROM transfer`.execute(source.db)).rows;
  return row && (JSON.parse(row.note) as Journal);
}

/** Call it inside a transaction. */
export async function writeJournal(db: Source['db'], journal: Journal): Promise<void> {
  await sql`CREATE TABLE IF NOT EXISTS transfer (note text NOT NULL)`.execute(db);
  await sql`DELETE FROM transfer`.execute(db);
  await sql`INSERT INTO transfer (note) VALUES (${JSON.stringify(journal)})`.execute(db);
}

function objectionTo(journal: Journal): string | undefined {
  if (journal.state === 'filling')
    return `The store is an unfinished copy, begun at ${journal.at}. Run the same \`tollgate storage\` command again to finish it.`;
  if (journal.state === 'backup') return 'The store is a backup. Put it to use with `tollgate storage restore`.';
  if (journal.state !== 'moved') return undefined;
  return `The store was moved to ${journal.to} at ${journal.at}, and two copies would each release the same writes. Use that one, or, if it is lost, run \`tollgate storage reclaim\` on this one.`;
}

export function requireUsable(journal: Journal | undefined): void {
  const objection = journal && objectionTo(journal);
  if (objection) throw new Refusal('conflict', objection);
}
