import { sql } from 'kysely';
import pg from 'pg';
import { Unavailable } from '../../core/errors.ts';
import type { Backend } from '../../store/backend.ts';
import { migrate } from '../../store/migrate.ts';
import { openPostgres } from '../../store/postgres.ts';
import { isCommit, Link } from '../chaos/proxy.ts';
import { openStore } from '../store/stores.ts';
import { createDatabase, POSTGRES_URL } from '../support/postgres.ts';
import { eventually } from '../support/wait.ts';

const opened: (() => unknown)[] = [];
afterAll(async () => {
  for (const close of opened.reverse()) await close();
});

async function connect(url: string, schema?: string): Promise<Backend> {
  const backend = await openPostgres(url, () => undefined, schema);
  opened.push(() => backend.close());
  return backend;
}

/** Two processes' stores of one tenant. The far one's link can be broken. */
async function pair() {
  const url = await createDatabase();
  const link = await Link.to(new URL(url).port);
  opened.push(() => link.down());
  const backends = [await connect(url), await connect(Object.assign(new URL(url), { port: link.port }).href)];
  await migrate(backends[0]);
  return { link, near: await openStore(backends[0], 'acme'), far: await openStore(backends[1], 'acme') };
}

const note = (tx) => tx.emit('test.noted', {});

(POSTGRES_URL ? describe : describe.skip)('on PostgreSQL', () => {
  it.concurrent('frees the tenant that a silent process had locked, and ends that process’s wait', async () => {
    const { link, near, far } = await pair();
    let isLocked = false;
    const cutOff = far.write((tx) => {
      link.stall();
      isLocked = true;
      return note(tx);
    });
    await eventually(() => isLocked);
    const [seq] = await Promise.all([near.write(note), expect(cutOff).rejects.toBeInstanceOf(Unavailable)]);
    await link.up();
    expect(await far.write(note)).toBe(seq + 1);
  });

  it.concurrent('tells an outage from a mistake, and works again after it', async () => {
    const { link, far } = await pair();
    await expect(sql`SELECT nothing`.execute(far.backend.db)).rejects.toBeInstanceOf(pg.DatabaseError);
    await expect(sql`SELECT pg_terminate_backend(pg_backend_pid())`.execute(far.backend.db)).rejects.toBeInstanceOf(
      Unavailable,
    );
    link.down();
    await expect(far.counters()).rejects.toBeInstanceOf(Unavailable);
    await expect(far.write(note)).rejects.toBeInstanceOf(Unavailable);
    await link.up();
    expect(await far.write(note)).toBe(1);
  });

  it.concurrent('keeps its pool when new connections break at their first query', async () => {
    const { link, far } = await pair();
    link.cut();
    link.losesAnswerTo = (chunk) => chunk.includes('SET jit');
    for (let i = 0; i < 25; i++) await expect(far.counters()).rejects.toBeInstanceOf(Unavailable);
    await link.up();
    expect(await far.write(note)).toBe(1);
  });

  it.concurrent('numbers on from a commit whose answer was lost', async () => {
    const { link, far } = await pair();
    link.losesAnswerTo = isCommit;
    await expect(far.write(note)).rejects.toBeInstanceOf(Unavailable);
    await link.up();
    expect(await far.write(note)).toBe(2);
  });

  it.concurrent('takes its lock again, and looks for the events that it missed', async () => {
    const { link, near, far } = await pair();
    const isAlive = () => near.backend.isAlive(far.backend.process_id);
    await near.write(note);
    await eventually(() => far.feed.version > 0);
    link.down();
    await eventually(async () => !(await isAlive()));
    await near.write(note);
    const { version } = far.feed;
    await link.up();
    await eventually(isAlive);
    await eventually(() => far.feed.version > version);
  });

  it.concurrent('lets a process have a schema to itself only while no other has it open', async () => {
    const url = await createDatabase();
    const [mover, server] = [await connect(url, 'one'), await openPostgres(url, () => undefined, 'one')];
    expect(await mover.lockOutOthers()).toBe(false);
    await server.close();
    await eventually(() => mover.lockOutOthers());
    await expect(connect(url, 'one')).rejects.toThrow('has locked this store');
    await connect(url, 'two');
  });

  it.concurrent('keeps each schema apart, however many processes race to make it', async () => {
    const url = await createDatabase();
    const backends = await Promise.all([undefined, 'one', 'one', 'user'].map((schema) => connect(url, schema)));
    for (const backend of backends) await migrate(backend);
    const seqs = [];
    for (const backend of backends) seqs.push(await (await openStore(backend, 'acme')).write(note));
    expect(seqs).toEqual([1, 1, 2, 1]);
  });
});
