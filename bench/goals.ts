import { execFileSync } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { withTemporal } from '../test/durability/scene.ts';
import { DONE, edges, publish } from '../test/goals/graphs.ts';
import { Server } from '../test/support/server.ts';
import { eventually } from '../test/support/wait.ts';
import { startWorld } from '../test/support/world.ts';
import { inParallel, median, sampled, timed } from './measure.ts';

const HOPS = Number(process.env.HOPS ?? 2000);
const PARKED = Number(process.env.PARKED ?? 10_000);

/** Each run makes five reads and one write, which is approved over HTTP. */
async function gatedWork() {
  const world = await startWorld();
  const server = await Server.start({ http: { allow: [world.host] } });
  const { admin } = server;
  const args = { url: world.url };
  const steps = [
    ...[1, 2, 3, 4, 5].map((n) => ({ id: `read${n}`, tool: 'http.get', args })),
    { id: 'write', tool: 'http.post', args },
  ];
  const [ends, hopTimes, stopping] = [new EventEmitter().setMaxListeners(0), [], new AbortController()];
  void (async () => {
    const type = 'approval.requested,run.succeeded,goal.completed,goal.entered';
    for await (const event of admin.events.stream({ type, cursor: '0' }, stopping.signal)) {
      if (event.type === 'approval.requested') void admin.approvals.decide(event.approval_id, { decision: 'approve' });
      else if (event.type === 'goal.entered') hopTimes.push(performance.now());
      else ends.emit(event.run_id ?? event.goal_id);
    }
  })();
  await admin.automations.save('alone', { name: 'alone', steps });
  return {
    server,
    hopTimes,
    run: async () => once(ends, (await admin.runs.start('alone')).id),
    /** Gives the function that takes one goal of so many runs to its end. */
    async goalOf(runs: number) {
      const nodes = { a: { steps, transition: `\${{ goal.hop < ${runs - 1} ? 'again' : 'enough' }}` }, done: DONE };
      const orchestration = await publish(server, nodes, edges('a again a', 'a enough done'), {
        policy: { max_hops: runs },
      });
      return async () => {
        const { id } = await admin.goals.start({ orchestration, objective: 'Go round' });
        return once(ends, id).then(() => id);
      };
    },
    close: () => (stopping.abort(), world.close(), server.remove()),
  };
}

export async function hops() {
  const work = await gatedWork();
  const tenHops = await work.goalOf(10);
  await Promise.all([inParallel(100, 8, work.run), inParallel(10, 4, tenHops)]);
  const rounds = await sampled(3, async () => ({
    'a run alone, ms': (await timed(() => inParallel(30, 1, work.run))) / 30,
    'a hop alone, ms': (await timed(() => inParallel(3, 1, tenHops))) / 30,
    'a run, 32 at once, ms': (await timed(() => inParallel(320, 32, work.run))) / 320,
    'a hop, 32 goals at once, ms': (await timed(() => inParallel(32, 32, tenHops))) / 320,
  }));
  work.hopTimes.length = 0;
  const id = await (await work.goalOf(HOPS))();
  const around = (hop: number) =>
    median(work.hopTimes.slice(hop, hop + 40).map((at, i) => at - work.hopTimes[hop + i - 1]));
  const [early, late] = [around(10), around(HOPS - 40)];
  // The machine drifts and Temporal's database grows, so the fair match for a late hop is a new goal's, right then.
  work.hopTimes.length = 0;
  await (
    await work.goalOf(50)
  )();
  const { historyLength } = await withTemporal(work.server, (client) => client.workflow.getHandle(id).describe());
  await work.close();
  return {
    ...Object.fromEntries(Object.keys(rounds[0]).map((key) => [key, median(rounds.map((round) => round[key]))])),
    'hops 10 to 50, ms': early,
    [`the last 40 of ${HOPS} hops, ms`]: late,
    'hops 10 to 50 of a new goal straight after, ms': around(10),
    'events in its last history': historyLength,
  };
}

export async function parked() {
  const server = await Server.start();
  const status = () =>
    execFileSync('cat', [`/proc/${server.process.child.pid}/stat`], { encoding: 'utf8' })
      .split(' ')
      .map(Number);
  async function idle() {
    await sleep(45_000);
    const before = status();
    await sleep(20_000);
    const after = status();
    const ticks = after[13] + after[14] - before[13] - before[14];
    return { 'memory, MB': Math.round((after[23] * 4096) / 2 ** 20), 'CPU, % of a core': ticks / 20 };
  }
  const steps = [{ id: 'save', tool: 'file.write', args: { path: 'a', text: 'b' } }];
  await server.admin.automations.save('parks', { name: 'parks', steps });
  const park = () => server.admin.runs.start('parks');
  await server.gate((await park()).id);
  const one = await idle();
  // In batches, as runs that arrive over days would not all be starting at once.
  for (let count = 0; count < PARKED; count += 100) {
    await inParallel(100, 16, park);
    await eventually(async () => (await server.admin.runs.list({ status: 'running', limit: 1 })).items.length === 0);
  }
  const many = await idle();
  await server.remove();
  return { '1 parked run': one, [`${PARKED} parked runs`]: many };
}
