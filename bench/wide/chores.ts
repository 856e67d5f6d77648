import { sql } from 'kysely';
import { RetentionSettings } from '../../core/retention/settings.ts';
import { openWork } from '../../services/storage/open-work.ts';
import { sweep } from '../../services/storage/sweep.ts';
import { readBacklog } from '../../store/backlog.ts';
import { emptyStore } from '../stores.ts';
import { counting, settle } from './clone.ts';
import { spelt } from './scene.ts';
import type { Scene } from './scene.ts';
import type { Sheet } from './sheet.ts';

/** What retention leaves of old work: each run with its ending, and each goal. The keys are too young to go. */
const LEFT = {
  'runs (id, position, automation, requested_by, status, open, revision, state, input, tenant_id)': `'run_' || n, n, 'refund', 'ada', 'succeeded', 0, 1, '{}', '{}'`,
  'events (seq, type, at, run_id, body, tenant_id)': `n, 'run.succeeded', '2020-01-01T00:00:00.000Z', 'run_' || n, '{}'`,
  'goals (id, position, orchestration, created_by, status, open, state, input, tenant_id)': `'goal_' || n, n, 'errand', 'ada', 'completed', 0, '{}', '{}'`,
  'idempotency_keys (key, fingerprint, resource_id, created_at, tenant_id)': `'key_' || n, '', 'run_' || n, '2999-01-01T00:00:00.000Z'`,
};

export async function chores({ server }: Scene, sheet: Sheet): Promise<string> {
  const { store, close } = await emptyStore(server.env.TOLLGATE_DATABASE_URL ? 'postgres' : 'sqlite');
  const tenant = { store, config: { webhooks: {}, retention: RetentionSettings.parse({}) } } as any;
  sheet.cpu = () => NaN;
  let filled = 0;
  try {
    for (const count of [20_000, 200_000]) {
      sheet.at(`${spelt(count)} old runs`);
      for (const [table, values] of Object.entries(LEFT)) {
        const rows = `SELECT ${values}, '${store.tenant_id}' FROM numbers`;
        await sql.raw(`${counting(filled + 1, count - filled)} INSERT INTO ${table} ${rows}`).execute(store.backend.db);
      }
      filled = count;
      await settle(store.backend);
      await sheet.time('Find work to revive', { store: () => openWork(store.read) });
      await sheet.time('Count the backlog', { store: () => readBacklog(store) });
      await sheet.time('A routine sweep', { store: () => sweep(tenant, new AbortController().signal) }, { samples: 2 });
    }
  } finally {
    await close();
  }
  return 'Called directly, on a store of their own, with as many old goals and young idempotency keys.';
}
