import type { Db } from './schema.ts';

/** The one question that is asked of all tenants at once: whose token, link or session has this hash. */
export async function tenantOfCredential(db: Db, hash: string): Promise<string | undefined> {
  const holders = (table: 'tokens' | 'sessions') => db.selectFrom(table).select('tenant_id').where('hash', '=', hash);
  return (await holders('tokens').unionAll(holders('sessions')).executeTakeFirst())?.tenant_id;
}
