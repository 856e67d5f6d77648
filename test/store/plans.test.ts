import * as fc from 'fast-check';
import { CompiledQuery, sql } from 'kysely';
import { newApproval } from '../../core/approvals/lifecycle.ts';
import { awaits } from '../../core/approvals/votes.ts';
import { eventMatcher } from '../../core/audit/events.ts';
import { strictest } from '../../core/policy/terms.ts';
import { RetentionSettings } from '../../core/retention/settings.ts';
import { everyItem } from '../../sdk/typescript/index.ts';
import { listPending } from '../../services/approvals/inbox.ts';
import { openWork } from '../../services/storage/open-work.ts';
import { sweep } from '../../services/storage/sweep.ts';
import { migrate } from '../../store/migrate.ts';
import { Queries } from '../../store/transaction.ts';
import { emptyDatabase, openStore } from './stores.ts';

const ROWS = 6000;
const PAGE = { limit: 5 };
const SEEDED = { seed: 20270104, numRuns: 25 };

let database, backend, store;
beforeAll(async () => {
  database = await emptyDatabase();
  await migrate((backend = await database.connect()));
  store = await openStore(backend, 'acme');
  // Every filter's column has a common value, and a rare one that only the oldest rows have.
  const one = "CASE WHEN n < 3 THEN 'rare' ELSE 'common' END";
  const owners = { run_id: "'run_' || (n / 3)", goal_id: "'goal_' || (n / 3)" };
  const row = { id: "'id_' || n", position: 'n', state: "'{}'" };
  const sender = { platform: one, requested_by: one };
  const tables = {
    runs: {
      ...row,
      automation: one,
      requested_by: one,
      status: one,
      goal_id: owners.goal_id,
      open: 0,
      revision: 0,
      input: "''",
    },
    approvals: { ...row, ...owners, source: one, requested_by: one, audience: one, status: "'pending'", open: 0 },
    waits: { ...row, ...owners, kind: one, status: one, requested_by: one, webhook: one, key: one, result: "''" },
    goals: { ...row, orchestration: one, created_by: one, status: one, open: 0, input: "''" },
    plans: { ...row, status: one, requested_by: one },
    drafts: { ...row, ...sender, open: 'CASE WHEN n < 3 THEN 1 ELSE 0 END' },
    conversations: { ...row, ...sender, place: 'n', open: 0 },
    conversation_turns: {
      ...sender,
      ...{ conversation_id: 'n', number: 1, position: 'n', state: "'{}'" },
      ...{ is_guest: 0, received_at: "''", open: 0, has_receipt: 1 },
    },
    events: { ...owners, seq: 'n', type: `${one} || '.thing'`, at: "'2020'", body: "'{}'" },
    receipts: { seq: 'n', run_id: owners.run_id, body: "'{}'" },
  };
  for (const [table, columns] of Object.entries(tables)) await addRows(store, table, columns, ROWS);
  // Nothing gives SQLite statistics, so its plans must be right without them.
  if (backend.kind === 'postgres') await sql`ANALYZE`.execute(backend.db);
});
afterAll(() => database.remove());

const addRows = ({ tenant_id }, table: string, columns: object, count: number) =>
  sql
    .raw(
      `WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${count})
      INSERT INTO ${table} (tenant_id, ${Object.keys(columns)}) SELECT '${tenant_id}', ${Object.values(columns)} FROM numbers`,
    )
    .execute(backend.db);

async function queriesOf(work: (read: Queries) => unknown): Promise<CompiledQuery[]> {
  const [built, run] = [new Map(), []];
  const spied = backend.db.withPlugin({
    transformQuery: ({ node, queryId }) => (built.set(queryId, node), node),
    async transformResult({ result, queryId }) {
      run.push(backend.db.getExecutor().compileQuery(built.get(queryId), queryId));
      return result;
    },
  });
  await work(new Queries(spied, store.tenant_id));
  return run;
}

const explain = (how: string, { sql: text, parameters }: CompiledQuery): Promise<any[]> =>
  backend.transact(async (db) => {
    // With tables this small, PostgreSQL would rightly read one whole to join it with a hundred values.
    if (backend.kind === 'postgres')
      await sql`SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off`.execute(db);
    return (await db.executeQuery(CompiledQuery.raw(`EXPLAIN ${how} ${text}`, [...parameters]))).rows;
  });

const mostRows = ({ Plans = [], ...node }): number =>
  Math.max(
    (node['Actual Rows'] + (node['Rows Removed by Filter'] ?? 0)) * node['Actual Loops'],
    ...Plans.map(mostRows),
  );

