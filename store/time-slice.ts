import { setImmediate as waitForImmediate } from 'node:timers/promises';

const SLICE_MS = 20;
const BATCH_SIZE = 100;

let sliceStartedAt: number | undefined;
/** First in, first out: a caller that has used up a slice resumes after every caller that was already waiting. */
const waiters: (() => void)[] = [];

/** Starts a slice if this turn of the event loop has none, and returns whether the slice has time left. */
function tryEnterSlice(): boolean {
  if (sliceStartedAt !== undefined) return performance.now() - sliceStartedAt <= SLICE_MS;
  sliceStartedAt = performance.now();
  setImmediate(() => (sliceStartedAt = undefined));
  return true;
}

function resumeNextWaiter(): void {
  if (tryEnterSlice()) waiters.shift()?.();
  else setImmediate(resumeNextWaiter);
}

/**
 * Await this before each unit of a long computation. It yields once the callers together have held the event loop
 * for `SLICE_MS`. Awaiting a SQLite query is no substitute: its promise resolves without a turn of the loop.
 */
export async function yieldIfBusy(): Promise<void> {
  if (tryEnterSlice()) return;
  setImmediate(resumeNextWaiter);
  await new Promise<void>((resolve) => waiters.push(resolve));
}

/** Await this between two long synchronous steps. From an I/O callback, one immediate would run before any other I/O. */
export async function yieldToPendingIo(): Promise<void> {
  await waitForImmediate();
  await waitForImmediate();
}

/** Calls `processBatch` with consecutive batches of `items`, yielding to the event loop between them as needed. */
export async function forEachBatch<Item>(items: Item[], processBatch: (batch: Item[]) => unknown): Promise<void> {
  for (let start = 0; start < items.length; start += BATCH_SIZE) {
    await yieldIfBusy();
    await processBatch(items.slice(start, start + BATCH_SIZE));
  }
}

/** Reads a lazy iterable to its end, yielding to the event loop as needed. */
export async function collectInSlices<Item>(items: Iterable<Item>): Promise<Item[]> {
  const collected: Item[] = [];
  await yieldIfBusy();
  for (const item of items) {
    collected.push(item);
    await yieldIfBusy();
  }
  return collected;
}
