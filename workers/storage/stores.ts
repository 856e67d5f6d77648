import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { codeOf, messageOf, Refusal } from '../../core/errors.ts';
import type { Backend } from '../../store/backend.ts';
import { openPostgres } from '../../store/postgres.ts';
import { openSqlite } from '../../store/sqlite.ts';
import { openForReading } from '../../store/transfer/backup.ts';
import type { Source } from '../../store/transfer/journal.ts';
import { createDataFolder, lockDataFolder } from './data-folder.ts';
import { isPostgresUrl, postgresSchema, postgresUrl, SQLITE_FILE, sqliteFile } from './database.ts';

// Stores as the offline commands name and open them.

export type Location = { label: string; folder: string } | { label: string; url: string; schema?: string };

/** `sqlite` and `postgres` alone stand for what a server here would use, which keeps a password off the command line. */
export function locate(words: string, data_dir: string, named?: string): Location {
  if (/^sqlite(:.|$)/.test(words)) {
    if (named) throw new Refusal('invalid', 'SQLite has no schemas.');
    const folder = words === 'sqlite' ? data_dir : resolve(words.replace(/^sqlite:(\/\/)?/, ''));
    if (/\.(db|sqlite3?)$/.test(folder))
      throw new Refusal(
        'invalid',
        `After sqlite: give the data folder, not a file. The store is ${SQLITE_FILE} inside it.`,
      );
    return { label: `SQLite in ${folder}`, folder };
  }
  const url = words === 'postgres' ? postgresUrl() : words;
  if (url === undefined) throw new Refusal('invalid', 'Set TOLLGATE_DATABASE_URL, or give a postgres://… URL.');
  if (!isPostgresUrl(url))
    throw new Refusal('invalid', 'A store is sqlite, sqlite:FOLDER, postgres or a postgres://… URL.');
  const schema = named === undefined ? postgresSchema() : postgresSchema('A schema', named);
  const { host = '', pathname = '' } = URL.parse(url) ?? {};
  return { label: `PostgreSQL at ${host}${pathname}${schema ? `, schema ${schema}` : ''}`, url, schema };
}

/** The store that a server would use. */
export const configured = (data_dir: string): Location => locate(postgresUrl() ? 'postgres' : 'sqlite', data_dir);

export function requireExisting(location: Location): Location {
  if ('url' in location || existsSync(join(location.folder, SQLITE_FILE))) return location;
  throw new Refusal('not_found', `There is no ${SQLITE_FILE} in ${location.folder}.`);
}

const connect = ({ label, url, schema }: Extract<Location, { url: string }>): Promise<Backend> =>
  openPostgres(url, () => undefined, schema).catch((error: unknown) => {
    const cause = (error as Error).cause ?? error;
    throw new Refusal('conflict', `${label} cannot be opened: ${messageOf(cause) || String(codeOf(cause))}.`);
  });

/** Refuses while a server has the store open, and lets none open it until the work is done. */
export async function whileLocked<T>(location: Location, work: (store: Backend) => Promise<T>): Promise<T> {
  if ('url' in location) {
    const store = await connect(location);
    try {
      if (await store.lockOutOthers?.()) return await work(store);
      throw new Refusal('conflict', `${location.label} is in use. Stop every Tollgate that uses it.`);
    } finally {
      await store.close();
    }
  }
  createDataFolder(location.folder);
  const unlock = lockDataFolder(location.folder);
  try {
    const store = openSqlite(sqliteFile(location.folder));
    return await work(store).finally(() => store.close());
  } finally {
    unlock();
  }
}

/** Servers may go on meanwhile. */
export async function whileReading<T>(location: Location, work: (store: Source) => Promise<T>): Promise<T> {
  if ('url' in location) {
    const store = await connect(location);
    return work(store).finally(() => store.close());
  }
  const store = openForReading(join(location.folder, SQLITE_FILE));
  return work(store).finally(() => store.db.destroy());
}
