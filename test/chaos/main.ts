import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { startBank } from './bank.ts';
import { check } from './checker.ts';
import { createCluster } from './cluster.ts';
import type { Evidence } from './evidence.ts';
import { scheduleFaults } from './faults.ts';
import { startMockModel } from './mock-model.ts';
import { Link } from './proxy.ts';
import { storm } from './storm.ts';
import { createTenantFiles } from './tenants.ts';

const SHOWN = 10;

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    count: { type: 'string', default: '5000' },
    rounds: { type: 'string' },
    keep: { type: 'boolean', default: false },
  },
});
const [seed, count, rounds] = [values.seed, values.count, values.rounds].map(
  (text) => text && Number(text),
) as number[];
if (![seed, count, rounds ?? 0].every(Number.isInteger) || count < 1) {
  console.error('--seed, --count and --rounds take whole numbers, and the count is at least 1.');
  process.exit(2);
}

const began = Date.now();
const say = (news: string) => console.log(`${((Date.now() - began) / 1000).toFixed(1).padStart(7)} s  ${news}`);

function tally(words: string[]): string {
  const counts = [...new Set(words)].sort().map((word) => `${words.filter((one) => one === word).length} ${word}`);
  return counts.join(', ') || 'none';
}

function describe(tenant: string, { sql, bank, decisions, retries, cases }: Evidence): void {
  say(`The ${tenant} tenant`);
  const questions = sql.approvals.filter(({ source }) => source === 'uncertain_write');
  say(`Runs: ${tally(sql.runs.map(({ status }) => status))}`);
  say(`Goals: ${tally(sql.goals.map(({ status }) => status))}`);
  say(`Gateway calls: ${tally(cases.flatMap(({ gateway }) => gateway?.outcome ?? []))}`);
  say(`Retries: ${tally(retries.map(({ code }) => (code === 200 ? 'accepted' : 'refused')))}`);
  say(`Approvals: ${tally(sql.approvals.map(({ status }) => status))}`);
  say(`Decisions: ${tally(decisions.map(({ answer }) => (answer?.code === 200 ? 'counted' : 'too late')))}`);
  say(`Payments: ${tally(bank.payments.map(({ state }) => state))}`);
  say(`Responses: ${tally(bank.payments.map(({ response }) => `× ${response}`))}`);
  say(`Uncertain writes: ${tally(questions.map(({ choice, status }) => choice ?? status))}`);
  say(`${sql.totals.events} events and ${sql.totals.receipts} receipts`);
}

const bank = await startBank(seed);
const toBank = await Link.to(bank.port);
const model = await startMockModel();
const { files, tokens } = createTenantFiles(`127.0.0.1:${toBank.port}`, model.url);
const cluster = await createCluster(files, tokens.plain);
let hasPassed = false;

async function finish(): Promise<never> {
  await cluster.stop();
  if (hasPassed && !values.keep) rmSync(cluster.folder, { recursive: true });
  else console.log(`The logs and the evidence are in ${cluster.folder}.`);
  if (!hasPassed) console.log(`Repeat it with: npm run chaos -- ${process.argv.slice(2).join(' ')}`);
  process.exit(hasPassed ? 0 : 1);
}
// npm passes a signal on, so it may come twice.
let finishing: Promise<never>;
const finishOnce = () => (finishing ??= finish());
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, finishOnce);

try {
  await cluster.start();
  const scene = { ...cluster, bank, toBank };
  const faults = scheduleFaults(scene, seed, count, rounds);
  say(`Seed ${seed}: ${count} runs, goals and gateway calls, and ${faults.length} faults`);
  const evidence = await storm(scene, { seed, count, faults, tokens, say });
  for (const [tenant, tenantEvidence] of Object.entries(evidence)) {
    writeFileSync(join(cluster.folder, `evidence-${tenant}.json`), JSON.stringify(tenantEvidence));
    describe(tenant, tenantEvidence);
  }
  const commits = [...cluster.apis, ...cluster.workers].reduce((sum, { links }) => sum + links.database.answersLost, 0);
  say(`Answers lost: ${commits} to commits, ${toBank.answersLost} to payments`);
  const results = Object.values(evidence).map(check);
  const findings = Object.keys(results[0]).map(
    (promise) => [promise, results.flatMap((result) => result[promise])] as const,
  );
  for (const [promise, breaches] of findings) {
    console.log(breaches.length === 0 ? `ok      ${promise}` : `FAILED  ${promise} (${breaches.length})`);
    for (const breach of breaches.slice(0, SHOWN)) console.log(`          ${breach}`);
  }
  hasPassed = findings.every(([, breaches]) => breaches.length === 0);
} catch (error) {
  console.error(error);
}
await finishOnce();
