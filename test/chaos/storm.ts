import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from './client.ts';
import { findPlaintextTables, readApi, readTables, readTotals } from './evidence.ts';
import type { Evidence } from './evidence.ts';
import type { Fault, Scene } from './faults.ts';
import { GATEWAY_MEMBER } from './gateway-agent.ts';
import { People } from './people.ts';
import { TENANT_KEYS } from './tenants.ts';
import type { TenantKey } from './tenants.ts';
import { caseOf, define, PEOPLE } from './work.ts';

const CASES_AT_ONCE = 80;
const FAULTS_AT_ONCE = 2;
const FOREIGN_READS_PER_TABLE = 10;
/** What has not moved for this long, with no fault at work, is stuck. It is under the five minutes after which Tollgate looks for lost workflows. */
const STUCK_MS = 150_000;
const ENDING = /^(run\.(succeeded|failed|rejected|expired|cancelled)|goal\.(completed|failed|cancelled|expired))$/;

interface Plan {
  seed: number;
  count: number;
  faults: Fault[];
  /** Each tenant's admin token. */
  tokens: Record<TenantKey, string>;
  say: (news: string) => void;
}

/** Works through the cases while the faults strike, waits for all to settle, and gathers each tenant's evidence. */
export async function storm(
  scene: Scene,
  { seed, count, faults, tokens, say }: Plan,
): Promise<Record<string, Evidence>> {
  const { apis, bank, postgres } = scene;
  const bankUrl = `http://127.0.0.1:${scene.toBank.port}`;
  const over = new AbortController();
  const chores = new Set<Promise<unknown>>();
  const meanwhile = (work: Promise<unknown>, among = chores) => {
    const chore = work.catch((error) => over.abort(error)).finally(() => among.delete(chore));
    among.add(chore);
  };
  const background = new Set<Promise<unknown>>();
  const striking = new Set<string>();
  const ended = new Set<string>();
  let movedAt = Date.now();

  async function startTenant(key: TenantKey) {
    const urls = apis.map(({ url }) => url);
    const client = new Client(urls, tokens[key], over.signal);
    await define(client, bankUrl);
    for (const member of [...PEOPLE, GATEWAY_MEMBER])
      client.tokens[member] = (await client.must('POST', '/tokens', { member })).token;
    const people = new People(seed, client, bank);

    let lastSeq = 0;
    const streams = urls.map((url) => {
      const heard: string[] = [];
      const hear = ({ seq, type, run_id, goal_id }) => {
        heard.push(`${seq} ${type}`);
        movedAt = Date.now();
        // Each event comes on both streams.
        if (seq <= lastSeq) return;
        lastSeq = seq;
        if (ENDING.test(type) && type.startsWith(goal_id ? 'goal' : 'run')) ended.add(goal_id ?? run_id);
        if (type === 'run.failed' && !goal_id) meanwhile(people.retryRun(run_id, seq));
      };
      meanwhile(client.follow(url, hear), background);
      return heard;
    });
    async function keepInboxEmpty(): Promise<void> {
      for (; ; await sleep(200)) for (const work of await people.readInbox()) meanwhile(work);
    }
    meanwhile(keepInboxEmpty(), background);
    return { key, client, people, streams };
  }
  const tenants = await Promise.all(TENANT_KEYS.map(startTenant));

  /** False if it never comes true, because nothing moves any more. */
  async function until(test: () => unknown): Promise<boolean> {
    while (!(await test())) {
      over.signal.throwIfAborted();
      if (striking.size > 0) movedAt = Date.now();
      if (Date.now() - movedAt > STUCK_MS) return false;
      await sleep(50);
    }
    return true;
  }

  async function strike({ kind, target, ms, at, strike }: Fault): Promise<void> {
    await until(() => striking.size < FAULTS_AT_ONCE && !striking.has(target));
    say(`${at} started, ${ended.size} ended: ${kind} (${target}, ${ms} ms)`);
    striking.add(target);
    meanwhile(strike().finally(() => striking.delete(target)));
  }

  async function isSettled(): Promise<boolean> {
    if (chores.size > 0 || ended.size < count) return false;
    for (const { key, streams } of tenants) {
      const { events, outbox, open_runs } = await readTotals(postgres.url, key);
      // Longer streams mean that the totals are already out of date.
      if (outbox + open_runs > 0 || streams.some(({ length }) => length !== events)) return false;
    }
    return chores.size === 0;
  }

  async function collectEvidence({ key, client, people, streams }: (typeof tenants)[number]): Promise<Evidence> {
    const is_sealed = key === 'sealed';
    const other = tenants.find((tenant) => tenant.key !== key);
    const otherRefs = new Set(other.people.diary.cases.flatMap(({ refs }) => refs));
    return {
      ...people.diary,
      bank: { url: bankUrl, payments: bank.payments.filter(({ json }) => !otherRefs.has(json.ref)) },
      api: await readApi(client),
      sql: await readTables(postgres.url, key, is_sealed ? client : undefined),
      streams,
      errors: [...client.errors, ...scene.crashes()],
      isolation: {
        is_sealed,
        plaintext_tables: await findPlaintextTables(postgres.url, `${key}[0-9]`),
        foreign_reads: [],
      },
    };
  }

  function readForeignIds(client: Client, { sql }: Evidence) {
    const paths = ['runs', 'goals', 'approvals'].flatMap((table) =>
      sql[table].slice(0, FOREIGN_READS_PER_TABLE).map(({ id }) => `/${table}/${id}`),
    );
    return Array.fromAsync(paths, async (path) => ({ path, code: (await client.send('GET', path)).status }));
  }

  try {
    for (let n = 0; n < count && (await until(() => n - ended.size < CASES_AT_ONCE)); n++) {
      for (const fault of faults.filter(({ at }) => at === n)) await strike(fault);
      const testCase = caseOf(seed, n);
      const { people } = tenants.find(({ key }) => key === testCase.tenant);
      // A gateway call has ended when its agent has the outcome.
      meanwhile(people.start(testCase).then(() => testCase.gateway && ended.add(testCase.name)));
      // So that a fault meets cases at every stage, and not a burst of starts.
      await sleep(30);
    }
    await until(isSettled);
    const evidence = await Promise.all(tenants.map(collectEvidence));
    for (const [index, { client }] of tenants.entries())
      evidence[index].isolation.foreign_reads = await readForeignIds(client, evidence[1 - index]);
    return Object.fromEntries(tenants.map(({ key }, index) => [key, evidence[index]]));
  } finally {
    over.abort();
  }
}
