import { readJournal } from '../../store/transfer/journal.ts';
import type { Tenant } from '../tenant.ts';
import { holdOpenWork } from './hold.ts';
import { openWork } from './open-work.ts';

/** Deals, once for each tenant, with a store that has been moved or restored. Call it before anything else can act. */
export async function settleArrival({ store, config, log }: Tenant): Promise<void> {
  const journal = await readJournal(store.backend);
  if (!journal || (await store.read.retention.marks.get('arrival')) === journal.id) return;
  const { id, restored } = journal;

  const hasHeld = await store.write(async (tx) => {
    const { marks } = tx.retention;
    if ((await marks.get('arrival')) === id) return false;
    await marks.set('arrival', id);
    // Temporal may still hold workflows that fell asleep on what another copy of the store said.
    for (const workflow of await openWork(tx)) tx.send({ kind: 'wake', ...workflow });
    if (!restored || (await marks.get('restoration')) === restored.id) return false;
    await marks.set('restoration', restored.id);
    // A tenant that was added since has no past to lose.
    if ((await tx.events.head()) === 0) return false;
    await holdOpenWork(tx, config, restored);
    return true;
  });
  if (hasHeld)
    log.warn(
      'The store was restored, so its open work is paused and its credentials are suspended. Check them, then run `tollgate storage confirm` and `tollgate storage resume`',
    );
}
