import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { sql } from 'kysely';
import type { Backend } from '../../store/backend.ts';
import { applyMigrations, FORMAT, formatOf, migrate } from '../../store/migrate.ts';
import { openSqlite } from '../../store/sqlite.ts';
import { backUp, checkBackup, openForReading, restore } from '../../store/transfer/backup.ts';
import { survey } from '../../store/transfer/copy.ts';
import { tablesIn } from '../../store/transfer/journal.ts';
import { layoutOf } from '../../store/transfer/layout.ts';
import { moveStore, reclaimStore } from '../../store/transfer/move.ts';
import { batchesOf } from '../../store/transfer/rows.ts';
import { emptyDatabase, openStore, receiptFacts } from '../store/stores.ts';

// `underTest` is a store of the kind that the suite runs on. The other end is always SQLite.

const folder = mkdtempSync(join(tmpdir(), 'tollgate-transfer-'));
const cleanUps: (() => unknown)[] = [];
afterAll(async () => {
  await Promise.all(cleanUps.map((cleanUp) => cleanUp()));
  rmSync(folder, { recursive: true });
});

async function underTest() {
  const database = await emptyDatabase();
  cleanUps.push(database.remove);
  return database.connect();
}

function sqlite() {
  const backend = openSqlite(':memory:');
  cleanUps.push(backend.close);
  return backend;
}

const quiet = () => undefined;
const move = (source: Backend, target: Backend, report: any = quiet) => moveStore(source, target, 'elsewhere', report);
const cutShortAt = (table: string) => (progress) => {
  if (progress.stage === 'copying' && progress.table === table) throw new Error('cut short');
};
const note = (id: string, text: string) => ({
  ...{ id, text, scope: 'tenant', title: null, origin: null, source_ids: [] },
  ...{ created_by: 'admin', created_at: '2027-01-01T00:00:00.000Z' },
});

async function filled(backend: Backend, events = 3) {
  await migrate(backend);
  for (const org of ['acme', 'globex']) {
    const store = await openStore(backend, org);
    await store.write((tx) => {
      for (let i = 0; i < events; i++) tx.emit('test.noted', {}, { i });
      tx.record(receiptFacts('apr_1'));
      return tx.memory.add([note('mem_1', `${org} ships anvils`)]);
    });
  }
  return backend;
}

const rowsOf = async ({ db }: Backend, table: string) => (await sql`SELECT * FROM ${sql.id(table)}`.execute(db)).rows;

it('knows every table and column that the store has', async () => {
  const backend = await underTest();
  await migrate(backend);
  const layout = await layoutOf(FORMAT);
  const names = (await tablesIn(backend)).filter((name) => name !== 'migrations');
  expect(layout.map(({ name }) => name).sort()).toEqual(names);
  const described = await backend.db.introspection.getTables();
  for (const { name, columns } of layout) {
    const stored = described.find((table) => table.name === name).columns.map((column) => column.name);
    expect([name, columns.toSorted()]).toEqual([name, stored.sort()]);
  }
});

it('brings odd text, numbers and vectors of every tenant there and back unchanged', async () => {
  const [first, second, third] = [await filled(sqlite()), await underTest(), sqlite()];
  const { tenant_id, read, write } = await openStore(first, 'acme').then((store) => ({
    ...store,
    write: store.write.bind(store),
  }));
  const text = fc.string({ unit: 'binary' }).map((one) => one.replaceAll('\0', ''));
  const row = fc.record({
    holder: text,
    tokens: fc.maxSafeNat(),
    cost: fc.double({ min: 1e-9, max: 1e12, noNaN: true }),
  });
  const samples = await fc.sample(row, { seed: 1, numRuns: 700 });
  const spend = samples.map((one, i) => ({ ...one, tenant_id, key: `${'aB_ é'[i % 5]}${i}` }));
  await first.db.insertInto('spend').values(spend).execute();
  const vector = [0.1, -0, 1e-40, -3.4e38, 5, 0, -1, 2, 0.3, -0.7, 9];
  const position = await read.memory.lastPosition();
  await write((tx) => tx.memory.vectors('model', vector.length).save([{ position, vector }]));

  const contents = await move(first, second);
  expect(contents.tenant_ids).toHaveLength(2);
  expect(await move(second, third)).toEqual(contents);
  for (const table of ['tenants', 'receipts', 'chunks', 'vectors'])
    expect(await rowsOf(third, table)).toEqual(expect.arrayContaining(await rowsOf(first, table)));
  expect(await third.db.selectFrom('spend').selectAll().execute()).toEqual(expect.arrayContaining(spend));
});

