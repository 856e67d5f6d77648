import { readFileSync } from 'node:fs';
import { check, hashOf } from './checker.ts';
import type { Evidence } from './evidence.ts';

// The evidence of a real run of 16 cases, as `npm run chaos -- --keep` leaves it.
const recorded = (): Evidence => JSON.parse(readFileSync('test/fixtures/chaos-evidence.json', 'utf8'));

// The sealed tenant's evidence of a run that also has retries, MCP writes, agents and gateway calls.
const readSealedEvidence = (): Evidence => JSON.parse(readFileSync('test/fixtures/chaos-evidence-sealed.json', 'utf8'));

const broken = (evidence: Evidence) =>
  Object.entries(check(evidence)).flatMap(([promise, breaches]) => (breaches.length > 0 ? promise : []));

const paid = ({ bank }: Evidence, kind = 'single') =>
  bank.payments.find(({ json, state }) => state === 'made' && json.ref.endsWith(kind));
const gateOf = (e: Evidence, kind?: string) =>
  e.sql.approvals.find(({ status, args }) => status === 'approved' && args.json?.ref === paid(e, kind).json.ref);
const withStatus = ({ sql }: Evidence, status: string) => sql.approvals.find((one) => one.status === status);
const counted = ({ decisions }: Evidence) => decisions.find(({ answer }) => answer.code === 200);
const remove = <T>(items: T[], item: T) => items.splice(items.indexOf(item), 1);

function rewriteExport({ api }: Evidence, change: (receipts: any[]) => unknown): void {
  const receipts = api.export
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  change(receipts);
  api.export = receipts.map((receipt) => JSON.stringify(receipt)).join('\n');
}

/** As someone without the key would: every hash and link is right again. */
function rehash(receipts: any[]): void {
  for (const [n, receipt] of receipts.entries()) {
    receipt.previous = receipts[n - 1]?.hash ?? null;
    const { hash: _hash, signature: _signature, ...body } = receipt;
    receipt.hash = hashOf(body);
  }
}

const PLANTS: Record<string, Record<string, (e: Evidence) => unknown>> = {
  'no write without an approval of its exact arguments': {
    'another amount': (e) => paid(e).json.amount++,
    'another path': (e) => (paid(e).path += '/elsewhere'),
    'a rejected call that is made': (e) =>
      e.bank.payments.push({ ...paid(e), json: withStatus(e, 'rejected').args.json }),
    'the arguments from before an edit': (e) =>
      e.bank.payments.push({ ...paid(e), json: withStatus(e, 'superseded').args.json }),
    'a write before its approval': (e) => (paid(e).at = 0),
    'a vote that nobody sent': (e) => (e.decisions = e.decisions.filter((one) => one.approval_id !== gateOf(e).id)),
    'a quorum of one': (e) =>
      rewriteExport(e, (all) => (all.find((one) => one.approval_id === gateOf(e, 'quorum').id).votes.length = 1)),
    'a vote after expiry': (e) => (gateOf(e).expires_at = '2000-01-01T00:00:00.000Z'),
    'a goal that crosses a rejected edge': (e) =>
      e.sql.approvals.forEach((one) => one.source === 'handoff' && (one.status = 'rejected')),
  },
  'no write twice': {
    'a second payment': (e) => e.bank.payments.push(paid(e)),
    'a second send that happened to be declined': (e) => e.bank.payments.push({ ...paid(e), state: 'declined' }),
  },
  'no acknowledged start or decision lost': {
    'a lost run': (e) =>
      remove(
        e.sql.runs,
        e.sql.runs.find(({ goal_id }) => !goal_id),
      ),
    'a lost goal': (e) => e.sql.goals.pop(),
    'one start that made two goals': (e) => e.sql.goals.push({ ...e.sql.goals[0], id: 'goal_twin' }),
    'a lost vote': (e) => (e.sql.approvals.find(({ id }) => id === counted(e).answer.id).votes = []),
    'a lost edit': (e) => e.sql.approvals.find(({ supersedes }) => supersedes).args.json.amount++,
    'a lost cancel': (e) => (e.sql.runs.find(({ id }) => id === e.cancels[0]).status = 'failed'),
    'an approved write that is dropped': (e) => {
      e.sql.runs.find(({ id }) => id === gateOf(e).run_id).status = 'failed';
      remove(e.bank.payments, paid(e));
    },
  },
  'one outcome for each approval': {
    'two winners': (e) => (e.decisions.find(({ answer }) => answer.code === 409).answer.winner = 'another'),
    'an outcome that changed': (e) => (withStatus(e, 'rejected').status = 'expired'),
    'a second receipt': (e) => rewriteExport(e, (all) => all.unshift(all[0])),
    'a second event': (e) => e.sql.events.push(e.sql.events.find(({ type }) => type === 'approval.approved')),
  },
  'nothing stuck': {
    'an open run': (e) => (e.sql.runs[0].open = 1),
    'an open goal': (e) => (e.sql.goals[0].open = 1),
    'a pending approval': (e) => (withStatus(e, 'expired').status = 'pending'),
    'an undelivered message': (e) => (e.sql.totals.outbox = 1),
    'an unanswered start': (e) => delete e.cases[0].ids,
  },
  'no gap in events': {
    'a hole': (e) => e.sql.events.splice(40, 1),
    'a lost tail': (e) => e.sql.events.pop(),
    'a stream that skips': (e) => e.streams[1].splice(40, 1),
    'a stream that repeats': (e) => e.streams[0].push(e.streams[0].at(-1)),
  },
  'receipts verify': {
    'an edit': (e) => rewriteExport(e, (all) => (all[3].actor = 'another')),
    'a dropped receipt': (e) => rewriteExport(e, (all) => all.splice(3, 1)),
    'a cut export': (e) => rewriteExport(e, (all) => all.pop()),
    'a rewritten chain': (e) => rewriteExport(e, (all) => ((all[3].actor = 'another'), rehash(all))),
    'stripped signatures': (e) => rewriteExport(e, (all) => all.forEach((one) => delete one.signature)),
  },
  'no crash, and no 5xx but a 503 with Retry-After': {
    'a 500': (e) => e.errors.push('POST /goals was answered with 500.'),
  },
};

