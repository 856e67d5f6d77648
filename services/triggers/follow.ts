import type { Transaction } from '../../store/transaction.ts';
import { cancelWaits } from '../waits/record.ts';
import { rejoin } from './concurrency.ts';
import { adoptTriggers } from './manage.ts';

/** Adds to a transaction what follows from its events. Most have none of these, and then it costs no query. */
export async function followForTriggers(tx: Transaction): Promise<void> {
  for (const { type, seq, actor, run_id = '', data } of tx.emitted) {
    if (type === 'automation.saved') await adoptTriggers(tx, data.name as string, data.version as number);
    else if (type === 'run.retried') await rejoin(tx, run_id, seq);
    // At once, so that a delivery is not spent on a run that will never read it.
    else if (type === 'run.cancelled') await cancelWaits(tx, { run_id }, actor);
  }
}
