import { setTimeout as sleep } from 'node:timers/promises';

const LONGEST_WAIT_MS = 30_000;

/** Tries until it connects or is stopped, so that a platform's outage neither stops the start nor lasts beyond itself. */
export function keepTrying(
  connect: () => Promise<unknown>,
  hangUp: () => unknown,
  warn: (error: unknown) => void,
): () => Promise<void> {
  const stopping = new AbortController();
  const { signal } = stopping;
  void (async () => {
    for (let wait = 1000; !signal.aborted; wait = Math.min(2 * wait, LONGEST_WAIT_MS)) {
      try {
        await connect();
        return;
      } catch (error) {
        warn(error);
        await sleep(wait, undefined, { signal }).catch(() => undefined);
      }
    }
  })();
  return async () => {
    stopping.abort();
    await hangUp();
  };
}
