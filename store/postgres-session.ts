import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';

const RECONNECT_MS = 500;
const PING_MS = 2000;
const SILENCE_MS = 10_000;

export interface Session {
  ask: (sql: string) => Promise<Record<string, unknown>[]>;
  end: () => Promise<void>;
}

export interface Duties {
  /** Runs on each new connection. */
  setUp: (ask: Session['ask']) => Promise<void>;
  onNotification: (payload: string) => void;
  /** Called for each new connection but the first. Whatever was announced in between has been missed. */
  onReturn: () => void;
  /** The server has stopped answering, and has not closed the connection. TCP would take many minutes to say so. */
  onSilence: () => void;
  onError: (error: unknown) => void;
}

/** Keeps one connection for as long as this process lives, and makes another when it is lost. */
export async function keepSession(options: pg.ClientConfig, duties: Duties): Promise<Session> {
  const closed = new AbortController();
  const pause = (ms: number, signal: AbortSignal): Promise<boolean> =>
    sleep(ms, true, { signal, ref: false }).catch(() => false);
  let client: pg.Client;
  let ended: AbortController;

  async function ask(sql: string): ReturnType<Session['ask']> {
    const timer = setTimeout(() => {
      client.connection.stream.destroy();
      duties.onSilence();
    }, SILENCE_MS).unref();
    return (await client.query<Record<string, unknown>>(sql).finally(() => clearTimeout(timer))).rows;
  }

  async function connect(): Promise<void> {
    const end = (ended = new AbortController());
    client = new pg.Client(options)
      .on('error', duties.onError)
      .on('end', () => end.abort())
      .on('notification', ({ payload = '' }) => duties.onNotification(payload));
    await client.connect();
    await duties.setUp(ask);
  }

  async function watch(): Promise<void> {
    while (await pause(PING_MS, ended.signal)) await ask('SELECT 1');
  }

  async function keep(): Promise<void> {
    let attending = watch();
    for (;;) {
      await attending.catch(() => client.connection.stream.destroy());
      if (!(await pause(RECONNECT_MS, closed.signal))) return;
      attending = connect().then(duties.onReturn).then(watch);
    }
  }

  async function end(): Promise<void> {
    closed.abort();
    await client.end();
  }

  await connect().catch(async (error: unknown) => {
    await end();
    throw error;
  });
  void keep();
  return { ask, end };
}
