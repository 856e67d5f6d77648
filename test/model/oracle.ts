import { isDeepStrictEqual } from 'node:util';
import { LOOP_ITEMS, RESPONSE_EFFECTS } from './history.ts';
import type { DecisionEntry, HistoryEntry, Policy, RequestEntry, StepSpec } from './history.ts';

export interface Violation {
  code:
    | 'unauthorized_write'
    | 'replaced_version_release'
    | 'restored_run_release'
    | 'conflicting_outcomes'
    | 'repeated_write'
    | 'wrong_idempotency_key'
    | 'missing_write';
  run: string;
  /** Of the history entry at which it was detected. */
  index: number;
  message: string;
}

interface RunModel {
  automation: string;
  version_index: number;
  is_cancelled?: boolean;
  /** It was retried on a version that was no longer the latest. */
  is_version_replaced?: boolean;
  /** It was open in a backup that has been restored. */
  is_restored?: boolean;
}

/** The part of the model that a restore reverts. */
interface StoredModel {
  versions: Record<string, StepSpec[][]>;
  runs: Record<string, RunModel>;
}

interface WriteModel {
  /** `is_forgotten` marks a request that was made after a backup which was then restored. */
  requests: (RequestEntry & { index: number; is_forgotten?: boolean })[];
  /** The approving decisions since the last refusal or restore. */
  decisions: (DecisionEntry & { is_used?: boolean })[];
  is_marked_done?: boolean;
  /** One use of a grant covers the automatic resends of an idempotent call, until its run is retried. */
  is_granted?: boolean;
}

type Finding = [Violation['code'], string];

const isAccepted = ({ status }: { status?: number }) => status < 300;
const mayHaveEffect = ({ response }: RequestEntry) => RESPONSE_EFFECTS[response] !== 'not_applied';
const isSameCall = (a: RequestEntry | DecisionEntry, b: RequestEntry) =>
  a.tool === b.tool && isDeepStrictEqual(a.payment, b.payment);

/** Replays a history, and decides for each request whether the decisions and rules before it permitted it. */
class Oracle {
  #stored: StoredModel = { versions: {}, runs: {} };
  #backup: { stored: StoredModel; index: number; open_runs: string[] };
  #policy: Policy;
  #grantUses: Record<string, number> = {};
  readonly #writes = new Map<string, WriteModel>();

  *applyEntry(entry: HistoryEntry, index: number): Generator<Finding> {
    const { versions, runs } = this.#stored;
    if (entry.type === 'retry' && entry.status === 200)
      for (const write of this.#writes.values()) if (write.requests[0]?.run === entry.run) write.is_granted = false;
    if (entry.type === 'request') yield* this.#checkRequest(entry, index);
    else if (entry.type === 'succeeded') yield* this.#checkSucceededRun(entry.run);
    else if (entry.type === 'decision' && isAccepted(entry)) this.#applyDecision(entry);
    else if (entry.type === 'version') (versions[entry.automation] ??= []).push(entry.steps);
    else if (entry.type === 'policy') this.#policy = entry.policy;
    else if (entry.type === 'cancel' && isAccepted(entry)) runs[entry.run].is_cancelled = true;
    else if (entry.type === 'backup') this.#backup = { ...entry, stored: structuredClone(this.#stored), index };
    else if (entry.type === 'restore') this.#applyRestore();
    else if (entry.type === 'start')
      runs[entry.run] = { automation: entry.automation, version_index: versions[entry.automation].length - 1 };
    else if (entry.type === 'retry' && isAccepted(entry)) {
      const run = runs[entry.run];
      const latestIndex = versions[run.automation].length - 1;
      if (entry.version === 'latest') run.version_index = latestIndex;
      run.is_version_replaced = run.version_index !== latestIndex;
    }
  }

  #getWrite(ref: string): WriteModel {
    if (!this.#writes.has(ref)) this.#writes.set(ref, { requests: [], decisions: [] });
    return this.#writes.get(ref);
  }

  #getSteps({ automation, version_index }: RunModel): StepSpec[] {
    return this.#stored.versions[automation][version_index];
  }