it('numbers new rows after the copied ones, and finds both by their words', async () => {
  const target = await underTest();
  await move(await filled(sqlite()), target);
  await migrate(target);
  const store = await openStore(target, 'acme');
  const seq = await store.write(async (tx) => {
    await tx.memory.add([note('mem_2', 'anvils are heavy')]);
    return tx.emit('test.noted', {});
  });
  expect(seq).toBe(4);
  expect((await store.read.memory.rankByKeywords(['tenant'], ['anvil'])).sort()).toEqual([1, 3]);
});

it('takes the source’s process for dead, so that a write that it had claimed comes to be asked about', async () => {
  expect(await (await underTest()).isAlive(sqlite().process_id)).toBe(false);
});

it('keeps a batch of large rows small', async () => {
  const source = await filled(sqlite());
  const rows = [1, 2, 3].map((n) => ({ tenant_id: 't', key: `k${n}`, action: 'x'.repeat(7_000_000) }));
  await source.db.insertInto('prompts').values(rows).execute();
  const sizes = [];
  const prompts = (await layoutOf(FORMAT)).find(({ name }) => name === 'prompts');
  for await (const batch of batchesOf(source, prompts)) sizes.push(batch.length);
  expect(sizes).toEqual([2, 1]);
});

it('goes on from the middle of a table, and meanwhile serves the source and not the target', async () => {
  const [source, target] = [await filled(await underTest(), 600), sqlite()];
  await expect(move(source, target, cutShortAt('events'))).rejects.toThrow('cut short');
  expect(await rowsOf(target, 'events')).toHaveLength(500);
  await expect(migrate(target)).rejects.toThrow('unfinished copy');
  await migrate(source);

  const stages = [];
  await move(source, target, ({ stage, table }) => stages.push(`${stage} ${table}`));
  expect(stages.filter((stage) => stage.endsWith(' events'))).toEqual([
    'resuming events',
    'copying events',
    'copying events',
  ]);
  expect(await rowsOf(target, 'events')).toHaveLength(1200);
  await migrate(target);
  await expect(migrate(source)).rejects.toThrow('was moved to elsewhere');
});

it('starts afresh if the source was used between two tries', async () => {
  const [source, target] = [await filled(sqlite()), await underTest()];
  await expect(move(source, target, cutShortAt('receipts'))).rejects.toThrow('cut short');
  await (await openStore(source, 'acme')).write((tx) => tx.emit('test.noted', {}));
  await move(source, target);
  expect(await rowsOf(target, 'events')).toHaveLength(7);
});

it('finishes a move that died between giving up the source and opening the target', async () => {
  const [source, target] = [await filled(sqlite()), await underTest()];
  let isVerifying = false;
  const dying = {
    ...target,
    transact: (work) => (isVerifying ? Promise.reject(new Error('died')) : target.transact(work)),
  };
  await expect(move(source, dying, ({ stage }) => (isVerifying = stage === 'verifying'))).rejects.toThrow('died');
  await expect(migrate(source)).rejects.toThrow('was moved');
  await expect(migrate(target)).rejects.toThrow('unfinished copy');
  await move(source, target);
  await migrate(target);
});

