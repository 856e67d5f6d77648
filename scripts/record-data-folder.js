// Records a data folder with parked work, as a fixture of the build's format. Build first, then:
//   npx tsx scripts/record-data-folder.js [CHECKOUT]
// CHECKOUT is another built checkout. Never record a released format again: its fixture stands for users' folders.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { brotliCompressSync } from 'node:zlib';
import Database from 'better-sqlite3';
import { ensureTemporal } from '../dist/workers/temporal/binary.js';
import { chatOffice, DATA_FOLDERS, DATABASES } from '../test/durability/chat-office.ts';
import { DONE, edges, goalsOn, LIST } from '../test/goals/graphs.ts';
import { eventually } from '../test/support/wait.ts';

const SOON = '45s';
const LASTING = { expires_after: '3650d' };
const fixtures = resolve(DATA_FOLDERS);
process.env.TOLLGATE_TEMPORAL_BIN = await ensureTemporal(console.log);
process.chdir(process.argv[2] ?? '.');
// It runs the build of the folder in which it is imported.
const { Server } = await import('../test/support/server.ts');

const save = (name, approval) => ({ id: 'save', tool: 'file.write', args: { path: name, text: name }, approval });

async function park(server, platforms) {
  const { admin } = server;
  const gate = async (name, approval) => server.gate(await server.run({ steps: [save(name, approval)] }));
  const gates = {};
  for (const { name } of platforms) gates[name] = await gate(name, LASTING);
  const half_voted = await gate('half-voted', { ...LASTING, quorum: 2 });
  await (await server.as('deputy')).approvals.decide(half_voted.id, { decision: 'approve' });
  const finished = await gate('finished', LASTING);
  await admin.approvals.decide(finished.id, { decision: 'approve' });
  await server.ended(finished.run_id);
  await admin.memory.add({ text: 'Refunds above fifty need two people', scope: 'tenant' });

  const nodes = { plan: {}, rest: { wait: { timer: SOON } }, work: { steps: [save('goal', LASTING)] }, done: DONE };
  const goal = await goalsOn(() => server).start(
    nodes,
    edges('plan planned rest', 'rest woken work', 'work worked done'),
  );
  const timer = await server.run({ steps: [{ id: 'nap', wait: { timer: SOON } }, LIST] });
  const expiring = await gate('expiring', { expires_after: SOON });
  const lone = await admin.approvals.request({ title: 'Lone', args: {}, approval: { expires_after: SOON } });
  await admin.automations.save('scheduled', { name: 'scheduled', triggers: [{ every: '1m' }], steps: [LIST] });

  await eventually(async () => (await admin.waits.list({ status: 'waiting' })).items.length === 2);
  await Promise.all(platforms.map((platform) => platform.card(lone.id)));
  const ids = ({ id, run_id }) => ({ id, run_id });
  return {
    gates: Object.fromEntries(Object.entries(gates).map(([name, approval]) => [name, ids(approval)])),
    half_voted: ids(half_voted),
    expiring: ids(expiring),
    lone: lone.id,
    timer,
    goal,
    token: await server.tokenOf('deputy'),
  };
}

/** One file with its log folded in. Temporal notes its folder and this machine's name, which are masked in place. */
function packed(file) {
  const database = new Database(file);
  database.pragma('journal_mode = DELETE');
  database.close();
  const mask = (found) => 'x'.repeat(found.length);
  const text = readFileSync(file, 'latin1')
    .replaceAll(server.folder, mask)
    .replace(new RegExp(`(?<=\\d@)${hostname()}|${hostname()}(?=:[\\da-f]{8}-)`, 'g'), mask);
  for (const path of [process.cwd(), `${tmpdir()}/`])
    if (text.includes(path)) throw new Error(`${file} mentions ${path}.`);
  return brotliCompressSync(Buffer.from(text, 'latin1'));
}

const { platforms, config } = await chatOffice();
const server = await Server.start(config, { env: { TOLLGATE_DATABASE_URL: undefined } });
try {
  const parked = await park(server, platforms);
  await server.kill('SIGTERM');
  const store = new Database(join(server.folder, '.tollgate/tollgate.db'));
  const count = (rows) => store.prepare(`SELECT count(*) FROM ${rows}`).pluck().get();
  const [format, waits] = [count('migrations'), count("waits WHERE status = 'waiting'")];
  store.close();
  if (waits !== 2) throw new Error('A timer fired before the server stopped. Try again on a quieter machine.');

  const folder = join(fixtures, String(format));
  mkdirSync(folder, { recursive: true });
  for (const [name, file] of Object.entries(DATABASES))
    writeFileSync(join(folder, name), packed(join(server.folder, '.tollgate', file)));
  const messages = Object.fromEntries(platforms.map(({ name, messages }) => [name, messages]));
  writeFileSync(join(folder, 'parked.json.br'), brotliCompressSync(JSON.stringify({ ...parked, messages })));
  console.log(`Recorded format ${format}.`);
} finally {
  await server.remove();
  for (const platform of platforms) platform.close();
}
