import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { Server } from '../test/support/server.ts';
import { eventually } from '../test/support/wait.ts';
import { startWorld } from '../test/support/world.ts';
import { median, sampled, timed } from './measure.ts';

export async function footprint() {
  const world = await startWorld();
  const server = await Server.start({ http: { allow: [world.host] } });
  const steps = [{ id: 'pay', tool: 'http.post', args: { url: `${world.url}/pay` } }];
  await sampled(20, async () => server.gate(await server.run({ name: 'parked', steps })));

  const ready = await sampled(5, async () => {
    await server.kill('SIGTERM');
    return timed(() => server.boot());
  });
  await sleep(15_000);
  const pids = [server.process.child.pid, JSON.parse(server.read('.tollgate/temporal.json')).pid];
  const kilobytes = execFileSync('ps', ['-o', 'rss=', '-p', pids.join(',')])
    .toString()
    .match(/\d+/g)
    .map(Number);
  const pending = await sampled(9, () => timed(() => server.cli(['pending'])));

  // The worst moment for a kill is inside a workflow task, which Temporal must first time out.
  const recovery = await sampled(4, async (n) => {
    world.on('/read', async () => void (await server.kill()));
    const run_id = await server.run({
      steps: [
        { id: 'first', tool: 'file.write', args: { path: 'a', text: 'b' } },
        { id: 'read', tool: 'http.get', args: { url: `${world.url}/read` } },
      ],
    });
    await server.admin.approvals.decide((await server.gate(run_id)).id, { decision: 'approve' });
    await server.process.ended;
    if (n % 2) server.killTemporal();
    world.on('/read', () => ({}));
    return timed(() =>
      server.boot().then(() => eventually(async () => (await server.admin.runs.get(run_id)).ended_at)),
    );
  });
  await server.remove();
  world.close();
  return {
    'warm start to ready, ms': median(ready),
    'idle memory with Temporal, MB': Math.round((kilobytes[0] + kilobytes[1]) / 1024),
    '`tollgate pending` with 20 approvals, ms': median(pending),
    'restart after kill -9 to a finished run, worst ms': Math.round(Math.max(...recovery)),
  };
}
