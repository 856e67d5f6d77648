import { Refusal } from '../core/errors.ts';
import { hashOf } from '../core/json.ts';
import type { Transaction } from '../store/transaction.ts';
import type { Caller } from './tenant.ts';

/** Does `work`, unless this caller's idempotency key has done it already. Either way, gives the id that it gave. */
export async function once(
  tx: Transaction,
  { member, repeatable }: Caller,
  work: () => Promise<string>,
): Promise<string> {
  if (!repeatable) return work();
  const key = hashOf([member, repeatable.key]);
  const earlier = await tx.idempotencyKeys.find(key);
  if (earlier?.fingerprint === repeatable.fingerprint) return earlier.resource_id;
  if (earlier) throw new Refusal('conflict', 'This Idempotency-Key was used with a different request. Use a new key.');
  const resource_id = await work();
  await tx.idempotencyKeys.add({ key, fingerprint: repeatable.fingerprint, resource_id, created_at: tx.at });
  return resource_id;
}
