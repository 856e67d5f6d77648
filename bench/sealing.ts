import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Signer } from '../core/audit/receipts.ts';
import { rotateKey } from '../services/sealing/keys.ts';
import { advanceRotation } from '../services/sealing/rotation.ts';
import { migrate } from '../store/migrate.ts';
import { openSqlite } from '../store/sqlite.ts';
import { Store } from '../store/store.ts';
import { MOST_SEALED_CHUNKS } from '../store/tables/sealed-chunks.ts';
import { Server } from '../test/support/server.ts';
import { startWorld } from '../test/support/world.ts';
import { keyFile, newKeyFileText } from '../tools/sealing/key-file.ts';
import { inParallel, median, sampled } from './measure.ts';

const [ROUNDS, RUNS, AT_ONCE, ROWS] = [5, 24, 8, 20_000];

// Processor time, which other work on the machine disturbs far less than the clock.
async function timed(work: () => unknown, pid = process.pid): Promise<number> {
  const spent = () => {
    const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ').slice(13, 15).map(Number);
    return (user + system) * 10;
  };
  const start = spent();
  await work();
  return spent() - start;
}

const perSecond = (count: number, ms: number) => Math.round((count * 1000) / ms);

/** Whole runs of five reads and an approved write, on two servers that take turns. */
async function runs() {
  const world = await startWorld();
  const prepare = (server: Server) => server.write('sealing.key', newKeyFileText());
  const start = (sealing?: object) => Server.start({ http: { allow: [world.host] }, sealing }, { prepare });
  const servers = [await start(), await start({ key_file: 'sealing.key' })];
  const reads = [1, 2, 3, 4, 5].map((n) => ({ id: `read${n}`, tool: 'http.get', args: { url: world.url } }));
  const steps = [...reads, { id: 'write', tool: 'http.post', args: { url: world.url, json: { amount: 40 } } }];
  async function one(server: Server) {
    const { id } = await server.admin.runs.start('gated', {});
    const onEvent = ({ type, approval_id }: any) =>
      type === 'approval.requested' && server.admin.approvals.decide(approval_id, { decision: 'approve' });
    await server.admin.runs.wait(id, { onEvent });
  }
  try {
    for (const { admin } of servers) await admin.automations.save('gated', { name: 'gated', steps });
    const round = () =>
      sampled(2, (n) => timed(() => inParallel(RUNS, AT_ONCE, () => one(servers[n])), servers[n].process.child.pid));
    const times = (await sampled(ROUNDS + 1, round)).slice(1);
    const [plain, sealed] = [0, 1].map((n) => median(times.map((pair) => pair[n] / RUNS)));
    return { 'a run, plaintext, ms': plain, 'a run, sealed, ms': sealed };
  } finally {
    world.close();
    for (const server of servers) await server.remove();
  }
}

/** The store alone, on SQLite. */
async function rows(folder: string) {
  const backend = openSqlite(join(folder, 'store.db'));
  await migrate(backend);
  writeFileSync(join(folder, 'key'), newKeyFileText());
  const signer = new Signer(generateKeyPairSync('ed25519').privateKey);
  const open = (keys?: any) =>
    Store.open(backend, { org_id: 'a', workspace_id: 'b', deployment_id: 'c' }, signer, keys);
  const word = () => `w${Math.floor(5000 * Math.random() ** 3)}`;
  const text = () => Array.from({ length: 40 }, word).join(' ');
  async function writeAndRead(store: Store) {
    const ids = Array.from({ length: ROWS }, () => randomUUID());
    const run = (id: string): any => ({
      id,
      automation: 'a',
      requested_by: 'b',
      status: 'c',
      open: 0,
      revision: 0,
      input: { text: 'x'.repeat(1000) },
    });
    const ms = await timed(() =>
      store.write(async ({ runs }) => {
        for (const id of ids) await runs.add(run(id), 0).then(() => runs.find(id));
      }),
    );
    return Math.round((ms * 1000) / ROWS);
  }

  const plain = await writeAndRead(await open());
  let store: Store;
  const first = await timed(
    async () => (store = await open({ masters: [keyFile(join(folder, 'key'))], search: 'encrypted_rerank' })),
  );
  const sealed = await writeAndRead(store);
  await rotateKey({ store }, { member: 'admin', role: 'admin' } as any);
  const rotation = await timed(async () => {
    while (await advanceRotation(store));
  });
  const notes = Array.from({ length: MOST_SEALED_CHUNKS }, (_, n): any => ({
    id: `m${n}`,
    scope: 'tenant',
    origin: null,
    text: text(),
  }));
  await store.write(({ memory }) => memory.add(notes));
  const search = () => store.read.memory.rankByKeywords(['tenant'], [word(), word(), word(), word()]);
  const [cold, warm] = [await timed(search), await timed(() => sampled(20, search))];
  await backend.close();
  return {
    'write and read a 1 kB row, plaintext, µs': plain,
    'write and read a 1 kB row, sealed, µs': sealed,
    'rows first sealed a second': perSecond(ROWS, first),
    'rows resealed a second': perSecond(2 * ROWS, rotation),
    'first keyword search of 20,000 notes, ms': Math.round(cold),
    'later ones, ms': warm / 20,
  };
}

/** What sealing costs. */
export async function sealing() {
  const folder = mkdtempSync(join(tmpdir(), 'tollgate-bench-'));
  const alone = await rows(folder).finally(() => rmSync(folder, { recursive: true }));
  return { ...(await runs()), ...alone };
}
