import { sql } from 'kysely';
import { Registry } from 'prom-client';
import { parseConfig } from '../../core/config/parse.ts';
import { backlogQuery, MOST_COUNTED, readBacklog } from '../../store/backlog.ts';
import { migrate } from '../../store/migrate.ts';
import { createLog } from '../../workers/telemetry/log.ts';
import { storeGauges } from '../../workers/telemetry/gauges.ts';
import { emptyDatabase, openStore } from '../store/stores.ts';

const database = await emptyDatabase();
const backend = await database.connect();
await migrate(backend);
const store = await openStore(backend, 'acme');
afterAll(() => database.remove());

const numbers = (count: number) =>
  sql`WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${sql.lit(count)})`;

it('reads no finished work', async () => {
  await sql`${numbers(5000)} INSERT INTO approvals (tenant_id, id, position, source, status, requested_by, open, state)
    SELECT ${store.tenant_id}, 'apr_' || n, n, 'step', 'approved', 'ada', 0, '{}' FROM numbers`.execute(backend.db);
  await sql`ANALYZE approvals`.execute(backend.db);
  const explain = sql.raw(backend.kind === 'sqlite' ? 'EXPLAIN QUERY PLAN' : 'EXPLAIN');
  const plan = await backend.transact(async (db) => {
    // PostgreSQL would rightly scan the tables that are empty.
    if (backend.kind === 'postgres') await sql`SET LOCAL enable_seqscan = off`.execute(db);
    return JSON.stringify((await sql`${explain} ${backlogQuery(store.tenant_id)}`.execute(db)).rows);
  });
  // Either index by source holds only what is pending.
  for (const index of [/approvals_pending/, /approvals_by_\w*source/, /runs_open/, /goals_open/, /posts_stale/])
    expect(plan).toMatch(index);
  expect(plan).not.toMatch(/Seq Scan|SCAN (approvals|runs|goals|posts|outbox)|autoindex_approvals|approvals_pkey/);
});

it('counts the stale cards of one tenant, up to a limit', async () => {
  const posts = [1, 2].map((n) => ({ id: `post_${n}`, destination: `slack:C${n}`, thread: 't', approval_id: null }));
  await store.write((tx) => tx.posts.add('key', 1, posts.map((post) => ({ ...post, content: {} })) as any));
  await store.write(async (tx) => tx.posts.markSent(await tx.posts.find('post_1')));
  const other = await openStore(backend, 'other');
  await sql`${numbers(MOST_COUNTED + 1)} INSERT INTO outbox (tenant_id, id, due_at, message)
    SELECT ${other.tenant_id}, 'msg_' || n, 0, '{}' FROM numbers`.execute(backend.db);
  expect(await readBacklog(store)).toMatchObject({ stale_cards: 1, letters: 0, oldest_letter_id: null });
  expect(await readBacklog(other)).toMatchObject({ stale_cards: 0, letters: MOST_COUNTED });
});

it('says that a store is down, and does not repeat its last values', async () => {
  const registry = new Registry();
  const log = createLog([], { write: () => undefined });
  const read = storeGauges(registry, [{ store, config: parseConfig('', {}).config, log } as any]);
  const served = async () => (await read(), (await registry.metrics()).match(/^tollgate_.*/gm));
  expect(await served()).toContain('tollgate_cards_stale{tenant="acme/main/main"} 1');
  await backend.close();
  expect(await served()).toEqual(['tollgate_store_up{tenant="acme/main/main"} 0']);
});
