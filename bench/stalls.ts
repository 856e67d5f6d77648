import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { once } from 'node:events';
import { Server } from '../test/support/server.ts';
import { eventually } from '../test/support/wait.ts';
import { startWorld } from '../test/support/world.ts';
import { createStallInputs } from './isolation/stall-inputs.ts';

/** A thread, so that building a large input does not count as the server's delay. */
const HEALTH_POLLER = `
  const { parentPort, workerData } = require('node:worker_threads');
  let longest_ms = 0;
  parentPort.on('message', () => (parentPort.postMessage(Math.round(longest_ms)), (longest_ms = 0)));
  (async () => {
    for (;;) {
      const startedAt = performance.now();
      await (await fetch(workerData)).text();
      longest_ms = Math.max(longest_ms, performance.now() - startedAt);
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
  })();`;

/** The longest delay that each heavy input causes for other requests. Arguments select inputs by a part of their name. */
export async function stalls(filters: string[]) {
  const world = await startWorld();
  const webhooks = { orders: { scheme: 'standard-webhooks', secret: `whsec_${btoa('a'.repeat(32))}` } };
  const env = { NODE_OPTIONS: `--import=${new URL('isolation/loop-monitor.js', import.meta.url)}` };
  const server = await Server.start({ http: { allow: [world.host] }, webhooks }, { env });
  const poller = new Worker(HEALTH_POLLER, { eval: true, execArgv: [], workerData: `${server.url}/healthz` });

  async function collectDelays() {
    await sleep(200);
    rmSync(join(server.folder, 'loop-delay.txt'), { force: true });
    server.process.child.kill('SIGUSR2');
    const loop_ms = Number(await eventually(() => server.read('loop-delay.txt')));
    poller.postMessage(null);
    return { 'event loop, CPU ms': loop_ms, '/healthz, ms': (await once(poller, 'message'))[0] };
  }

  const table = {};
  try {
    await server.request('PUT', '/kb/collections/docs', { body: {} });
    await server.ended(await server.run({ name: 'node', steps: [{ id: 'a', tool: 'file.list' }] }));
    await collectDelays();
    for (const [name, sendInput] of Object.entries(createStallInputs(server, world))) {
      if (filters.length > 0 && !filters.some((filter) => name.includes(filter))) continue;
      const startedAt = performance.now();
      const outcome = String(await sendInput().catch((error) => error.message)).slice(0, 90);
      const seconds = Number(((performance.now() - startedAt) / 1000).toFixed(1));
      table[name] = { ...(await collectDelays()), seconds, outcome };
      console.error(`${name}: ${JSON.stringify(table[name])}`);
    }
  } finally {
    await poller.terminate();
    await server.remove();
    world.close();
  }
  return table;
}
