import { startPostgres } from '../../scripts/postgres.js';
import { POSTGRES_URL } from '../support/postgres.ts';
import { Server } from '../support/server.ts';
import { eventually } from '../support/wait.ts';
import { startWorld } from '../support/world.ts';
import { APPROVE, eventsOf, openGate, temporalOf } from './scene.ts';
import type { World } from './scene.ts';

// `second` and `stranger` use the Temporal server that `first` runs. On PostgreSQL all three share a database too,
// one of this file's own because a test crashes it, and `first` and `second` serve the same tenant.
let first: Server, second: Server, stranger: Server, world: World, postgres: Awaited<ReturnType<typeof startPostgres>>;
beforeAll(async () => {
  world = await startWorld();
  postgres = POSTGRES_URL && (await startPostgres());
  const config = { http: { allow: [world.host] } };
  first = await Server.start(config, { env: { TOLLGATE_DATABASE_URL: postgres?.url } });
  const env = { TOLLGATE_DATABASE_URL: postgres?.url, TEMPORAL_ADDRESS: temporalOf(first).address };
  [stranger, second] = await Promise.all([
    Server.start({ ...config, tenant: { org_id: 'other' } }, { env }),
    postgres && Server.start(config, { env }),
  ]);
});
afterAll(async () => {
  world.close();
  for (const one of [second, stranger, first, postgres]) await one?.remove();
});

it('uses the Temporal server at TEMPORAL_ADDRESS, and starts none of its own', async () => {
  const gate = await openGate(stranger, world, 'guest');
  await stranger.admin.approvals.decide(gate.id, APPROVE);
  expect((await stranger.ended(gate.run_id)).status).toBe('succeeded');
  expect(stranger.process.stdout).toContain(temporalOf(first).address);
  expect(() => temporalOf(stranger)).toThrow('ENOENT');
});

if (POSTGRES_URL) {
  it('gives each approval one outcome when two processes race to decide it', async () => {
    const race = async (i: number) => {
      const gate = await openGate(i % 2 ? first : second, world, `race${i}`);
      const answers = await Promise.all(
        [first, second, second, first].map((server, n) =>
          server.request('POST', `/approvals/${gate.id}/decision`, {
            body: { decision: (n + i) % 2 ? 'approve' : 'reject' },
          }),
        ),
      );
      expect(answers.map(({ status }) => status).sort()).toEqual([200, 409, 409, 409]);
      const approved = answers.find(({ status }) => status === 200).json.status === 'approved';
      expect((await second.ended(gate.run_id)).status).toBe(approved ? 'succeeded' : 'rejected');
      expect(world.calls(`/race${i}`)).toHaveLength(approved ? 1 : 0);
      expect((await first.admin.receipts.list({ run_id: gate.run_id })).items).toHaveLength(1);
    };
    await Promise.all(Array.from({ length: 12 }, (_, i) => race(i)));
  });

  it('streams the events of both processes from either, in order and without gaps', async () => {
    const last = (await eventsOf(first)).length + 20;
    const follow = async (server: Server) => {
      const numbers = [];
      for await (const { seq } of server.admin.events.stream({ cursor: '0' })) if (numbers.push(seq) === last) break;
      return numbers;
    };
    const streams = Promise.all([follow(first), follow(second)]);
    for (let i = 0; i < 10; i++) await Promise.all([first, second].map(({ admin }) => admin.tokens.create('admin')));
    const expected = Array.from({ length: last }, (_, i) => i + 1);
    expect(await streams).toEqual([expected, expected]);
  });

  it('keeps open gates, and the outcome of a write under way, through a crash of the database', async () => {
    let answer: (json: object) => void;
    world.on('/underway', () => new Promise((resolve) => (answer = resolve)));
    const [open, underWay] = await Promise.all([openGate(first, world, 'open'), openGate(first, world, 'underway')]);
    await second.kill('SIGTERM');
    await first.admin.approvals.decide(underWay.id, APPROVE);
    await eventually(() => answer);

    postgres.crash();
    answer({});
    expect((await first.request('GET', '/readyz')).json).toEqual({ ok: false, failing: ['store'] });
    await expect(first.admin.approvals.decide(open.id, APPROVE)).rejects.toMatchObject({ name: 'TollgateError' });
    postgres.start();

    expect(await first.gate(open.run_id)).toEqual(open);
    await first.admin.approvals.decide(open.id, APPROVE);
    for (const { run_id, step_id } of [open, underWay]) {
      expect((await first.ended(run_id)).status).toBe('succeeded');
      expect(world.calls(`/${step_id}`)).toHaveLength(1);
    }
  });
}
