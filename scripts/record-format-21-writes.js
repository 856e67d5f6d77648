// Recorded a sealed format-21 store whose runs had made writes, as the fixture of test/calls/backfill.test.ts:
//   npx tsx scripts/record-format-21-writes.js CHECKOUT
// CHECKOUT is a built checkout that writes format 21. Do not record the fixture again: it stands for users' stores.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { brotliCompressSync } from 'node:zlib';
import Database from 'better-sqlite3';
import { ensureTemporal } from '../dist/workers/temporal/binary.js';
import { CONFIG, FIXTURE_DIRECTORY, writeProjectFiles } from '../test/calls/format-21-project.ts';
import { call, mcpClient } from '../test/gate/agents.ts';
import { eventually } from '../test/support/wait.ts';

const outputDirectory = resolve(FIXTURE_DIRECTORY);
process.env.TOLLGATE_TEMPORAL_BIN = await ensureTemporal(console.log);
process.chdir(process.argv[2]);
// It runs the build of the directory in which it is imported.
const { Server } = await import('../test/support/server.ts');

const createPayment = (name, fault, more) => ({ id: name, tool: 'bank.pay', args: { name, fault }, ...more });
const LOOK = { id: 'look', tool: 'bank.look', args: {} };

const server = await Server.start(CONFIG, {
  env: { TOLLGATE_DATABASE_URL: undefined },
  prepare(fresh) {
    writeProjectFiles(fresh, pathToFileURL('dist/sdk/typescript/index.js').href);
    fresh.write('faulty', '');
  },
});
try {
  const runToEnd = async (automation) => (await server.ended(await server.run(automation))).id;
  const ids = {
    check_false: await runToEnd({ steps: [createPayment('check_false', undefined, { check: 'false' })] }),
    retried: await runToEnd({ steps: [createPayment('retried', undefined, { check: 'false' })] }),
    paid: await runToEnd({ steps: [createPayment('paid'), LOOK] }),
    loop: await runToEnd({ steps: [createPayment('loop', undefined, { for_each: [0, 1], check: 'index == 0' })] }),
    rolled_back: await runToEnd({ steps: [createPayment('deploy'), LOOK], on_failure: [createPayment('rollback')] }),
    asked: await server.run({ steps: [createPayment('asked', 'throw')] }),
  };
  await server.admin.runs.retry(ids.retried);
  await server.ended(ids.retried);
  await server.gate(ids.asked);

  const agent = await mcpClient(server);
  const pending = await call(agent, 'bank.pay', { name: 'gateway', fault: 'throw' });
  ids.gateway = pending.structuredContent.approval_id;
  await agent.close();

  ids.in_flight = await server.run({ steps: [createPayment('in_flight', 'hang', { timeout: '1h' })] });
  await eventually(() => server.read('payments.log').includes('in_flight'));
  await server.kill();

  const file = join(server.folder, '.tollgate/tollgate.db');
  const database = new Database(file);
  if (database.prepare('SELECT count(*) FROM migrations').pluck().get() !== 21)
    throw new Error('The format is not 21.');
  database.pragma('journal_mode = DELETE');
  database.close();
  mkdirSync(outputDirectory);
  // The store labels its data key with the key file's path, which is masked in place.
  const masked = readFileSync(file, 'latin1').replaceAll(server.folder, 'x'.repeat(server.folder.length));
  writeFileSync(join(outputDirectory, 'tollgate.db.br'), brotliCompressSync(Buffer.from(masked, 'latin1')));
  writeFileSync(join(outputDirectory, 'work.json'), JSON.stringify({ ids, payments: server.read('payments.log') }));
} finally {
  await server.remove();
}