/** PostgreSQL says how many rows it read. SQLite says which columns it sought them by, and whether it sorted. */
async function expectDirect(work: (read: Queries) => unknown, by: string[], { sorts = false, from = 0 } = {}) {
  const queries = (await queriesOf(work)).slice(from);
  expect(queries).not.toEqual([]);
  for (const query of queries) {
    if (backend.kind === 'postgres') {
      const [{ Plan }] = (await explain('(ANALYZE, FORMAT JSON)', query))[0]['QUERY PLAN'];
      expect([query.sql, query.parameters, mostRows(Plan) < 100]).toEqual([query.sql, query.parameters, true]);
      continue;
    }
    const plan = (await explain('QUERY PLAN', query)).map(({ detail }) => detail).join('\n');
    expect(plan).not.toMatch(sorts ? /SCAN (?!named|walk|CONSTANT)/ : /SCAN|TEMP B-TREE/);
    for (const column of by) expect(`${query.sql}\n${plan}`).toMatch(new RegExp(`SEARCH.*[( ]${column}[=<>]`));
  }
}

/** Each choice of the filters, with all values common, all rare, and each one rare among common ones. */
function choices(columns: string[]): Record<string, string>[] {
  const subsets = columns.reduce((all, column) => all.flatMap((some) => [some, [...some, column]]), [[]] as string[][]);
  const filter = (some: string[], rare: string[]) =>
    Object.fromEntries(
      some.map((one) => [one, one.endsWith('_id') ? one.replace('id', '1') : rare.includes(one) ? 'rare' : 'common']),
    );
  return subsets.flatMap((some) => [[], some, ...some.map((one) => [one])].map((rare) => filter(some, rare)));
}

const LISTS: [string, string[], (read: Queries, filter: any) => unknown][] = [
  [
    'runs',
    ['goal_id', 'automation', 'status', 'requested_by'],
    (read, filter) => read.runs.list({ ...filter, ...PAGE }),
  ],
  [
    'runs that one member may see',
    ['goal_id', 'automation', 'status'],
    (read, filter) => read.runs.list({ ...filter, ...PAGE }, 'rare'),
  ],
  [
    'approvals',
    ['run_id', 'goal_id', 'source', 'requested_by'],
    (read, filter) => read.approvals.pending(filter, PAGE),
  ],
  ['waits', ['run_id', 'goal_id', 'kind', 'status'], (read, filter) => read.waits.list({ ...filter, ...PAGE })],
  [
    'waits with a key',
    ['run_id', 'goal_id', 'key', 'status'],
    (read, filter) => read.waits.list({ ...filter, ...PAGE }),
  ],
  [
    'waits of one member',
    ['run_id', 'kind', 'status'],
    (read, filter) => read.waits.list({ ...filter, ...PAGE }, { requested_by: 'rare', kind: 'condition' }),
  ],
  ['goals', ['orchestration', 'status', 'created_by'], (read, filter) => read.goals.list({ ...filter, ...PAGE })],
  ['plans', ['status', 'requested_by'], (read, filter) => read.drafts.plans.list({ ...filter, ...PAGE })],
  ['drafts', ['platform', 'requested_by'], (read, filter) => read.drafts.pending({ ...filter, ...PAGE })],
  ['conversations', ['platform', 'requested_by'], (read, filter) => read.conversations.list({ ...filter, ...PAGE })],
  [
    'turns',
    ['platform', 'requested_by'],
    (read, filter) => read.conversations.turns.withReceipts({ ...filter, ...PAGE }),
  ],
  ['receipts', ['run_id'], (read, { run_id }) => read.receipts.list(0, 5, run_id)],
];

it.each(LISTS)('goes straight to a page of %s, with any filters', async (_, columns, list) => {
  for (const filter of choices(columns)) {
    const owner = Object.keys(filter).find((column) => column.endsWith('_id'));
    await expectDirect((read) => list(read, filter), owner ? [owner] : Object.keys(filter));
  }
});

it('goes straight to the events and the waits of a run, a goal or a delivery', async () => {
  for (const owner of [{ run_id: 'run_1' }, { goal_id: 'goal_1' }]) {
    await expectDirect(
      (read) => read.events.list({ ...owner, type: 'common.thing', since: '2000' }, 0, 5),
      Object.keys(owner),
    );
    await expectDirect((read) => read.waits.waiting(owner), Object.keys(owner));
  }
  await expectDirect((read) => read.waits.waiting({ id: 'id_1' }), ['id']);
  await expectDirect((read) => read.waits.waiting({ webhook: 'common', key: 'common' }), ['key']);
});

it('hops over the approvals of other people, and the events of other types', async () => {
  const skipping = (read: Queries) => read.approvals.pending({}, { ...PAGE, except: ['common'] });
  await expectDirect(skipping, ['audience'], { sorts: true });
  await expectDirect((read) => read.approvals.samples(), ['audience'], { sorts: true });
  // The first two queries look nearby.
  const rare = (read: Queries) => read.events.list({ type: 'rare.*,other.thing' }, 0, 5);
  await expectDirect(rare, ['type'], { sorts: true, from: 2 });
});

