import { scrypt } from 'node:crypto';
import { promisify } from 'node:util';
import { ADMIN_TOKEN_ID, NO_CREDENTIAL_ID } from '../../core/members/roles.ts';
import type { Transaction } from '../../store/transaction.ts';
import type { Tenant } from '../tenant.ts';
import { revokeCredentials } from './revocation.ts';

// An admin token comes from a process's environment or config, so the store learns of a change only at a start. Each
// token has a row, whose id is stored with what the token creates.

export const LEASE_RENEWAL_MS = 10_000;
/** An admin token that no process has held for this long has been replaced in all of them. */
const LEASE_MS = 60_000;

const deriveKey = promisify<string, string, number, Buffer>(scrypt);

/**
 * Records that this process holds `token`, and returns its id. A token that the store has never seen is a change, so what
 * earlier ones made ends at once. A known one may be an older copy, and ends nothing of a token that others still hold.
 */
export async function registerAdminToken(tenant: Tenant, token: string): Promise<string> {
  const { store, config } = tenant;
  // An operator may choose a short token, so its fingerprint must be slow to guess from a backup.
  const fingerprint = (await deriveKey(token, store.tenant_id, 32)).toString('hex');
  return store.write(async (tx) => {
    const rows = await tx.adminTokens.listAll();
    const known = rows.find((row) => row.fingerprint === fingerprint);
    // The first id is also the one that earlier releases stored.
    const id = known?.id ?? (rows.length === 0 ? ADMIN_TOKEN_ID : `${ADMIN_TOKEN_ID}-${rows.length + 1}`);
    if (!known) {
      await tx.adminTokens.add({ id, fingerprint, held_at: tx.now });
      if (rows.length > 0) tx.emit('token.admin_changed', {}, { token_id: id });
    }
    // SQLite has one process, so no other holds a token.
    const endedIds =
      known && store.backend.kind !== 'sqlite' ? [] : rows.map((row) => row.id).filter((other) => other !== id);
    await revokeCredentials(tx, config, { credential_ids: [...endedIds, NO_CREDENTIAL_ID] });
    await renewLease(tenant, tx, id);
    return id;
  });
}

/** During a rollout, an old process still accepts the old token. What that made meanwhile ends once its lease does. */
export const renewAdminToken = (tenant: Tenant, id: string): Promise<void> =>
  tenant.store.write((tx) => renewLease(tenant, tx, id));

async function renewLease({ config }: Tenant, tx: Transaction, id: string): Promise<void> {
  await tx.adminTokens.setHeldAt(id, tx.now);
  const expired = (await tx.adminTokens.listAll()).filter(
    ({ held_at }) => held_at !== null && held_at < tx.now - LEASE_MS,
  );
  if (expired.length === 0) return;
  for (const row of expired) await tx.adminTokens.setHeldAt(row.id, null);
  await revokeCredentials(tx, config, { credential_ids: expired.map((row) => row.id) });
}
