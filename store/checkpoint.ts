import { sql } from 'kysely';
import type { Backend } from './backend.ts';

/** Empties SQLite's write-ahead log into the file, unless a backup is reading it. PostgreSQL sees to its own. */
export async function checkpoint({ kind, db }: Backend): Promise<void> {
  if (kind === 'sqlite') await sql`PRAGMA wal_checkpoint(TRUNCATE)`.execute(db);
}
