import type { Transaction } from '../../store/transaction.ts';
import { eventsAfter } from '../audit/events.ts';
import type { Tenant } from '../tenant.ts';

/** The connection on which a caller waits. */
export interface Line {
  /** Fires when the caller leaves. Asked for only by a request that will be held. */
  hangUp: () => AbortSignal;
  /** Throws once the caller's credential no longer holds. */
  reauthenticate: () => Promise<unknown>;
}

/** An answer, and the approval to watch while it is not the last word. */
export interface Look<Answer> {
  answer: Answer;
  awaits?: string;
}

/** Looks again at each piece of news, until there is a last word, the time is up, or the caller has left. */
export async function hold<Answer>(
  { store }: Tenant,
  line: Line,
  first: Look<Answer>,
  ms: number,
  look: (tx: Transaction) => Promise<Look<Answer>>,
): Promise<Look<Answer>> {
  if (!first.awaits || ms <= 0) return first;
  const hangUp = line.hangUp();
  const over = new AbortController();
  const end = (): void => over.abort();
  const timer = setTimeout(end, ms);
  hangUp.addEventListener('abort', end, { signal: over.signal });
  let latest = first;
  const lookAgain = async (): Promise<void> => {
    await line.reauthenticate();
    // Looking may spend an approval, and nobody would receive it.
    latest = await store.write((tx) => (hangUp.aborted ? latest : look(tx)));
    if (!latest.awaits || hangUp.aborted) end();
  };
  try {
    const from = await store.read.events.head();
    await lookAgain();
    for await (const events of eventsAfter(store, from, { type: 'approval.*,gate.*' }, over.signal)) {
      if (events.some(({ approval_id }) => approval_id === latest.awaits)) await lookAgain();
    }
    if (latest.awaits) await lookAgain();
    return latest;
  } finally {
    clearTimeout(timer);
    end();
  }
}
