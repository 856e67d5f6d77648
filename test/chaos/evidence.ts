// This file and the checker import nothing of the product, so that a mistake there cannot vouch for itself.
import pg from 'pg';
import type { Client } from './client.ts';

/** One request that the outside service received. */
export interface Payment {
  path: string;
  json: { ref: string; amount: number };
  at: number;
  state: 'under_way' | 'made' | 'declined';
  response?: 'ok' | 'false_check' | '302' | '422' | '500' | 'is_error';
}

/** One run, goal or gateway call. `refs` name the payments that it is meant to make, and `ids` are what its start was answered with. */
export interface Case {
  name: string;
  tenant: string;
  kind: string;
  is_goal: boolean;
  refs: string[];
  quorum: number;
  ids?: string[];
  /** `label` is the call's `run_id`, and `outcome` is what the agent was told. */
  gateway?: { label: string; args: object; outcome?: string };
}

/** What the clients sent, and what they were told. */
export interface Diary {
  cases: Case[];
  decisions: {
    approval_id: string;
    member: string;
    decision: string;
    choice?: string;
    args?: object;
    sent_at: number;
    answer?: { code: number; id: string; status: string; winner?: string | null };
  }[];
  /** The runs and goals whose cancelling was acknowledged. */
  cancels: string[];
  retries?: { run_id: string; code?: number }[];
}

export interface Evidence extends Diary {
  bank: { url: string; payments: Payment[] };
  /** What each API process streamed, as `seq type`. */
  streams: string[][];
  errors: string[];
  api: { export: string; keys: { key_id: string; public_key: string }[]; statuses: Record<string, string> };
  sql: Awaited<ReturnType<typeof readTables>>;
  isolation?: {
    is_sealed: boolean;
    /** The tables in which a name of one of this tenant's cases is readable. */
    plaintext_tables: string[];
    /** The responses to this tenant's admin for the other tenant's ids. */
    foreign_reads: { path: string; code: number }[];
  };
}

export async function readApi(client: Client): Promise<Evidence['api']> {
  const listed = [...(await client.list('/runs')), ...(await client.list('/goals'))];
  return {
    export: await client.must('GET', '/receipts/export'),
    keys: (await client.must('GET', '/receipts/keys')).items,
    statuses: Object.fromEntries(listed.map(({ id, status }) => [id, status])),
  };
}

async function withDatabase<T>(url: string, read: (rows: (sql: string) => Promise<any[]>) => Promise<T>): Promise<T> {
  const client = new pg.Client(url).on('error', () => undefined);
  await client.connect();
  await client.query('BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY');
  return read(async (sql) => (await client.query(sql)).rows).finally(() => client.end());
}

const selectTenantId = (org_id: string) => `(SELECT id FROM tenants WHERE org_id = '${org_id}')`;

const selectTotals = (org_id: string) => `SELECT event_seq::int AS events, receipt_seq::int AS receipts,
  (SELECT count(*)::int FROM outbox) AS outbox,
  (SELECT count(*)::int FROM runs WHERE open = 1 AND tenant_id = tenants.id) AS open_runs
  FROM tenants WHERE org_id = '${org_id}'`;

export const readTotals = (url: string, org_id: string) =>
  withDatabase(url, async (rows) => (await rows(selectTotals(org_id)))[0]);

/** Searches every column of every table, whichever tenant the row belongs to. */
export const findPlaintextTables = (url: string, pattern: string) =>
  withDatabase(url, async (rows) => {
    const tables: string[] = [];
    for (const { tablename } of await rows('SELECT tablename FROM pg_tables WHERE schemaname = current_schema()'))
      if ((await rows(`SELECT 1 FROM "${tablename}" t WHERE t::text ~ '${pattern}' LIMIT 1`)).length > 0)
        tables.push(tablename);
    return tables;
  });

/** Rows, statuses and order come from SQL. So does content, unless the tenant is sealed: then `client` reads it. */
export async function readTables(url: string, org_id: string, client?: Client) {
  const where = `WHERE tenant_id = ${selectTenantId(org_id)}`;
  const tables = await withDatabase(url, async (rows) => ({
    totals: (await rows(selectTotals(org_id)))[0],
    runs: await rows(`SELECT id, goal_id, automation, status, open, input FROM runs ${where} ORDER BY position`),
    goals: await rows(`SELECT id, status, open, input FROM goals ${where} ORDER BY position`),
    approvals: await rows(`SELECT id, status, state, args FROM approvals ${where} ORDER BY position`),
    events: await rows(`SELECT seq::int, type, run_id, body FROM events ${where} ORDER BY seq`),
  }));

  const readNames = (path: string, rows: any[]) =>
    Array.fromAsync(rows, async ({ input, ...row }) => {
      const content = client ? await client.must('GET', `${path}/${row.id}`) : { input: JSON.parse(input) };
      // The API shows a goal's objective, which is its case's name, and not its input.
      return { ...row, name: content.input?.name ?? content.objective };
    });
  const approvals = await Array.fromAsync(tables.approvals, async ({ id, status, state, args: storedArgs }) => {
    const { source, run_id, goal_id, args, supersedes, expires_at, votes, winning_decision } = client
      ? await client.must('GET', `/approvals/${id}`)
      : { ...JSON.parse(state), args: JSON.parse(storedArgs) };
    return {
      ...{ id, source, run_id, goal_id, status, args, supersedes, expires_at, winner: winning_decision?.actor },
      votes: votes.map(({ member, decision, choice, at }) => ({ member, decision, choice, at })),
      choice: winning_decision?.choice,
    };
  });
  const listedEvents = new Map((await client?.list('/events'))?.map((event) => [event.seq, event]));
  const events = tables.events.map(({ body, ...row }) => ({
    ...row,
    approval_id: (client ? listedEvents.get(row.seq) : JSON.parse(body))?.approval_id ?? null,
  }));
  const [runs, goals] = [await readNames('/runs', tables.runs), await readNames('/goals', tables.goals)];
  return { totals: tables.totals, runs, goals, approvals, events };
}
