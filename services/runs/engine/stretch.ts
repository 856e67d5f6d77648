import { ownerOf } from '../../../core/agents/journal.ts';
import { LIMITS } from '../../../core/limits.ts';
import type { CompiledStep } from '../../../core/automations/compile.ts';
import { sum } from '../../../core/budgets/rules.ts';
import type { JsonObject } from '../../../core/json.ts';
import type { Outcome } from '../../../core/calls/outcome.ts';
import type { CallRef, StepState } from '../../../core/runs/state.ts';
import { timestamp } from '../../../core/time.ts';
import { UNMETERED_BYTES } from '../../../tools/buffer-budget.ts';
import { reportReleasedBytes } from '../../../tools/garbage.ts';
import type { Tool } from '../../../tools/tool.ts';
import { inToolSpan } from '../../spans.ts';
import { startReads } from '../../calls/start-reads.ts';
import type { ToolCall } from '../../calls/tool-call.ts';
import { findCallOutcome, recordCallOutcome } from './call-outcomes.ts';
import { isHalted } from './endings.ts';
import type { Progress } from './progress.ts';

/** A local activity holds back its workflow's signals, so a stretch starts nothing after this long… */
const SLICE_MS = 1000;
/** …and stops waiting once no call has ended for this long. */
const PATIENCE_MS = 250;

/** The working copy keeps each result until the activity ends, so past this, stored outcomes are left to the next one. */
const MAX_RESULT_BYTES = 4 * 1024 * 1024;

const DEFAULT_TIMEOUT = '30s';
export const DEFAULT_CONCURRENCY = 8;

interface StepCall {
  call: ToolCall;
  ref: CallRef;
}

/** The calls that one local activity makes. */
export class Stretch {
  /** Something could have started, had there been time. */
  cutShort = false;
  readonly #endsAt = performance.now() + SLICE_MS;
  readonly #inFlight = new Map<string, StepCall>();
  /** Ended, with an outcome that is in the working copy and not yet in the store. */
  #taken: StepCall[] = [];
  readonly #running = new Map<string, number>();
  #runningInAll = 0;
  #resultBytes = 0;
  #onEnded: () => void = () => undefined;

  constructor(readonly progress: Progress) {
    for (const state of progress.liveUnits()) if (state.call) this.#count(state, 1);
  }

