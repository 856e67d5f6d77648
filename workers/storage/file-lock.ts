import Database from 'better-sqlite3';
import { codeOf } from '../../core/errors.ts';

/**
 * SQLite's file lock does the locking, as the system releases it however the process dies.
 * Gives the unlock, or nothing if another process holds it.
 */
export function tryLock(file: string): (() => void) | undefined {
  const lock = new Database(file, { timeout: 1000 });
  try {
    lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return () => void lock.close();
  } catch (error) {
    lock.close();
    if (codeOf(error) !== 'SQLITE_BUSY') throw error;
    return undefined;
  }
}
