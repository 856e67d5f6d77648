import type { PostgresPool, PostgresPoolClient } from 'kysely';
import pg from 'pg';
import { Unavailable } from '../core/errors.ts';
import { UNAWAITED } from './unawaited.ts';

/** SQLSTATEs: a broken connection, a lack of resources, a shutdown, an idle transaction's end, a standby. */
const OUTAGE = /^(08|53|57P|25P03|25006)/;

const outage = (cause: unknown): Unavailable =>
  new Unavailable('The database is out of reach. Try again, with the same Idempotency-Key if you sent one.', { cause });

export interface Pool extends PostgresPool {
  /** Breaks every connection, so that no query goes on waiting for a server that has fallen silent. */
  drop(): void;
}

type Send = (sql: string, parameters: unknown[]) => Promise<unknown>;

/** Answers an unawaited statement at once. Its failure is that of every later one, up to the rollback. */
function sendingAhead(send: Send): Send {
  let ahead: Promise<unknown> = Promise.resolve();
  return async (sql, parameters) => {
    if (sql === 'rollback') ahead = Promise.resolve();
    // A statement can fail before it is sent, and the server would then commit without it.
    if (sql === 'commit') await ahead;
    const answer = send(sql, parameters);
    answer.catch(() => undefined);
    const inTurn = ahead.then(() => answer);
    if (!sql.endsWith(UNAWAITED)) return inTurn;
    (ahead = inTurn).catch(() => undefined);
    return { rows: [] };
  };
}

/** A pool whose failures to reach the server are all `Unavailable`. `setUp` is the first SQL of each connection. */
export function openPool(options: pg.ClientConfig, setUp: string, onError: (error: unknown) => void): Pool {
  const clients = new Set<pg.PoolClient>();
  const pool = new pg.Pool({
    ...options,
    pipeline: true,
    verify: (client, done) => void prepare(client).then(() => done(), done),
  })
    // Each client reports its own.
    .on('error', () => undefined)
    .on('remove', (client) => clients.delete(client));

  // Here and not in Kysely's hook, which never gives back a connection that breaks meanwhile.
  async function prepare(client: pg.PoolClient): Promise<void> {
    clients.add(client.on('error', onError));
    await client.query(setUp);
  }

  return {
    options: pool.options,
    async connect() {
      const client = await pool.connect().catch((error: unknown) => Promise.reject(outage(error)));
      let isBroken = false;
      const send = (sql: string, parameters: unknown[]): Promise<unknown> =>
        client.query(sql, parameters).catch((error: unknown) => {
          if (error instanceof pg.DatabaseError ? !OUTAGE.test(error.code ?? '') : error instanceof TypeError)
            throw error;
          isBroken = true;
          throw outage(error);
        });
      return {
        query: sendingAhead(send),
        release: (discard = false) => client.release(discard || isBroken),
      } as PostgresPoolClient;
    },
    drop() {
      for (const client of clients) client.connection.stream.destroy();
    },
    end: () => pool.end(),
  };
}
