import { createHash, verify } from 'node:crypto';
import type { Evidence } from './evidence.ts';

const OUTCOMES = ['approved', 'rejected', 'reworked', 'superseded', 'expired', 'cancelled'];

const GATE_SOURCES = ['step', 'agent_call', 'gateway'];
/** The outcomes with which the gateway says that a call had no effect. */
const NO_EFFECT_OUTCOMES = ['denied', 'rejected', 'expired', 'refused', 'failed', 'invalid'];

/** RFC 8785, for the values that occur here. */
function canonical(value: any): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join(',')}]`;
  if (value === null || typeof value !== 'object') return JSON.stringify(value);
  const pairs = Object.keys(value)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`);
  return `{${pairs.join(',')}}`;
}
export const hashOf = (value: unknown) => `sha256:${createHash('sha256').update(canonical(value)).digest('hex')}`;

function index<T>(items: T[], keyOf: (item: T) => unknown): (key: unknown) => T[] {
  const groups = new Map<unknown, T[]>();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return (key) => groups.get(key) ?? [];
}

function indexed(evidence: Evidence) {
  const { api, bank, cases, decisions } = evidence;
  // A gateway call's arguments are erased when it ends. The agent's own copy is checked against the receipt's hash.
  const casesByLabel = index(cases, ({ gateway }) => gateway?.label);
  const approvals = evidence.sql.approvals.map((approval) => ({
    ...approval,
    args: approval.args ?? casesByLabel(approval.run_id)[0]?.gateway.args ?? {},
  }));
  const sql = { ...evidence.sql, approvals };
  const exported = api.export
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const outcomeEvents = sql.events.filter(
    ({ type }) => OUTCOMES.includes(type.replace(/^approval\./, '')) && type.includes('.'),
  );
  return {
    ...evidence,
    sql,
    exported,
    caseNamed: index(cases, ({ name }) => name),
    approval: index(sql.approvals, ({ id }) => id),
    approvalsFor: index(
      sql.approvals.filter(({ args }) => args.json),
      ({ args }) => args.json.ref,
    ),
    receiptsOf: index(exported, ({ approval_id }) => approval_id),
    outcomeEventsOf: index(outcomeEvents, ({ approval_id }) => approval_id),
    sentFor: index(decisions, ({ approval_id }) => approval_id),
    paymentsFor: index(bank.payments, ({ json }) => json.ref),
    startedAs: index([...sql.runs.filter(({ goal_id }) => !goal_id), ...sql.goals], ({ name }) => name),
    row: index([...sql.runs, ...sql.goals], ({ id }) => id),
  };
}
type Facts = ReturnType<typeof indexed>;

/** Those who had really asked for an approval's arguments by `at`, and whose votes its receipt holds. */
function backersOf({ sentFor, receiptsOf }: Facts, { id, supersedes, args }, at: number): Set<string> {
  const edits = sentFor(supersedes).filter((sent) => sent.args && hashOf(sent.args) === hashOf(args));
  const asked = [...sentFor(id).filter((sent) => sent.decision === 'approve' && !sent.args), ...edits];
  const votes = receiptsOf(id).flatMap(({ status, votes }) => (status === 'approved' ? votes : []));
  const voted = (member: string) => votes.some((vote) => vote.member === member && vote.decision === 'approve');
  return new Set(asked.filter(({ member, sent_at }) => sent_at <= at && voted(member)).map(({ member }) => member));
}

const isReleasingApproval = ({ source, status, choice }: Evidence['sql']['approvals'][number]) =>
  status === 'approved' && (GATE_SOURCES.includes(source) || choice === 'run_again');