  mayStart(step: CompiledStep): boolean {
    const { run, tenant } = this.progress;
    const isFull =
      (this.#running.get(step.id) ?? 0) >= (step.concurrency ?? DEFAULT_CONCURRENCY) ||
      this.#runningInAll >= LIMITS.concurrency;
    // After an outage, a run may wake before its goal has noticed the deadline.
    const isLate = Date.parse(run.goal?.deadline_at ?? '') <= Date.now();
    if (run.status === 'paused' || isFull || isLate) return false;
    this.cutShort ||= performance.now() >= this.#endsAt || tenant.calls.closing;
    return !this.cutShort;
  }

  /** The call starts in `proceed`, after anything that must be stored first has been. */
  prepare(
    step: CompiledStep,
    state: StepState,
    tool: Pick<Tool, 'call'> & { name?: string },
    args: JsonObject,
    idempotency_key = `${this.progress.run.id}.${state.step_id}.${state.item}.${this.progress.run.round}`,
  ): ToolCall {
    const { run, tenant } = this.progress;
    const { step_id, item, effect = 'write', started_at = timestamp(Date.now()) } = state;
    const loop = state.entry ? undefined : this.progress.steps.get(step_id)?.loop;
    const call = tenant.calls.register({
      owner_id: run.id,
      effect,
      timeout: step.timeout ?? DEFAULT_TIMEOUT,
      loop: loop && { step_id, bytes: loop.bytes },
      invoke(signal, reportSpend) {
        const context = {
          signal,
          idempotency_key,
          member: run.requested_by,
          run_id: run.id,
          step_id: step.id,
          effect,
          reportSpend,
        };
        // A model's call has no name, and a span of its own.
        return tool.name ? inToolSpan(tool.name, context, () => tool.call(args, context)) : tool.call(args, context);
      },
    });
    void call.ended.then(() => {
      this.#onEnded();
    });
    this.#inFlight.set(call.claim.id, { call, ref: { step_id, item, call_id: call.claim.id } });
    this.#count(state, 1);
    this.progress.put(
      { ...state, status: 'running', attempts: state.attempts + 1, call: call.claim, started_at, retry_at: undefined },
      { args },
    );
    return call;
  }

  /** Whether there is nothing to do for it but wait for a call that this stretch is making. */
  isUnderWay(step: CompiledStep, { call }: StepState): boolean {
    const made = call && this.#inFlight.get(call.id)?.call;
    return made !== undefined && !made.outcome && !isHalted(this.progress, step);
  }

  /** Takes the outcome of a running step's call, if it has one by now. */
  async take(state: StepState): Promise<Outcome | undefined> {
    const { run, tenant } = this.progress;
    const own = this.#inFlight.get(state.call?.id ?? '');
    if (!own && this.#resultBytes > MAX_RESULT_BYTES) {
      this.cutShort = true;
      return undefined;
    }
    const outcome = own ? own.call.outcome : await findCallOutcome(tenant, run.id, state);
    if (!outcome) return undefined;
    if (outcome.spend) this.progress.changeRun({ spend: sum(this.progress.run.spend, outcome.spend) });
    const bytes = 'bytes' in outcome ? outcome.bytes : 0;
    this.#resultBytes += bytes;
    if (!own && bytes > UNMETERED_BYTES) reportReleasedBytes(bytes);
    // Other calls may be waiting for this result's lease, which the commit releases.
    if (bytes > UNMETERED_BYTES) this.progress.urgent = true;
    this.#count(state, -1);
    if (own) {
      this.#inFlight.delete(own.ref.call_id);
      this.#taken.push(own);
    }
    return outcome;
  }

  /** Gives up a read. A write is never given up. */
  drop(state: StepState): void {
    this.progress.tenant.calls.get(state.call?.id ?? '')?.abort({ kind: 'lost', message: 'The run has stopped.' });
    this.#count(state, -1);
    const call = this.#inFlight.get(state.call?.id ?? '');
    if (call) this.#taken.push(call);
    this.#inFlight.delete(state.call?.id ?? '');
  }

  /** Stores what is urgent, starts the prepared calls, and waits for one to end. False when the stretch is over. */
  async proceed(): Promise<boolean> {
    if (this.progress.urgent) await this.commit();
    if (this.#inFlight.size === 0) return false;
    const calls = [...this.#inFlight.values()].map(({ call }) => call);
    const unstarted = calls.filter((call) => !call.started && !call.outcome);
    startReads(unstarted.filter(({ effect }) => effect === 'read'));
    const writes = unstarted.filter(({ effect }) => effect === 'write');
    if (writes.length > 0) await Promise.all(writes.map((call) => this.progress.tenant.calls.start(call)));
    if (calls.some((call) => call.outcome)) return true;
    // Calls that end one after another must not keep the stretch going for ever.
    const wait = Math.min(PATIENCE_MS, this.#endsAt + PATIENCE_MS - performance.now());
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, Math.max(wait, 1), false);
      this.#onEnded = () => {
        clearTimeout(timer);
        resolve(true);
      };
    });
  }

  async commit(): Promise<void> {
    await this.progress.commit();
    for (const { call } of this.#taken) this.progress.tenant.calls.unregister(call);
    this.#taken = [];
  }

  /** However the stretch ended, no outcome is lost with it. */
  close(): void {
    const { run, tenant } = this.progress;
    for (const { call, ref } of [...this.#taken, ...this.#inFlight.values()])
      void tenant.calls.detach(call, (tx, outcome) => recordCallOutcome(tx, tenant, run.id, ref, outcome));
  }

  #count(state: StepState, change: number): void {
    const { step_id } = ownerOf(state);
    this.#running.set(step_id, (this.#running.get(step_id) ?? 0) + change);
    this.#runningInAll += change;
  }
}
