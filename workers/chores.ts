import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { messageOf } from '../core/errors.ts';

const RETRY_MS = 2000;
const AT_ONCE = 32;

/** Does a chore now, and again after each pause, or soon if it fails. Gives the function that stops it. */
export function repeat(
  name: string,
  everyMs: number,
  log: Pick<Logger, 'warn'>,
  chore: (stopping: AbortSignal) => Promise<void>,
): () => void {
  const stopping = new AbortController();
  const { signal } = stopping;
  void (async () => {
    while (!signal.aborted) {
      const pause = await chore(signal).then(
        () => everyMs,
        (error: unknown) => {
          if (!signal.aborted) log.warn(`${name} failed, and will be tried again: ${messageOf(error)}`);
          return RETRY_MS;
        },
      );
      await sleep(pause, undefined, { signal }).catch(() => undefined);
    }
  })();
  return () => stopping.abort();
}

export async function inBatches<T>(items: T[], work: (item: T) => Promise<unknown>): Promise<void> {
  for (let from = 0; from < items.length; from += AT_ONCE)
    await Promise.all(items.slice(from, from + AT_ONCE).map((item) => work(item)));
}

/** Stops waiting for the work, which goes on, after this long. */
export const atMost = <T>(ms: number, work: Promise<T>): Promise<T | undefined> =>
  Promise.race([work, sleep(ms, undefined, { ref: false })]);
