import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const COLLECTION_THRESHOLD_BYTES = 12 * 1024 * 1024;

let releasedBytes = 0;
let isScheduled = false;
let collectGarbage: (() => void) | undefined;

/**
 * Starts a collection after each `COLLECTION_THRESHOLD_BYTES` of large values. V8 sizes its heap by the machine's memory,
 * and otherwise lets their dead copies grow to several hundred megabytes.
 */
export function reportReleasedBytes(bytes: number): void {
  releasedBytes += bytes;
  // Aborting a loop releases a hundred leases in one turn, and one collection frees them all.
  if (releasedBytes < COLLECTION_THRESHOLD_BYTES || isScheduled) return;
  [releasedBytes, isScheduled] = [0, true];
  if (!collectGarbage) {
    setFlagsFromString('--expose-gc');
    collectGarbage = runInNewContext('gc') as () => void;
    setFlagsFromString('--no-expose-gc');
  }
  setImmediate(() => {
    isScheduled = false;
    collectGarbage?.();
  });
}
