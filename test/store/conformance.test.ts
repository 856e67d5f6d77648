import { randomUUID } from 'node:crypto';
import { readPublicKeys, verifyExport } from '../../core/audit/verify.ts';
import { termsOf } from '../../core/memory/terms.ts';
import type { Backend } from '../../store/backend.ts';
import { migrate } from '../../store/migrate.ts';
import type { Store } from '../../store/store.ts';
import { Table } from '../../store/tables/table.ts';
import { Queries } from '../../store/transaction.ts';
import type { Transaction } from '../../store/transaction.ts';
import { POSTGRES_URL } from '../support/postgres.ts';
import { eventually } from '../support/wait.ts';
import { emptyDatabase, openStore, receiptFacts, signer } from './stores.ts';

let database: Awaited<ReturnType<typeof emptyDatabase>>, backend: Backend, second: Backend;
// `twin` is the same tenant through another writer: on PostgreSQL, another process's.
let store: Store, twin: Store;
beforeAll(async () => {
  database = await emptyDatabase();
  backend = await database.connect();
  second = POSTGRES_URL ? await database.connect() : backend;
  await migrate(backend);
});
beforeEach(async () => {
  const org = randomUUID();
  [store, twin] = await Promise.all([openStore(backend, org), openStore(second, org)]);
});
afterAll(() => database.remove());

const race = <T>(count: number, work: (tx: Transaction, i: number) => T) =>
  Promise.allSettled(Array.from({ length: count }, (_, i) => (i % 2 ? twin : store).write((tx) => work(tx, i))));
const run = (id: string, input = {}): any => ({
  ...{ id, automation: 'refund', requested_by: 'admin', status: 'running', open: true, revision: 0, input },
});
const approval = (status: string): any => ({
  ...{ id: 'apr_1', source: 'step', status, run_id: 'run_1', goal_id: null, requested_by: 'admin' },
  ...{ terms: { approver_lists: [], exclude_requester: false }, votes: [], escalated_to: null },
});
const receipts = async () => (await store.read.receipts.list(0, 500)).map(({ body }) => body);

