import { sql } from 'kysely';
import type { Store } from './store.ts';

/** A count stops here, so that a scrape costs the same however much is waiting. */
export const MOST_COUNTED = 100_000;

export interface Backlog {
  pending_approvals: number;
  uncertain_writes: number;
  open_runs: number;
  open_goals: number;
  stale_cards: number;
  letters: number;
  oldest_approval_id: string | null;
  oldest_letter_id: string | null;
}

/** All that waits in one tenant. Each condition is that of a partial index, which holds no finished work. */
export function backlogQuery(tenant_id: string) {
  const rows = (table: string, condition: string) =>
    sql`${sql.table(table)} WHERE tenant_id = ${tenant_id} AND ${sql.raw(condition)}`;
  const count = (table: string, condition: string) =>
    sql`(SELECT count(*) FROM (SELECT 1 FROM ${rows(table, condition)} LIMIT ${sql.lit(MOST_COUNTED)}) AS counted)`;
  const pending = "status = 'pending'";
  return sql<Backlog>`SELECT
    ${count('approvals', pending)} AS pending_approvals,
    ${count('approvals', `${pending} AND source = 'uncertain_write'`)} AS uncertain_writes,
    ${count('runs', 'open = 1')} AS open_runs,
    ${count('goals', 'open = 1')} AS open_goals,
    ${count('posts', 'stale = 1')} AS stale_cards,
    ${count('outbox', 'TRUE')} AS letters,
    (SELECT id FROM ${rows('approvals', pending)} ORDER BY position LIMIT 1) AS oldest_approval_id,
    (SELECT id FROM ${rows('outbox', 'TRUE')} ORDER BY id LIMIT 1) AS oldest_letter_id`;
}

export const readBacklog = async ({ backend, tenant_id }: Store): Promise<Backlog> =>
  (await backlogQuery(tenant_id).execute(backend.db)).rows[0] as Backlog;
