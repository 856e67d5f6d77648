import { sql } from 'kysely';
import { Refusal } from '../core/errors.ts';
import type { Backend } from './backend.ts';
import gatedRuns from './migrations/001-gated-runs.ts';
import chat from './migrations/002-chat.ts';
import gate from './migrations/003-gate.ts';
import grants from './migrations/004-grants.ts';
import callbacks from './migrations/005-callbacks.ts';
import waits from './migrations/006-waits.ts';
import triggers from './migrations/007-triggers.ts';
import orchestrations from './migrations/008-orchestrations.ts';
import spend from './migrations/009-spend.ts';
import goals from './migrations/010-goals.ts';
import memory from './migrations/011-memory.ts';
import knowledge from './migrations/012-knowledge.ts';
import conversations from './migrations/013-conversations.ts';
import drafts from './migrations/014-drafts.ts';
import sessions from './migrations/015-sessions.ts';
import sealing from './migrations/016-sealing.ts';
import storage from './migrations/017-storage.ts';
import mcpLogins from './migrations/018-mcp-logins.ts';
import members from './migrations/019-members.ts';
import metrics from './migrations/020-metrics.ts';
import lists from './migrations/021-lists.ts';
import writeAttempts from './migrations/022-write-attempts.ts';
import credentials from './migrations/023-credentials.ts';
import type { Db } from './schema.ts';
import { readJournal, requireUsable } from './transfer/journal.ts';

/** One text for both stores, or a list of statements for each. */
type Migration = string | Record<Backend['kind'], string[]>;

/** In order. Never edit one that has been released. */
const MIGRATIONS: Migration[] = [
  gatedRuns,
  chat,
  gate,
  grants,
  callbacks,
  waits,
  triggers,
  orchestrations,
  spend,
  goals,
  memory,
  knowledge,
  conversations,
  drafts,
  sessions,
  sealing,
  storage,
  mcpLogins,
  members,
  metrics,
  lists,
  writeAttempts,
  credentials,
];

/** The format that this release writes. */
export const FORMAT = MIGRATIONS.length;

export async function formatOf(db: Db): Promise<number> {
  const applied = (await db.selectFrom('migrations').select('version').execute()).length;
  if (applied <= FORMAT) return applied;
  const formats = `format ${applied}; this release knows up to ${FORMAT}`;
  throw new Refusal('conflict', `The store was written by a newer Tollgate (${formats}). Upgrade Tollgate.`);
}

/** Call it inside a transaction that holds the migration lock. */
export async function applyMigrations(db: Db, kind: Backend['kind'], format: number): Promise<void> {
  await sql`CREATE TABLE IF NOT EXISTS migrations (version integer PRIMARY KEY)`.execute(db);
  for (const [i, migration] of [...MIGRATIONS.entries()].slice(await formatOf(db), format)) {
    const statements = typeof migration === 'string' ? migration.split(';') : migration[kind];
    for (const statement of statements.filter((text) => text.trim())) await sql.raw(statement).execute(db);
    await db
      .insertInto('migrations')
      .values({ version: i + 1 })
      .execute();
  }
}

/** Brings a store up to today's format, unless it is one that must not be served. */
export async function migrate(backend: Backend): Promise<void> {
  const { kind } = backend;
  await backend.transact(async (db) => {
    await backend.lockForMigration(db);
    requireUsable(await readJournal({ kind, db }));
    await applyMigrations(db, kind, FORMAT);
  });
}
