import type { Config } from '../../core/config/schema.ts';
import { Refusal } from '../../core/errors.ts';
import { hashOf, measure } from '../../core/json.ts';
import { megabytes } from '../../core/limits.ts';
import { wakes } from '../../core/triggers/delivery.ts';
import type { Delivery } from '../../core/triggers/delivery.ts';
import { yieldIfBusy } from '../../store/time-slice.ts';
import type { Transaction } from '../../store/transaction.ts';
import { catchUp, wakeWait } from './record.ts';

/** For each webhook. */
const MOST_KEPT = { count: 10_000, bytes: 100 * 1024 * 1024 };

interface Arrival {
  webhook: string;
  key: string;
  delivery: Delivery;
  /** The automations that it was a trigger for. */
  triggered: string[];
}

/** Wakes every wait that a delivery is for, and gives their ids. */
export async function wakeWaits(tx: Transaction, config: Config, arrival: Arrival): Promise<string[]> {
  const { webhook, key, delivery, triggered } = arrival;
  const woken: string[] = [];
  for (const found of await tx.waits.waiting({ webhook, key })) {
    await yieldIfBusy();
    const wait = await catchUp(tx, config, found);
    if (wait.status === 'waiting' && wakes(delivery, triggered, wait))
      woken.push((await wakeWait(tx, wait, null, delivery)).id);
  }
  return woken;
}

/**
 * Keeps a delivery for a wait that has yet to begin, and says whether it is kept. With no room, one that has served
 * no other purpose is refused, so that its sender tries again.
 */
export async function keepDelivery(
  tx: Transaction,
  { keep_ms, ...early }: Arrival & { position: number; keep_ms: number },
  hasServed: boolean,
): Promise<boolean> {
  const { kept } = tx.waits;
  const { webhook, key, delivery } = early;
  await kept.removeExpired(tx.now);
  // With no event id, the same body again is as good as a repeat, and must not wake a second wait.
  const digest = hashOf([delivery.event, delivery.body]);
  if (await kept.has({ webhook, key }, digest)) return true;

  const [bytes, size] = [measure('The delivery', delivery), await kept.size(webhook)];
  if (size.count < MOST_KEPT.count && size.bytes + bytes <= MOST_KEPT.bytes) {
    await kept.add({ ...early, digest, bytes, keep_until: tx.now + keep_ms });
    return true;
  }
  if (hasServed) return false;
  const limit = `${MOST_KEPT.count} deliveries or ${megabytes(MOST_KEPT.bytes)}`;
  throw new Refusal(
    'too_many',
    `${webhook} already keeps its limit of ${limit} that no wait has taken. Shorten its keep_for.`,
  );
}