it('refuses a copy in which one value differs, and copies afresh the next time', async () => {
  const [source, target] = [await filled(sqlite()), await underTest()];
  await expect(move(source, target, cutShortAt('receipts'))).rejects.toThrow('cut short');
  await target.db.updateTable('events').set({ type: 'test.other' }).where('seq', '=', 2).execute();
  await expect(move(source, target)).rejects.toThrow('differs from the source in events,');
  await migrate(source);
  expect(await move(source, target)).toEqual(await survey(target));
});

it('touches no target that holds anything else', async () => {
  const source = await filled(sqlite());
  const [served, unrelated, halfFilled] = [await filled(await underTest()), await underTest(), await underTest()];
  await sql`CREATE TABLE invoices (id integer)`.execute(unrelated.db);
  await expect(move(await filled(sqlite()), halfFilled, cutShortAt('events'))).rejects.toThrow('cut short');
  const before = await survey(served);

  await expect(move(source, served)).rejects.toThrow('already holds other data');
  await expect(move(source, unrelated)).rejects.toThrow('already holds other data');
  await expect(move(source, halfFilled)).rejects.toThrow('an unfinished copy of another store');
  expect(await survey(served)).toEqual(before);
  await migrate(source);
});

it('moves a store only once, unless it is reclaimed', async () => {
  const [source, target] = [await filled(await underTest()), sqlite()];
  await move(source, target);
  await move(source, target);
  await expect(move(source, sqlite())).rejects.toThrow('was moved to elsewhere');
  await reclaimStore(source);
  await migrate(source);
  await expect(move(target, source)).rejects.toThrow('already holds other data');
});

it('leaves an older format as it is', async () => {
  const [source, target] = [sqlite(), await underTest()];
  await source.transact((db) => applyMigrations(db, 'sqlite', 15));
  await move(source, target);
  expect([await formatOf(source.db), await formatOf(target.db)]).toEqual([15, 15]);
});

describe('a backup', () => {
  const file = join(folder, 'backup.db');
  const opened = (path: string) => {
    const source = openForReading(path);
    cleanUps.push(() => source.db.destroy());
    return source;
  };

  it('is of one moment, although writes go on', async () => {
    const source = await filled(await underTest(), 600);
    const store = await openStore(source, 'acme');
    const writes = [];
    await backUp(source, file, () => writes.push(store.write((tx) => tx.emit('test.noted', {}))));
    await Promise.all(writes);

    const [backup, target] = [opened(file), await underTest()];
    await restore(backup, await checkBackup(backup), target, true, quiet);
    await migrate(target);
    const restored = await openStore(target, 'acme');
    expect(await restored.read.events.head()).toBe((await restored.counters()).event_seq);
    expect(await restored.read.events.head()).toBeGreaterThanOrEqual(600);
    expect(readdirSync(folder)).toEqual(['backup.db']);
    expect(statSync(file).mode & 0o777).toBe(0o600);
    await expect(backUp(source, file, quiet)).rejects.toThrow('exists already');
  });

  it('cannot be served as it is', async () => {
    writeFileSync(join(folder, 'copy.db'), readFileSync(file));
    const copy = openSqlite(join(folder, 'copy.db'));
    await expect(migrate(copy).finally(copy.close)).rejects.toThrow('is a backup');
  });

  it.each([
    [
      'changed',
      (bytes: Buffer) => bytes.toString('latin1').replaceAll('globex ships', 'globex sinks'),
      'do not match in chunks',
    ],
    ['cut off', (bytes: Buffer) => bytes.toString('latin1', 0, bytes.length / 2), 'damaged'],
    ['something else', () => 'name: refund\n'.repeat(100), 'not a backup'],
  ])('is refused if it is %s', async (name, damage, message) => {
    writeFileSync(join(folder, name), damage(readFileSync(file)), 'latin1');
    await expect(checkBackup(opened(join(folder, name)))).rejects.toThrow(message);
  });
});