it('finds open work and expired keys without reading finished work', async () => {
  await expectDirect(openWork, []);
  await expectDirect((read) => read.retention.finished.keysBefore('2020', undefined, 5), ['created_at']);
});

it('gives each member exactly the approvals that wait for them, page by page', async () => {
  const own = await openStore(backend, 'inbox');
  const names = ['ada', 'bo', 'cy', 'di'];
  const members = Object.fromEntries(names.map((name) => [name, { role: name === 'di' ? 'agent' : 'approver' }]));
  const config = { members, groups: { pair: ['bo', 'cy'] }, tenant: {} } as any;
  const kinds = fc.record({
    source: fc.constantFrom('step', 'external'),
    requested_by: fc.constantFrom(...names),
    approver_lists: fc.subarray([['ada'], ['group:pair'], ['ada', 'cy']], { maxLength: 2 }),
    exclude_requester: fc.boolean(),
    voters: fc.subarray(names, { maxLength: 1 }),
    escalated_to: fc.option(fc.subarray(names, { maxLength: 1 }), { freq: 2 }),
  });
  const all = await own.write(async (tx) => {
    const states = [];
    const samples = await fc.sample(kinds, { ...SEEDED, numRuns: 400 });
    for (const [n, { source, requested_by, voters, escalated_to, ...demand }] of samples.entries()) {
      const asked = newApproval({ id: `apr_${n}`, source, requested_by, terms: strictest([demand]) } as any, {}, 0);
      await tx.approvals.add({ state: asked, args: {} }, n + 1);
      states.unshift({ ...asked, escalated_to, votes: voters.map((member) => ({ member })) });
      await tx.approvals.save(states[0]);
    }
    return states;
  });
  for (const member of names) {
    for (const [source, limit] of [
      [undefined, 500],
      ['external', 30],
    ] as const) {
      const found = [];
      const pageAt = (cursor) =>
        listPending({ config, store: own } as any, { member } as any, { mine: true, source, limit, cursor });
      for await (const { id } of everyItem(pageAt)) found.push(id);
      const seen = all.filter((state) => member !== 'di' || state.requested_by === member);
      const due = seen.filter((state) => awaits(config, state, member) && state.source === (source ?? state.source));
      expect(found).toEqual(due.map(({ id }) => id));
      expect(found).not.toEqual([]);
    }
  }
});

it('pages through exactly the events of some types, however far apart', async () => {
  const own = await openStore(backend, 'log');
  const typeOf = (seq: number) =>
    seq % 2100 === 0 ? 'token.revoked' : seq % 900 === 0 ? 'token.created' : seq % 40 ? 'step.failed' : 'run.failed';
  const all = Array.from({ length: 7000 }, (_, n) => ({
    seq: n + 1,
    type: typeOf(n + 1),
    at: '',
    actor: null,
    data: {},
  }));
  await own.write((tx) => tx.events.add(all));
  const types = fc.subarray(['token.*', 'token.revoked', 'run.*', 'run.paused'], { minLength: 1 });
  await fc.assert(
    fc.property(types, fc.nat(7000), fc.integer({ min: 1, max: 120 }), async (some, after, limit) => {
      const filter = { type: some.join() };
      expect(await own.read.events.list(filter, after, limit)).toEqual(
        all.slice(after).filter(eventMatcher(filter)).slice(0, limit),
      );
    }),
    SEEDED,
  );
});

it('looks again at only some of the kept events in each routine sweep, and comes round to them all', async () => {
  const own = await openStore(backend, 'old');
  const run = {
    position: 'n',
    automation: "''",
    requested_by: "''",
    status: "''",
    revision: 0,
    state: `'{"id":""}'`,
    input: "''",
  };
  await addRows(own, 'runs', { ...run, id: "'run_' || n", open: 0 }, 1001);
  await addRows(
    own,
    'events',
    { seq: 'n', type: "'run.failed'", at: "'2020'", run_id: "'run_' || n", body: `'{"seq":' || n || '}'` },
    1001,
  );
  const tenant = { store: own, config: { webhooks: {}, retention: RetentionSettings.parse({}) } } as any;
  const routine = async () => (await sweep(tenant, new AbortController().signal, 400)).events;
  expect(await routine()).toBe(0);
  await sql`DELETE FROM runs WHERE tenant_id = ${own.tenant_id}`.execute(backend.db);
  expect([await routine(), await routine(), await routine(), await routine()]).toEqual([400, 400, 200, 0]);
});
