import { writeFile } from 'node:fs/promises';
import { Worker } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import type { BirpcReturn } from 'birpc';
import type { WatchdogOptions } from './watchdog.ts';

/** Called by the entry point of a `SupervisedProcess`: starts the watchdog, and serves `methods` to the parent. */
export function serveParent<Parent extends object>(methods: object): BirpcReturn<Parent, object> {
  const send = process.send?.bind(process);
  if (!send) throw new Error('This module must be started by SupervisedProcess.');
  // Libraries that find `process.send` assume a process manager, and write to the channel.
  delete process.send;
  const workerData = JSON.parse(process.argv.pop() ?? '') as WatchdogOptions;
  new Worker(new URL('watchdog.js', import.meta.url), { workerData, execArgv: [] }).unref();
  // Under a container's memory limit, Linux then kills this process instead of the server. Other systems lack the file.
  writeFile('/proc/self/oom_score_adj', '1000').catch(() => undefined);
  return createBirpc<Parent, object>(methods, {
    post: (message: object) => send(message),
    on: (listener) => process.on('message', listener),
    timeout: -1,
  });
}
