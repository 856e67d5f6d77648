import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { Kysely, sql, SqliteDialect } from 'kysely';
import { LRUCache } from 'lru-cache';
import { codeOf } from '../core/errors.ts';
import { newId } from '../core/names.ts';
import type { Backend } from './backend.ts';
import type { Tables } from './schema.ts';
import { ERASES } from './tables/table.ts';

const BUSY_MS = 60_000;
const SCRUB_MS = 3000;

/** One process owns the file, under the data folder's lock. So any other process that a row names is dead. */
export function openSqlite(file: string): Backend {
  const database = new Database(file);
  database.pragma('journal_mode = WAL');
  database.pragma('synchronous = FULL');
  // If another program holds the file's lock, SQLite's own waiting would freeze this whole process. `transact` waits.
  database.pragma('busy_timeout = 0');
  // Savepoint journals serve only a live transaction, so they need no disk.
  database.pragma('temp_store = MEMORY');
  database.pragma('wal_autocheckpoint = 4000');
  database.pragma('secure_delete = ON');
  // Kysely prepares each statement anew, which costs more than running most of them.
  const statements = new LRUCache<string, Database.Statement>({
    max: 500,
    memoMethod: (text) => database.prepare(text === 'begin' ? 'begin immediate' : text),
  });
  const db = new Kysely<Tables>({
    dialect: new SqliteDialect({
      database: {
        prepare(text) {
          if (text.endsWith(ERASES)) scrubSoon();
          return statements.memo(text);
        },
        close: () => database.close(),
      },
    }),
  });

  // Erased text stays in the write-ahead log until that is emptied. Emptying costs a flush, so erasures share one.
  let scrubbing: NodeJS.Timeout | undefined;
  function scrubSoon(): void {
    scrubbing ??= setTimeout(() => {
      scrubbing = undefined;
      sql<{ busy: number }>`PRAGMA wal_checkpoint(TRUNCATE)`.execute(db).then(({ rows }) => {
        if (rows[0]?.busy) scrubSoon();
      }, scrubSoon);
    }, SCRUB_MS).unref();
  }
  // A crash may have come between an erasure and its scrubbing.
  database.pragma('wal_checkpoint(TRUNCATE)');

  const process_id = newId('prc', Date.now());
  return {
    kind: 'sqlite',
    db,
    process_id,
    isAlive: (other) => Promise.resolve(other === process_id),
    async transact(work) {
      const deadline = performance.now() + BUSY_MS;
      for (;;) {
        try {
          return await db.transaction().execute(work);
        } catch (error) {
          if (codeOf(error) !== 'SQLITE_BUSY' || performance.now() > deadline) throw error;
          await sleep(20);
        }
      }
    },
    loadExtension: (file) => void database.loadExtension(file),
    lockForMigration: () => Promise.resolve(),
    announce: () => Promise.resolve(),
    onAnnouncement: () => undefined,
    close() {
      clearTimeout(scrubbing);
      return db.destroy();
    },
  };
}
