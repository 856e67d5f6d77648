import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import type { Logger } from 'pino';
import { codeOf, messageOf, Refusal } from '../../core/errors.ts';
import type { Backend } from '../../store/backend.ts';
import { setting } from '../config/places.ts';

export const SQLITE_FILE = 'tollgate.db';

export const isPostgresUrl = (url: string): boolean => /^postgres(ql)?:\/\//.test(url);

/** Undefined means SQLite. A mistyped URL must never fall back to it. */
export function postgresUrl(): string | undefined {
  const url = setting('TOLLGATE_DATABASE_URL');
  if (url === undefined || isPostgresUrl(url)) return url;
  throw new Refusal(
    'invalid',
    'TOLLGATE_DATABASE_URL must start with postgres://. Leave it unset for SQLite in the data folder.',
  );
}

/** Undefined leaves it to the connection, which as a rule means `public`. */
export function postgresSchema(name = 'TOLLGATE_DATABASE_SCHEMA', schema = setting(name)): string | undefined {
  if (schema === undefined || /^(?!pg_)[a-z_][a-z\d_]{0,62}$/.test(schema)) return schema;
  throw new Refusal('invalid', `${name} is up to 63 lower-case letters, digits and "_", not "pg_…".`);
}

/** Makes the file if need be: for this user alone, whatever the folder around it allows. */
export function sqliteFile(data_dir: string): string {
  const file = join(data_dir, SQLITE_FILE);
  closeSync(openSync(file, 'a', 0o600));
  return file;
}

export async function openBackend(data_dir: string, log: Pick<Logger, 'warn'>): Promise<Backend> {
  const [url, schema] = [postgresUrl(), postgresSchema()];
  if (schema && !url) throw new Refusal('invalid', 'TOLLGATE_DATABASE_SCHEMA needs TOLLGATE_DATABASE_URL.');
  if (!url) return (await import('../../store/sqlite.ts')).openSqlite(sqliteFile(data_dir));
  const { openPostgres } = await import('../../store/postgres.ts');
  return openPostgres(
    url,
    (error) => {
      log.warn(`A PostgreSQL connection was lost: ${messageOf(error)}`);
    },
    schema,
  ).catch((error: unknown) => {
    throw new Refusal(
      'conflict',
      `PostgreSQL cannot be reached at TOLLGATE_DATABASE_URL: ${messageOf(error) || String(codeOf(error))}.`,
    );
  });
}
