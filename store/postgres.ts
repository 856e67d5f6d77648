import { randomInt } from 'node:crypto';
import { Kysely, PostgresDialect, sql } from 'kysely';
import pg from 'pg';
import { Unavailable } from '../core/errors.ts';
import type { Backend } from './backend.ts';
import { openPool } from './postgres-pool.ts';
import { keepSession } from './postgres-session.ts';
import type { Duties, Session } from './postgres-session.ts';
import type { Db, Tables } from './schema.ts';
import { UNAWAITED } from './unawaited.ts';

const CHANNEL = 'tollgate_events';
const MIGRATION_LOCK = 7411;
const IN_USE_LOCK = 7412;
const SETTINGS = [
  // Compiling a query takes longer than running any of ours, and the planner overrates what a text search costs.
  'SET jit = off',
  // A process that freezes or is cut off in a transaction would otherwise keep its tenant locked for hours.
  "SET idle_in_transaction_session_timeout = '15s'",
];

/** With a `schema`, the tables live there, so that deployments can share a database. */
export async function openPostgres(
  connectionString: string,
  onError: (error: unknown) => void,
  schema?: string,
): Promise<Backend> {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const options = {
    connectionString,
    types,
    application_name: 'tollgate',
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    connectionTimeoutMillis: 10_000,
  };
  // pgvector's types are in `public`.
  const searchPath = schema ? [`SET search_path = ${pg.escapeIdentifier(schema)}, public`] : [];
  const pool = openPool(options, [...SETTINGS, ...searchPath].join(';'), onError);
  const db = new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) });

  const process_id = String(randomInt(2 ** 32, 2 ** 48));
  const listeners: ((tenant_id: string) => void)[] = [];
  const tenants = new Set<string>();
  const tell = (tenant_id: string): void => {
    for (const listener of listeners) listener(tenant_id);
  };
  let isAlone = false;
  const duties: Duties = {
    async setUp(ask) {
      // This lock says that the process lives. It is shared, as the server may still hold an earlier session's.
      await ask([...searchPath, `LISTEN ${CHANNEL}`, `SELECT pg_advisory_lock_shared(${process_id})`].join(';'));
      if (!(await useStore(ask, '_shared')) || (isAlone && !(await useStore(ask))))
        throw new Error('`tollgate storage` has locked this store');
    },
    onNotification(payload) {
      const [sender, tenant_id = ''] = payload.split(' ');
      tenants.add(tenant_id);
      if (sender !== process_id) tell(tenant_id);
    },
    onReturn: () => tenants.forEach(tell),
    onSilence: () => pool.drop(),
    onError,
  };
  const session = await ensureSchema(db, schema)
    .then(() => keepSession(options, duties))
    .catch(async (error: unknown) => {
      await db.destroy();
      throw error instanceof Unavailable ? error.cause : error;
    });

  return {
    kind: 'postgres',
    db,
    process_id,
    async isAlive(other) {
      if (other === process_id) return true;
      const { rows } = await sql`SELECT FROM pg_locks
        WHERE locktype = 'advisory' AND objsubid = 1 AND (classid::bigint << 32 | objid::bigint)::text = ${other}`.execute(
        db,
      );
      return rows.length > 0;
    },
    transact: (work) => db.transaction().execute(work),
    lockForMigration,
    lockOutOthers: async () => (isAlone = await useStore(session.ask)),
    async announce(transaction, tenant_id) {
      await sql`SELECT pg_notify(${CHANNEL}, ${`${process_id} ${tenant_id}`}) ${sql.raw(UNAWAITED)}`.execute(
        transaction,
      );
    },
    onAnnouncement: (listener) => void listeners.push(listener),
    async close() {
      await Promise.all([session.end(), db.destroy()]);
    },
  };
}

/** Every process shares its schema's lock. One that moves the store takes it alone. */
async function useStore(ask: Session['ask'], mode: '_shared' | '' = ''): Promise<boolean> {
  const [row] = await ask(`SELECT pg_try_advisory_lock${mode}(${IN_USE_LOCK}, hashtext(current_schema())) AS got`);
  return row?.got === true;
}

async function lockForMigration(transaction: Db): Promise<void> {
  await sql`SELECT pg_advisory_xact_lock(${MIGRATION_LOCK})`.execute(transaction);
}

/** `IF NOT EXISTS` fails in a race, and asks for the right to create even when there is nothing to create. */
async function ensureSchema(db: Db, schema?: string): Promise<void> {
  if (!schema) return;
  await db.transaction().execute(async (transaction) => {
    await lockForMigration(transaction);
    const { rows } = await sql`SELECT FROM pg_namespace WHERE nspname = ${schema}`.execute(transaction);
    if (rows.length === 0) await sql`CREATE SCHEMA ${sql.id(schema)}`.execute(transaction);
  });
}
