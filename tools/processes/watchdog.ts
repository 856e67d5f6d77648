// A thread of each supervised process. It keeps running while the main thread is blocked.
import { writeSync } from 'node:fs';
import { Socket } from 'node:net';
import { workerData } from 'node:worker_threads';

export interface WatchdogOptions {
  /** A pipe to the parent. It closes when the parent dies, and a byte written to it reports the memory limit. */
  descriptor: number;
  max_memory_bytes: number;
}

const POLL_INTERVAL_MS = 20;
const { descriptor, max_memory_bytes } = workerData as WatchdogOptions;

const killProcessGroup = (): void => void process.kill(process.platform === 'win32' ? process.pid : 0, 'SIGKILL');

new Socket({ fd: descriptor }).on('error', killProcessGroup).on('close', killProcessGroup).resume();

// V8's heap limit does not cover buffers or native allocations.
setInterval(() => {
  if (process.memoryUsage.rss() <= max_memory_bytes) return;
  try {
    writeSync(descriptor, '!');
  } finally {
    killProcessGroup();
  }
}, POLL_INTERVAL_MS);
