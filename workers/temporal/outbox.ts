import { messageOf } from '../../core/errors.ts';
import type { Tenant } from '../../services/tenant.ts';
import type { Letter } from '../../store/tables/outbox.ts';
import { inBatches, repeat } from '../chores.ts';
import type { Deliver } from './courier.ts';

const SWEEP_MS = 1000;

/** Delivers each commit's letters at once, and sweeps up what a crash or an outage left. Gives the function that stops it. */
export function dispatchOutbox({ store, log }: Tenant, send: Deliver): () => Promise<void> {
  const underWay = new Set<string>();
  let delivered: string[] = [];

  async function deliver({ id, message }: Letter, isFresh = false): Promise<void> {
    if (underWay.has(id)) return;
    underWay.add(id);
    try {
      await send(message, isFresh);
      delivered.push(id);
    } catch (error) {
      log.warn({ message }, `Temporal did not take a message, which will be sent again: ${messageOf(error)}`);
    }
    underWay.delete(id);
  }
  store.onLetters = (letters) => {
    for (const letter of letters) void deliver(letter, true);
  };

  // Delivered letters are removed here, together, so that the fast path pays for no extra commit.
  async function sweep(): Promise<void> {
    const done = delivered;
    delivered = [];
    if (done.length === 0 && (await store.read.outbox.due(Date.now())).length === 0) return;
    const overdue = await store.write(async (tx) => {
      await tx.outbox.remove(done);
      return tx.outbox.lease(tx.now);
    });
    await inBatches(overdue, deliver);
  }

  const stop = repeat('The outbox’s sweep', SWEEP_MS, log, sweep);
  return async () => {
    stop();
    await store.write((tx) => tx.outbox.remove(delivered));
  };
}
