import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { ToolCall } from './tool-call.ts';

/** Opening a connection takes about a millisecond of the event loop. */
const BATCH_SIZE = 8;

/** Admits one batch per turn of the event loop, for the whole process. */
const batchQueue = pLimit(1);

/**
 * Starts one run's reads. The first `BATCH_SIZE` are invoked at once, so a narrow run never waits. Each later batch
 * joins `batchQueue` after the previous one has left it, so wide runs take turns and other requests are served between.
 */
export function startReads(calls: Pick<ToolCall, 'start'>[]): void {
  let turn: Promise<void> | undefined;
  for (const [index, call] of calls.entries()) {
    if (index > 0 && index % BATCH_SIZE === 0)
      turn = Promise.resolve(turn).then(() => batchQueue(() => yieldToEventLoop()));
    call.start(turn);
  }
}
