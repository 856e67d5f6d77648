import type { Db } from './schema.ts';

/** What differs between SQLite and PostgreSQL. Everything else is written once, over `db`. */
export interface Backend {
  kind: 'sqlite' | 'postgres';
  db: Db;
  /** Names this process on the calls that it holds. */
  process_id: string;
  /** On PostgreSQL, a process that is only reconnecting looks dead too, for that moment. */
  isAlive(process_id: string): Promise<boolean>;
  /** A transaction that will write. */
  transact<T>(work: (transaction: Db) => Promise<T>): Promise<T>;
  /** Runs inside the transaction, and keeps other processes from migrating until that ends. */
  lockForMigration(transaction: Db): Promise<void>;
  /** Tells other processes, once the transaction commits, that a tenant has new events. */
  announce(transaction: Db, tenant_id: string): Promise<void>;
  onAnnouncement(listener: (tenant_id: string) => void): void;
  /** PostgreSQL's alone. False if another process has this store open; else none can open it until `close`. */
  lockOutOthers?(): Promise<boolean>;
  /** SQLite's alone. */
  loadExtension?(file: string): void;
  close(): Promise<void>;
}