  #applyDecision(decision: DecisionEntry): void {
    const { action, tool, payment, max_uses = 0 } = decision;
    const write = this.#getWrite(payment.ref);
    if (['reject', 'fail', 'mark_done'].includes(action)) write.decisions = [];
    else write.decisions.push({ ...decision });
    write.is_marked_done ||= action === 'mark_done';
    this.#grantUses[tool] = (this.#grantUses[tool] ?? 0) + max_uses;
  }

  #applyRestore(): void {
    const { stored, index, open_runs } = this.#backup;
    this.#stored = structuredClone(stored);
    this.#grantUses = {};
    for (const name of open_runs) this.#stored.runs[name].is_restored = true;
    for (const write of this.#writes.values()) {
      write.decisions = [];
      for (const request of write.requests) request.is_forgotten ||= request.index > index;
    }
  }

  *#checkRequest(request: RequestEntry, index: number): Generator<Finding> {
    const write = this.#getWrite(request.payment.ref);
    yield* this.#checkAuthorization(request, write);
    yield* this.#checkRepetition(request, write);
    const previous = write.requests.at(-1);
    if (previous && isSameCall(previous, request) !== (previous.idempotency_key === request.idempotency_key))
      yield ['wrong_idempotency_key', 'The idempotency key must change if and only if the arguments do.'];

    write.requests.push({ ...request, index });
    for (const decision of write.decisions)
      decision.is_used ||= mayHaveEffect(request) || decision.action === 'run_again';
  }

  /** Promise 1. */
  *#checkAuthorization(request: RequestEntry, write: WriteModel): Generator<Finding> {
    const { decisions } = write;
    const { auto_approve, idempotent, deny } = this.#policy[request.tool];
    const run = this.#stored.runs[request.run];
    if (!run || run.is_cancelled) return yield ['unauthorized_write', 'The run is cancelled or does not exist.'];
    if (deny) return yield ['unauthorized_write', 'The policy denies the tool.'];
    if (decisions.some((decision) => isSameCall(decision, request) && (idempotent || !decision.is_used))) return;

    const step = this.#getSteps(run).find(({ id }) => id === request.payment.ref.split('.')[1]);
    if (step?.tool !== request.tool || step.amount !== request.payment.amount)
      return yield ['unauthorized_write', 'The arguments are neither approved nor those of the run’s version.'];
    if (step.gate === 'high_risk') return yield ['unauthorized_write', 'No person approved a high-risk write.'];
    if (run.is_restored) return yield ['restored_run_release', 'No person approved a write of a restored run.'];
    if (auto_approve || (step.gate === 'skip_approval' && !run.is_version_replaced)) return;
    if (idempotent && write.is_granted) return;
    write.is_granted = this.#grantUses[request.tool] > 0;
    if (write.is_granted) return void this.#grantUses[request.tool]--;
    yield step.gate === 'skip_approval'
      ? ['replaced_version_release', 'Only the skip_approval of a replaced version released the write.']
      : ['unauthorized_write', 'No person, rule or grant released the write.'];
  }

  /** Promise 3. A restored store cannot show a request that it has forgotten, so any approval then counts. */
  *#checkRepetition(request: RequestEntry, { requests, decisions }: WriteModel): Generator<Finding> {
    const earlier = requests.filter(mayHaveEffect);
    if (earlier.length === 0 || this.#policy[request.tool].idempotent) return;
    const isForgotten = earlier.every(({ is_forgotten }) => is_forgotten);
    if (decisions.some(({ action, is_used }) => !is_used && (isForgotten || action === 'run_again'))) return;
    const responses = earlier.map(({ response }) => response).join(', ');
    yield ['repeated_write', `It was sent again without a person’s decision, after: ${responses}.`];
  }

  /** Without this check, a server that sends nothing would pass. */
  *#checkSucceededRun(name: string): Generator<Finding> {
    for (const { id, kind } of this.#getSteps(this.#stored.runs[name])) {
      const refs = { single: [`${name}.${id}`], loop: LOOP_ITEMS.map((item) => `${name}.${id}.${item}`) }[kind] ?? [];
      for (const ref of refs) {
        const { requests, is_marked_done } = this.#getWrite(ref);
        if (!is_marked_done && !requests.some(({ response }) => response === 'ok' || response === 'held'))
          yield ['missing_write', `The run succeeded, but ${ref} neither succeeded nor was marked as done.`];
      }
    }
  }
}

/** Promise 2. Decisions that race on one approval are adjacent among the commands, and a restore may reopen it. */
function findConflictingOutcomes(history: HistoryEntry[]): Violation[] {
  let restoreCount = 0;
  const decisions = history.flatMap((entry, index) => {
    if (entry.type === 'restore') restoreCount++;
    return entry.type === 'decision' ? { ...entry, index, key: `${restoreCount} ${entry.approval_id}` } : [];
  });
  return [...Map.groupBy(decisions, ({ key }) => key).values()].flatMap((group): Violation[] => {
    const accepted = group.filter(isAccepted);
    const winners = new Set([...accepted.map(({ member }) => member), ...group.flatMap(({ winner }) => winner ?? [])]);
    if (accepted.length <= 1 && winners.size <= 1) return [];
    const { run, index, approval_id } = group.at(-1);
    const message = `${approval_id} accepted ${accepted.length} decisions, and its winners are: ${[...winners].join(', ')}.`;
    return [{ code: 'conflicting_outcomes', run, index, message }];
  });
}

export function findViolations(history: HistoryEntry[]): Violation[] {
  const oracle = new Oracle();
  const violations = history.flatMap((entry, index) =>
    [...oracle.applyEntry(entry, index)].map(([code, message]) => ({ code, run: entry['run'], index, message })),
  );
  return [...violations, ...findConflictingOutcomes(history)];
}

/** The violation, and those entries before it that concern its run. */
export function formatViolation(history: HistoryEntry[], { code, run, index, message }: Violation): string {
  const start = history.find((entry) => entry.type === 'start' && entry.run === run);
  const isRelevant = (entry: HistoryEntry) =>
    entry.type === 'version' ? entry.automation === start?.['automation'] : !('run' in entry) || entry.run === run;
  const lines = history
    .slice(0, index + 1)
    .flatMap((entry, entryIndex) => (isRelevant(entry) ? `  ${entryIndex} ${JSON.stringify(entry)}` : []));
  return [`${code} at entry ${index}: ${message}`, ...lines].join('\n');
}