const findGatewayCase = ({ cases }: Evidence) => cases.find(({ gateway }) => gateway?.outcome === 'succeeded');
const findGatewayPayment = (e: Evidence) => e.bank.payments.find(({ json }) => json.ref === findGatewayCase(e).refs[0]);
const findGatewayApproval = (e: Evidence) => e.sql.approvals.find(({ id }) => id === findGatewayCase(e).ids[0]);

const SEALED_PLANTS: typeof PLANTS = {
  'no write without an approval of its exact arguments': {
    'another amount in an MCP write': (e) => paid(e, 'mcp').json.amount++,
    'another amount in an agent’s call': (e) => paid(e, 'agent').json.amount++,
    'another amount in a gateway call': (e) => findGatewayPayment(e).json.amount++,
    'a gateway receipt for other arguments': (e) =>
      rewriteExport(
        e,
        (all) => (all.find(({ approval_id }) => approval_id === findGatewayApproval(e).id).args_hash = ''),
      ),
  },
  'no write twice': {
    'a resend after a declined isError': (e) =>
      e.bank.payments.unshift({ ...paid(e, 'mcp'), state: 'declined', response: 'is_error' }),
    'a resend after a 422 with no new approval': (e) =>
      e.bank.payments.unshift({ ...paid(e), state: 'declined', response: '422' }),
    'a retry that pays again': (e) => e.bank.payments.push(paid(e, 'retried')),
    'an agent that pays again': (e) => e.bank.payments.push(paid(e, 'agent')),
    'a gateway call that pays again': (e) => e.bank.payments.push(findGatewayPayment(e)),
  },
  'no acknowledged start or decision lost': {
    'an agent’s approved call that is dropped': (e) => {
      const { ref } = paid(e, 'agent').json;
      e.sql.runs.find(({ name }) => ref.startsWith(`${name}.`)).status = 'failed';
      e.bank.payments = e.bank.payments.filter(({ json }) => json.ref !== ref);
    },
  },
  'each acknowledged retry takes effect once': {
    'a lost retry': (e) => e.retries.push(e.retries.find(({ code }) => code === 200)),
    'a retry that is applied twice': (e) => e.sql.events.push(e.sql.events.find(({ type }) => type === 'run.retried')),
  },
  'the gateway asks once and reports the true outcome': {
    'a second approval': (e) => e.sql.approvals.push({ ...findGatewayApproval(e), id: 'apr_second' }),
    'no outcome': (e) => delete findGatewayCase(e).gateway.outcome,
    'a success with no payment': (e) => remove(e.bank.payments, findGatewayPayment(e)),
    'a rejection of a payment that was made': (e) => (findGatewayCase(e).gateway.outcome = 'rejected'),
    'an error that the bank did not send': (e) => (findGatewayCase(e).gateway.outcome = 'tool_error'),
  },
  'tenants are isolated, and sealed content is unreadable': {
    'a foreign run in a list': (e) => (e.api.statuses.run_foreign = 'succeeded'),
    'a 403 for a foreign id': (e) => (e.isolation.foreign_reads[0].code = 403),
    'plaintext in a table': (e) => e.isolation.plaintext_tables.push('steps'),
    'a search that finds no unsealed content': (e) => (e.isolation.is_sealed = false),
  },
};

it('has faults planted for every promise', () => {
  expect(Object.keys({ ...PLANTS, ...SEALED_PLANTS }).sort()).toEqual(Object.keys(check(recorded())).sort());
});

describe.each([
  ['HTTP steps', recorded, PLANTS],
  ['a sealed tenant', readSealedEvidence, SEALED_PLANTS],
])('the evidence of %s', (_name, readEvidence, plantsByPromise) => {
  it('passes as it was recorded', () => {
    expect(broken(readEvidence())).toEqual([]);
  });

  describe.each(Object.entries(plantsByPromise))('%s', (promise, plants) => {
    it.each(Object.entries(plants))('is broken by %s', (_, plant) => {
      const evidence = readEvidence();
      plant(evidence);
      expect(broken(evidence)).toContain(promise);
    });
  });
});

it('imports nothing of the product', () => {
  const sources = ['checker', 'evidence', 'client'].map((name) => readFileSync(`test/chaos/${name}.ts`, 'utf8'));
  expect(sources.join().match(/from '(\.\.|tollgate).*/g)).toBeNull();
});