it('commits writes that arrive together as one, and undoes all of the one that fails and nothing else', async () => {
  const letters = [];
  store.onLetters = (batch) => letters.push(batch.map(({ message }) => message));
  const results = await Promise.allSettled(
    ['a', 'b', 'c'].map((id) =>
      store.write(async (tx) => {
        await tx.runs.add(run(id), tx.emit('run.started', { run_id: id }));
        tx.record(receiptFacts(id));
        tx.send({ kind: 'start', workflow: 'run', id: id });
        // On PostgreSQL a broken constraint would also spoil the whole transaction.
        if (id === 'b') await tx.runs.add(run('a'), 0);
      }),
    ),
  );

  expect(results.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled']);
  expect(await store.read.runs.open()).toMatchObject([{ id: 'a' }, { id: 'c' }]);
  expect(await store.read.events.list({}, 0, 9)).toMatchObject([
    { seq: 1, run_id: 'a' },
    { seq: 2, run_id: 'c' },
  ]);
  expect(letters).toMatchObject([[{ id: 'a' }, { id: 'c' }]]);
  expect((await receipts()).map((line) => 'signature' in JSON.parse(line))).toEqual([false, true]);
});

it('numbers events without gaps and chains receipts, whoever writes and whatever fails', async () => {
  await race(300, (tx, i) => {
    tx.emit('run.started', {});
    tx.record(receiptFacts(`apr_${i}`));
    if (i % 3 === 0) throw new Error('Refused.');
  });

  const numbers = (await store.read.events.list({}, 0, 500)).map(({ seq }) => seq);
  expect(numbers).toEqual(Array.from({ length: 200 }, (_, i) => i + 1));
  const { receipt_seq, receipt_head } = await store.counters();
  const trailer = JSON.stringify(signer.trailer(store.tenant_name, receipt_seq, receipt_head, 'now'));
  expect(await verifyExport([...(await receipts()), trailer], readPublicKeys(signer.public_key))).toMatchObject({
    valid: true,
    receipts: 200,
  });
});

it('refuses a second receipt for one approval, and goes on working', async () => {
  await store.write((tx) => tx.record(receiptFacts('apr_1')));
  await expect(store.write((tx) => tx.record(receiptFacts('apr_1')))).rejects.toMatchObject({
    message: expect.stringMatching(/unique/i),
  });
  await store.write((tx) => tx.record(receiptFacts('apr_2')));
  expect((await receipts()).map((line) => JSON.parse(line).seq)).toEqual([1, 2]);
});

it('lets an approval be settled once and then claimed once', async () => {
  await store.write((tx) => tx.approvals.add({ state: approval('pending'), args: {} }, 1));
  expect(await store.write((tx) => tx.approvals.claim('apr_1', tx.at))).toBe(false);
  const settled = await race(10, (tx) => tx.approvals.save(approval('approved')));
  expect(settled.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
  const claims = await race(10, (tx) => tx.approvals.claim('apr_1', tx.at));
  expect(claims.filter((claim: any) => claim.value)).toHaveLength(1);
});

it('stores one of several changes made from the same revision of a run', async () => {
  await store.write((tx) => tx.runs.add(run('run_1'), 1));
  const saves = await race(10, (tx) => tx.runs.save(run('run_1')));
  expect(saves.filter((save: any) => save.value)).toHaveLength(1);
});

it('leaves a letter to its sender, then leases it to one sweep at a time until it is removed', async () => {
  const sentAt = await store.write((tx) => (tx.send({ kind: 'start', workflow: 'run', id: 'run_1' }), tx.now));
  const sweeps = async (now: number) => (await race(4, (tx) => tx.outbox.lease(now))).flatMap((one: any) => one.value);
  const HOUR = 3_600_000;

  expect(await sweeps(sentAt)).toEqual([]);
  const leased = await sweeps(sentAt + HOUR);
  expect(leased).toMatchObject([{ message: { id: 'run_1' } }]);
  expect(await sweeps(sentAt + 2 * HOUR)).toEqual(leased);
  // The clock is set back by two hours.
  expect(await sweeps(sentAt)).toEqual(leased);
  await store.write((tx) => tx.outbox.remove([leased[0].id]));
  expect(await sweeps(sentAt + 3 * HOUR)).toEqual([]);
});

it('gives back NUL, lone surrogates and awkward numbers exactly', async () => {
  const odd = { 'k\0': 'a\0b', high: '\ud83d', low: 'x\udc00', pair: '🚧', numbers: [1e21, 0.1, 5e-324] };
  const state: any = { step_id: 'pay', item: -1, status: 'failed', error: odd.high + odd['k\0'] };
  await store.write(async (tx) => {
    await tx.runs.add(run('run_1', odd), tx.emit('run.started', {}, odd));
    await tx.approvals.add({ state: approval('pending'), args: odd }, 1);
    await tx.steps.save('run_1', [{ state, args: odd, result: odd }]);
    tx.record({ ...receiptFacts('apr_1'), rule_reason: state.error });
  });

  expect((await store.read.runs.find('run_1')).input).toEqual(odd);
  expect((await store.read.approvals.find('apr_1')).args).toEqual(odd);
  expect(await store.read.steps.wholeSteps('run_1', ['args', 'result'])).toEqual([{ state, args: odd, result: odd }]);
  expect((await store.read.events.list({}, 0, 1))[0].data).toEqual(odd);
  expect(JSON.parse((await receipts())[0]).rule_reason).toBe(state.error);
});

it('keeps two tenants’ rows apart even when their ids are the same', async () => {
  const other = await openStore(backend, randomUUID());
  for (const one of [store, other])
    await one.write((tx) => tx.approvals.add({ state: approval('pending'), args: { of: one.tenant_id } }, 1));
  await other.write((tx) => tx.approvals.save(approval('rejected')));
  expect(await store.read.approvals.findMany(['apr_1'])).toMatchObject([
    { state: { status: 'pending' }, args: { of: store.tenant_id } },
  ]);
});

describe('every statement names the tenant', () => {
  let statements: { sql: string; parameters: readonly unknown[] }[], db: Backend['db'];
  beforeEach(() => {
    statements = [];
    db = backend.db.withPlugin({
      transformQuery: ({ node, queryId }) => (
        statements.push(backend.db.getExecutor().compileQuery(node, queryId)),
        node
      ),
      transformResult: async ({ result }) => result,
    });
  });

  it('that a table can make', async () => {
    const partsOf = (holder: object): any[] =>
      Object.values(holder).flatMap((part) =>
        typeof part === 'object' && part !== db ? [part, ...partsOf(part)] : [],
      );
    const queries = new Queries(db, 'ten_mine');
    const parts = partsOf(queries);
    // Search and retention need SQL of their own, which the next tests look at.
    expect(parts.filter((part) => Object.values(part).includes(db))).toEqual([
      queries.memory,
      queries.retention,
      queries.retention.finished,
    ]);
    const tables = parts.filter((part) => part instanceof Table) as any[];
    expect(tables).toEqual(expect.arrayContaining([queries.runs, queries.knowledge.documents, queries.waits.kept]));

    // The other ways to reach the database are private to Table, so these four are all that a subclass has.
    for (const table of tables) {
      statements.length = 0;
      await table.select().selectAll().execute();
      await table.update().set({ tenant_id: 'unchanged' }).execute();
      await table.delete().execute();
      await table.insert([{}]).catch(() => undefined);
      expect(statements).toHaveLength(4);
      for (const { sql, parameters } of statements) {
        expect(sql).toMatch(/where "tenant_id" = |^insert into "\w+" \("tenant_id"/);
        expect(parameters).toContain('ten_mine');
      }
    }
  });

  it('that retention makes', async () => {
    const { retention } = new Queries(db, 'ten_mine');
    const { finished } = retention;
    const [ids, at] = [['mem_0'], '2030-01-01'];
    const work = { goals: ids, runs: ids, approvals: ids, waits: ids, handoffs: ids, label: 'a' };
    const calls = {
      ...{ horizon: [], times: [0, 1], spareEvents: [0, 1], removeEvents: [[1]], spareSnapshots: [ids, at, 3] },
      ...{ removeSnapshots: ['a', 1], isWhole: ['runs', 'a'], firstEventOf: ['a'], firstSnapshotOf: ['a'] },
      ...{ keys: ['runs', '', 1], keysBefore: [at, undefined, 1], receptions: [ids], notesBefore: [ids, Date.now()] },
      ...{ quiet: ['runs', ids, at], loneApprovals: [ids], openCalls: [], workOf: ['goals', 'a'], isBusy: [work] },
      ...{ remove: [work], removeKeys: [ids, at], removeGrants: [ids] },
    };
    for (const part of [retention, finished]) {
      for (const method of Object.getOwnPropertyNames(Object.getPrototypeOf(part)).slice(1)) {
        statements.length = 0;
        await part[method](...calls[method]);
        expect(statements.length).toBeGreaterThan(0);
        const whole = statements.filter(({ sql }) => /^\s*(select|insert|update|delete)/i.test(sql));
        expect(whole.filter(({ parameters }) => !parameters.includes('ten_mine'))).toEqual([]);
      }
    }
  });

  it('that a search by keywords makes', async () => {
    const note: any = { id: 'mem_1', scope: 'tenant', origin: null, title: null, text: 'harbour' };
    await store.write((tx) => tx.memory.add([note]));
    expect(await new Queries(db, store.tenant_id).memory.rankByKeywords(['tenant'], termsOf(note.text))).toHaveLength(
      1,
    );
    expect(statements.length).toBeGreaterThan(0);
    for (const { parameters } of statements) expect(parameters).toContain(store.tenant_id);
    expect(await new Queries(db, 'ten_other').memory.rankByKeywords(['tenant'], termsOf(note.text))).toEqual([]);
  });
});

describe('migrations', () => {
  let fresh: typeof database;
  beforeEach(async () => (fresh = await emptyDatabase()));
  afterEach(() => fresh.remove());

  it('are applied once when several starts race', async () => {
    const first = await fresh.connect();
    // One process owns a SQLite file, so there the race is within it.
    const racers = await Promise.all([1, 2, 3].map(() => (POSTGRES_URL ? fresh.connect() : first)));
    await Promise.all(racers.map(migrate));
    const versions = (one: Backend) => one.db.selectFrom('migrations').select('version').orderBy('version').execute();
    expect(await versions(first)).toEqual(await versions(backend));
  });

  it('refuse a store that a newer release has written', async () => {
    const newer = await fresh.connect();
    await migrate(newer);
    await newer.db.insertInto('migrations').values({ version: 9999 }).execute();
    await expect(migrate(newer)).rejects.toThrow('newer Tollgate');
  });
});

it('knows a live process from one that has gone', async () => {
  const gone = await database.connect();
  if (POSTGRES_URL) expect(await backend.isAlive(gone.process_id)).toBe(true);
  await gone.close();
  await eventually(async () => !(await backend.isAlive(gone.process_id)));
  expect(await backend.isAlive(backend.process_id)).toBe(true);
});
