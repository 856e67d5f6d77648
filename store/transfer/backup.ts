import { randomUUID } from 'node:crypto';
import { closeSync, existsSync, openSync, renameSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname } from 'node:path';
import Database from 'better-sqlite3';
import { Kysely, sql, SqliteDialect } from 'kysely';
import { codeOf, messageOf, Refusal } from '../../core/errors.ts';
import { newId } from '../../core/names.ts';
import { timestamp } from '../../core/time.ts';
import type { Backend } from '../backend.ts';
import type { Tables } from '../schema.ts';
import { openSqlite } from '../sqlite.ts';
import { copy, differingTables, requireStore, survey } from './copy.ts';
import type { Report } from './copy.ts';
import { readJournal, requireUsable, writeJournal } from './journal.ts';
import type { Contents, Journal, Source } from './journal.ts';

// A backup of either store is one SQLite file, whose journal holds its fingerprints.

export type Backup = Extract<Journal, { state: 'backup' }>;

/** Takes no lock that a writer would wait for. Destroy its `db` when done. */
export function openForReading(file: string): Source {
  const database = new Database(file, { readonly: true, fileMustExist: true });
  return { kind: 'sqlite', db: new Kysely<Tables>({ dialect: new SqliteDialect({ database }) }) };
}

/** The file appears whole or not at all. */
export async function backUp(source: Source, file: string, report: Report): Promise<Backup> {
  if (existsSync(file)) throw new Refusal('conflict', `${file} exists already. A backup never replaces another.`);
  await requireStore(source);
  const ofSource = await readJournal(source);
  requireUsable(ofSource);
  const [now, draft] = [Date.now(), `${file}.${randomUUID().slice(0, 8)}.part`];
  closeSync(openSync(draft, 'wx', 0o600));
  try {
    report({ stage: 'reading' });
    if (source.kind === 'sqlite') await sql`VACUUM INTO ${draft}`.execute(source.db);
    const target = openSqlite(draft);
    let backup: Backup;
    try {
      const contents = await (source.kind === 'sqlite' ? survey(target) : copySnapshot(source, target, report));
      backup = { state: 'backup', id: newId('trf', now), at: timestamp(now), restored: ofSource?.restored, contents };
      await target.transact((db) => writeJournal(db, backup));
      // Without a write-ahead log, it can be read where nothing can be written.
      await sql`PRAGMA journal_mode = DELETE`.execute(target.db);
    } finally {
      await target.close();
    }
    renameSync(draft, file);
    await flushFolder(dirname(file));
    return backup;
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Otherwise a power cut could undo the renaming. Windows has no such call. */
async function flushFolder(folder: string): Promise<void> {
  if (process.platform === 'win32') return;
  const handle = await open(folder);
  await handle.sync().finally(() => handle.close());
}

function copySnapshot({ kind, db }: Source, target: Backend, report: Report): Promise<Contents> {
  const snapshot = db.transaction().setIsolationLevel('repeatable read').setAccessMode('read only');
  return snapshot.execute(async (frozen) => {
    await sql`SET LOCAL idle_in_transaction_session_timeout = 0`.execute(frozen);
    const source = { kind, db: frozen };
    const contents = await survey(source);
    await copy(source, contents, target, report);
    return contents;
  });
}

/** Refuses a file that is not exactly what was written. */
export async function checkBackup(source: Source): Promise<Backup> {
  try {
    const journal = await readJournal(source);
    if (journal?.state !== 'backup') throw new Refusal('invalid', 'The file is not a backup that Tollgate made.');
    const differing = differingTables(journal.contents, await survey(source));
    if (differing.length === 0) return journal;
    throw new Refusal('invalid', `The backup is damaged: its fingerprints do not match in ${differing.join(', ')}.`);
  } catch (error) {
    if (!String(codeOf(error)).startsWith('SQLITE_')) throw error;
    throw new Refusal('invalid', `The file is damaged, or is not a backup: ${messageOf(error)}.`);
  }
}

/** With `holds`, the target's next server first holds whatever may have been done since the backup. */
export async function restore(
  source: Source,
  backup: Backup,
  target: Backend,
  holds: boolean,
  report: Report,
): Promise<void> {
  const { id } = await copy(source, backup.contents, target, report);
  const restored = holds ? { id, as_of: backup.at } : backup.restored;
  await target.transact((db) => writeJournal(db, { state: 'ready', id, at: timestamp(Date.now()), restored }));
}
