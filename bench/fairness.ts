// One tenant holds many slow reads while another completes gated runs. It reads /proc, so it needs Linux.
import { setTimeout as sleep } from 'node:timers/promises';
import { temporalOf } from '../test/durability/scene.ts';
import { Server } from '../test/support/server.ts';
import { guestTenant } from '../test/support/tenants.ts';
import { eventually } from '../test/support/wait.ts';
import { startWorld } from '../test/support/world.ts';
import { inParallel, median, readCpuMs, sampled, timed } from './measure.ts';

const SAMPLE_COUNT = 9;
const CPU_WINDOW_MS = 10_000;
/** A gated run that takes longer is reported as this. */
const RUN_TIMEOUT_MS = 20_000;

/** Each is the number of runs, and of slow reads in each. */
const LOADS = [
  [0, 0],
  [21, 1],
  [21, 100],
  [500, 4],
];

async function measureLoad(runCount: number, callCount: number) {
  const world = await startWorld();
  world.on('/slow', () => new Promise(() => undefined));
  const http = { allow: [world.host] };
  const guest = guestTenant('other');
  const server = await Server.start(
    { http, tenants: guest.entry },
    { prepare: (host) => guest.moveInto(host, { http }) },
  );
  try {
    const other = guest.server;
    const items = Array.from({ length: callCount }, (_, index) => index);
    const read = { id: 'read', tool: 'http.get', args: { url: `${world.url}/slow` }, timeout: '10m' };
    const loop = { ...read, for_each: '${{ input.items }}', concurrency: 100 };
    await server.admin.automations.save('slow', {
      name: 'slow',
      inputs: { items: { type: 'array' } },
      steps: [loop],
    } as any);
    const write = { id: 'write', tool: 'http.post', args: { url: `${world.url}/write` } };
    await other.admin.automations.save('gated', { name: 'gated', steps: [write] } as any);

    const timeGatedRun = () =>
      timed(async () => {
        const { id } = await other.admin.runs.start('gated');
        await other.admin.approvals.decide((await other.gate(id)).id, { decision: 'approve' });
        await other.admin.runs.wait(id, { signal: AbortSignal.timeout(RUN_TIMEOUT_MS) });
      }).catch(() => RUN_TIMEOUT_MS);
    await timeGatedRun();

    await inParallel(runCount, 32, () => server.admin.runs.start('slow', { input: { items } }));
    const duringStartMs = await timeGatedRun();
    await eventually(() => world.calls('/slow').length >= runCount * callCount, 120_000);
    await sleep(5000);

    const pids = [temporalOf(server).pid, server.process.child.pid];
    const before = pids.map(readCpuMs);
    await sleep(CPU_WINDOW_MS);
    const [temporalCpu, tollgateCpu] = pids.map((pid, index) => (readCpuMs(pid) - before[index]) / CPU_WINDOW_MS);
    return {
      'Temporal, % of a core': Math.round(temporalCpu * 100),
      'Tollgate, % of a core': Math.round(tollgateCpu * 100),
      'other tenant’s run as they start, ms': Math.round(duringStartMs),
      'while they wait, ms': median(await sampled(SAMPLE_COUNT, timeGatedRun)),
    };
  } finally {
    await server.remove();
    world.close();
  }
}

/** An argument such as `21x100` selects a load. */
export async function fairness(args: string[]) {
  const table = {};
  for (const [runCount, callCount] of args.length > 0 ? args.map((arg) => arg.split('x').map(Number)) : LOADS)
    table[`${runCount} runs × ${callCount} reads`] = await measureLoad(runCount, callCount);
  return table;
}
