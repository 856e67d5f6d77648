// Where a gated run's processor time goes, in one process and on a cluster. It reads /proc, so it needs Linux.
import pg from 'pg';
import { startPostgres } from '../scripts/postgres.js';
import { temporalOf, withTemporal } from '../test/durability/scene.ts';
import { Server } from '../test/support/server.ts';
import { inParallel, readCpuMs, timed } from './measure.ts';
import { configFor, tollgate } from './peers/systems.ts';
import { gatedRun, openOutsideWorld } from './peers/workload.ts';

const READS = Number(process.env.READS ?? 5);
const RUNS = Number(process.env.RUNS ?? 600);

const pidOf = (server: Server) => server.process.child.pid;
const mainThread = (server: Server) => readCpuMs(`${pidOf(server)}/task/${pidOf(server)}`);

/** What each meter rose by, for one run. */
async function perRun(system, world, meters: Record<string, () => number | Promise<number>>) {
  const load = (runs: number) => inParallel(runs, 32, () => gatedRun(system, world, READS));
  const read = () => Promise.all(Object.values(meters).map(async (meter) => meter()));
  await load(RUNS / 2);
  const before = await read();
  const took = await timed(() => load(RUNS));
  const after = await read();
  const rises = Object.keys(meters).map((name, i) => [name, Number(((after[i] - before[i]) / RUNS).toFixed(1))]);
  return { 'runs/s': Math.round((RUNS / took) * 1000), ...Object.fromEntries(rises) };
}

async function embedded(world) {
  const server = await Server.start(configFor(world));
  const system = await tollgate(world, [READS], server);
  const costs = await perRun(system, world, {
    'main thread, ms': () => mainThread(server),
    'other threads, ms': () => readCpuMs(pidOf(server)) - mainThread(server),
    'Temporal, ms': () => readCpuMs(temporalOf(server).pid),
    'load, ms': () => readCpuMs('self'),
  });
  await system.stop();
  return costs;
}

async function cluster(world) {
  // An idle server lends its embedded Temporal.
  const [lender, postgres] = [await Server.start(), await startPostgres()];
  const env = { TOLLGATE_DATABASE_URL: postgres.url, TEMPORAL_ADDRESS: temporalOf(lender).address };
  const inRole = (role: string) => Server.start(configFor(world), { env, args: ['--role', role] });
  const [api, worker, database] = [await inRole('api'), await inRole('worker'), new pg.Client(postgres.url)];
  await database.connect();
  const numbers = async (text: string) => (await database.query({ text, rowMode: 'array' })).rows.flat().map(Number);
  const system = await tollgate(world, [READS], api);
  const costs = await perRun(system, world, {
    'api, ms': () => readCpuMs(pidOf(api)),
    'main thread, ms': () => mainThread(worker),
    'other threads, ms': () => readCpuMs(pidOf(worker)) - mainThread(worker),
    'Temporal, ms': () => readCpuMs(temporalOf(lender).pid),
    'PostgreSQL, ms': async () =>
      (await numbers('SELECT pid FROM pg_stat_activity')).reduce((ms, pid) => ms + readCpuMs(pid), 0),
    'load, ms': () => readCpuMs('self'),
    'stored, KB': async () => (await numbers('SELECT pg_database_size(current_database()) / 1024'))[0],
  });
  const [{ id }] = (await api.admin.runs.list({ status: 'succeeded', limit: 100 })).items.slice(-1);
  const { raw } = await withTemporal(lender, (client) => client.workflow.getHandle(id).describe());
  await Promise.all([database.end(), system.stop(), worker.remove()]);
  for (const one of [lender, postgres]) await one.remove();
  return { ...costs, 'state transitions': Number(raw.workflowExecutionInfo.stateTransitionCount) };
}

export async function cost() {
  const world = await openOutsideWorld();
  return { embedded: await embedded(world), cluster: await cluster(world) };
}