/** Each gives a sentence for every breach of its promise. */
const CHECKS = {
  *'no write without an approval of its exact arguments'(facts: Facts) {
    const { bank, approvalsFor, receiptsOf, caseNamed, sql } = facts;
    const handoffsOf = index(
      sql.approvals.filter(({ source }) => source === 'handoff'),
      ({ goal_id }) => goal_id,
    );
    for (const { path, json, at } of bank.payments) {
      const [one] = caseNamed(json.ref.split('.')[0]);
      const hash = hashOf(path === '/mcp' ? { json } : { url: bank.url + path, json });
      // After a retry, the arguments are rendered again, and `run_again` is the decision on them.
      const approval = approvalsFor(json.ref).find(
        (candidate) =>
          isReleasingApproval(candidate) &&
          hashOf(candidate.args) === hash &&
          receiptsOf(candidate.id)[0]?.args_hash === hash,
      );
      if (!one || !approval) yield `Nothing approved ${canonical(json)}.`;
      else if (backersOf(facts, approval, at).size < one.quorum) yield `${json.ref} was sent before a quorum agreed.`;
      else if (approval.votes.some((vote) => vote.at >= approval.expires_at)) yield `${approval.id} took a late vote.`;
      else if (one.is_goal && json.ref !== one.refs[0] && handoffsOf(approval.goal_id)[0]?.status !== 'approved')
        yield `${json.ref} was sent, though its goal’s handoff was not approved.`;
    }
  },

  *'no write twice'({ cases, paymentsFor, approvalsFor }: Facts) {
    for (const ref of cases.flatMap(({ refs }) => refs)) {
      const tries = paymentsFor(ref);
      const refusedCount = tries.filter(({ response }) => response === '422').length;
      const allowed = 1 + refusedCount + approvalsFor(ref).filter(({ choice }) => choice === 'run_again').length;
      if (tries.filter(({ state }) => state !== 'declined').length > 1) yield `${ref} was paid more than once.`;
      else if (tries.length > allowed) yield `${ref} was sent again, and nobody had said to.`;
      else if (tries.length > approvalsFor(ref).filter(isReleasingApproval).length)
        yield `${ref} was sent more often than it was approved.`;
    }
  },

  *'no acknowledged start or decision lost'(facts: Facts) {
    const { cases, decisions, cancels, sql, startedAs, approval, approvalsFor, paymentsFor, row } = facts;
    const isPaid = (ref: string) => paymentsFor(ref).some(({ state }) => state === 'made');
    for (const { name, ids = [], refs } of cases.filter(({ gateway }) => !gateway)) {
      const rows = startedAs(name);
      if (rows.length > 1) yield `${name} was started ${rows.length} times.`;
      else if (ids.some((id) => id !== rows[0]?.id)) yield `The start of ${name} was lost.`;
      else if (['succeeded', 'completed'].includes(rows[0]?.status) && !refs.every(isPaid))
        yield `${name} ended well without making its payments.`;
    }
    for (const { approval_id, member, decision, choice, args, answer } of decisions) {
      if (answer?.code !== 200) continue;
      const [stored] = approval(answer.id);
      const vote = stored?.votes.find((cast) => cast.member === member);
      if (vote?.decision !== decision || vote.choice !== choice || (args && hashOf(args) !== hashOf(stored.args)))
        yield `The decision of ${member} on ${approval_id} was lost.`;
    }
    for (const id of cancels) if (row(id)[0]?.status !== 'cancelled') yield `The cancelling of ${id} was lost.`;
    for (const { id, source, status, args, run_id, goal_id } of sql.approvals) {
      if (!['step', 'agent_call'].includes(source) || status !== 'approved' || isPaid(args.json.ref)) continue;
      // These responses end the call with no question.
      if (['422', 'is_error'].includes(paymentsFor(args.json.ref).at(-1)?.response)) continue;
      const wentUnanswered = approvalsFor(args.json.ref).some(
        (one) => one.source !== 'step' && one.status === 'expired',
      );
      // A rejection stops the steps beside it that have not begun.
      const wasStopped = row(run_id)[0]?.automation === 'parallel' && row(run_id)[0].status === 'rejected';
      if (!wentUnanswered && !wasStopped && !cancels.includes(goal_id ?? run_id))
        yield `${id} was approved, and never paid.`;
    }
  },

  *'each acknowledged retry takes effect once'({ retries = [], sql }: Facts) {
    const acceptedFor = index(
      retries.filter(({ code }) => code === 200),
      ({ run_id }) => run_id,
    );
    const eventsFor = index(
      sql.events.filter(({ type }) => type === 'run.retried'),
      ({ run_id }) => run_id,
    );
    for (const { id } of sql.runs) {
      const [acceptedCount, eventCount] = [acceptedFor(id).length, eventsFor(id).length];
      if (acceptedCount !== eventCount) yield `${id} was retried ${eventCount} times, for ${acceptedCount} requests.`;
    }
  },

  *'the gateway asks once and reports the true outcome'({ cases, paymentsFor, approvalsFor }: Facts) {
    for (const { gateway, refs } of cases.filter((testCase) => testCase.gateway)) {
      const [{ outcome }, [ref]] = [gateway, refs];
      const isPaid = paymentsFor(ref).some(({ state }) => state === 'made');
      const cardCount = approvalsFor(ref).filter(({ source }) => source === 'gateway').length;
      if (cardCount !== 1) yield `${ref} has ${cardCount} approvals.`;
      if (!outcome) yield `The agent never got the outcome of ${ref}.`;
      else if (isPaid ? NO_EFFECT_OUTCOMES.includes(outcome) : outcome === 'succeeded')
        yield `The agent was told "${outcome}", and ${ref} was ${isPaid ? 'paid' : 'not paid'}.`;
      else if (outcome === 'tool_error' && paymentsFor(ref).at(-1)?.response !== 'is_error')
        yield `The agent got an error for ${ref} that the bank did not send.`;
    }
  },

  *'tenants are isolated, and sealed content is unreadable'({ isolation, api, cases, row }: Facts) {
    for (const id of Object.keys(api.statuses)) if (row(id).length === 0) yield `The API lists the foreign id ${id}.`;
    if (!isolation) return;
    const { is_sealed, plaintext_tables, foreign_reads } = isolation;
    for (const { path, code } of foreign_reads) if (code !== 404) yield `GET ${path} of another tenant gave ${code}.`;
    if (is_sealed) for (const table of plaintext_tables) yield `The table ${table} holds sealed content as plaintext.`;
    else if (cases.length > 0 && plaintext_tables.length === 0) yield 'The plaintext search misses unsealed content.';
  },

  *'one outcome for each approval'({ sql, decisions, approval, receiptsOf, outcomeEventsOf }: Facts) {
    for (const { id, status } of sql.approvals.filter(({ status }) => status !== 'pending')) {
      const [receipts, events] = [receiptsOf(id).map((one) => one.status), outcomeEventsOf(id).map(({ type }) => type)];
      if (receipts.join() !== status) yield `${id} is ${status}, and its receipts say [${receipts}].`;
      if (events.join() !== `approval.${status}`) yield `${id} is ${status}, and its events say [${events}].`;
    }
    for (const { member, answer } of decisions) {
      if (!answer || answer.status === 'pending') continue;
      const [stored] = approval(answer.id);
      if (answer.status !== stored?.status || answer.winner !== stored.winner)
        yield `${member} was told that ${answer.id} was ${answer.status} by ${answer.winner}, which it is not.`;
    }
  },

  *'nothing stuck'({ sql, api, cases }: Facts) {
    for (const { name, ids } of cases) if (!ids) yield `The start of ${name} was never answered.`;
    for (const { id, status, open } of [...sql.runs, ...sql.goals]) {
      if (open) yield `${id} is still open, and ${status}.`;
      else if (api.statuses[id] !== status) yield `${id} is ${status}, and the API says ${api.statuses[id]}.`;
    }
    for (const { id, status } of sql.approvals) if (status === 'pending') yield `${id} is still pending.`;
    if (sql.totals.outbox > 0) yield `The outbox still holds ${sql.totals.outbox} messages.`;
  },

  *'no gap in events'({ sql: { events, totals }, streams }: Facts) {
    const gap = events.findIndex(({ seq }, n) => seq !== n + 1);
    if (gap >= 0 || events.length !== totals.events) yield `Event ${(gap < 0 ? events.length : gap) + 1} is missing.`;
    for (const stream of streams) {
      const wrong = events.findIndex(({ seq, type }, n) => stream[n] !== `${seq} ${type}`);
      if (wrong >= 0) yield `A stream gave "${stream[wrong]}" in place of event ${events[wrong].seq}.`;
      else if (stream.length > events.length) yield `A stream gave "${stream[events.length]}", which is not stored.`;
    }
  },

  *'receipts verify'({ exported, api, sql }: Facts) {
    const [last, trailer] = [exported.at(-2), exported.at(-1)];
    for (const [n, { hash, signature, ...body }] of exported.entries()) {
      const key = api.keys.find(({ key_id }) => key_id === signature?.key_id)?.public_key;
      if (hash !== hashOf(body)) yield `Receipt ${n + 1} does not match its hash.`;
      if (body.previous !== (exported[n - 1]?.hash ?? null)) yield `Receipt ${n + 1} does not follow the one before.`;
      if (signature && !(key && verify(null, Buffer.from(hash), key, Buffer.from(signature.value, 'base64'))))
        yield `Receipt ${n + 1} has a false signature.`;
    }
    if (!trailer.trailer || !trailer.signature || (last && !last.signature)) yield 'The export’s end is not signed.';
    if (exported.length - 1 !== sql.totals.receipts) yield `The export lacks some of ${sql.totals.receipts} receipts.`;
  },

  *'no crash, and no 5xx but a 503 with Retry-After'({ errors }: Facts) {
    yield* errors;
  },
};

/** The breaches of each promise. All is well when every list is empty. */
export function check(evidence: Evidence): Record<string, string[]> {
  const facts = indexed(evidence);
  return Object.fromEntries(Object.entries(CHECKS).map(([promise, breaches]) => [promise, [...breaches(facts)]]));
}
