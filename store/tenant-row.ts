import type { Counters, Db } from './schema.ts';
import { isPostgres } from './tables/reach.ts';

/** In a transaction this takes the lock that makes it the tenant's only writer. On SQLite, beginning one did. */
export function tenantRow(db: Db, tenant_id: string): Promise<Counters & { data_key: number | null }> {
  const query = db
    .selectFrom('tenants')
    .select(['event_seq', 'receipt_seq', 'receipt_head', 'data_key'])
    .where('id', '=', tenant_id);
  return (db.isTransaction && isPostgres(db) ? query.forUpdate() : query).executeTakeFirstOrThrow();
}
