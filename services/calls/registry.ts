import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { isInFlight } from '../../core/calls/attempts.ts';
import { NEVER_STARTED_FAILURE } from '../../core/calls/outcome.ts';
import type { CallClaim } from '../../core/calls/outcome.ts';
import { milliseconds } from '../../core/time.ts';
import type { Store } from '../../store/store.ts';
import { LoopResultMeter } from './loop-results.ts';
import { storeOutcome } from './store-outcome.ts';
import type { OutcomeWriter } from './store-outcome.ts';
import { ToolCall } from './tool-call.ts';
import type { ToolCallOptions } from './tool-call.ts';

/** A process that is reconnecting holds no lock, so an owner is dead only if it is absent at each check for 5 s. */
const OWNER_LIVENESS_CHECK = { count: 20, interval_ms: 250 };

let callCount = 0;

/** The calls of this process, from before their claim is stored until their outcome is. */
export class InFlightCallRegistry {
  /** While the process shuts down, no call starts. */
  closing = false;
  /** Emits the `owner_id` of each detached call once its outcome is in the store. */
  readonly outcomes = new EventEmitter().setMaxListeners(0);
  readonly #calls = new Map<string, ToolCall>();
  readonly #loopResults = new LoopResultMeter();

  constructor(
    private readonly store: Store,
    private readonly log: Logger,
  ) {}

  /** A call that the store never hears of needs no registration. */
  create(options: ToolCallOptions): ToolCall {
    const owner = this.store.backend.process_id;
    const deadline = Date.now() + milliseconds(options.timeout);
    const call = new ToolCall({ id: `${owner}.${++callCount}`, owner, deadline }, options, this.store.tenant_id);
    // A registered call keeps its lease until its outcome is stored.
    void call.ended.then(() => this.#calls.has(call.claim.id) || call.lease.release());
    return call;
  }

  /** Call it before the claim is committed, or the claim would look lost. */
  register(options: ToolCallOptions): ToolCall {
    const call = this.create(options);
    this.#calls.set(call.claim.id, call);
    this.#loopResults.addCall(call);
    return call;
  }

  get(call_id: string): ToolCall | undefined {
    return this.#calls.get(call_id);
  }

  /** Call it once the outcome is in the store. */
  unregister({ claim, lease }: ToolCall): void {
    lease.release();
    this.#calls.delete(claim.id);
  }

  /** Starts a call whose claim has been committed. */
  start(call: ToolCall): Promise<void> {
    return call.startIfClaimed(async () => {
      const attempt = await this.store.read.writeAttempts.find(call.claim.id);
      return attempt !== undefined && isInFlight(attempt);
    });
  }

  /** Lets a call finish in the background, and then stores its outcome with `writeOutcome`. */
  detach(call: ToolCall, writeOutcome: OutcomeWriter): Promise<void> {
    if (!call.started) call.abort(NEVER_STARTED_FAILURE);
    return call.ended.then(async (outcome) => {
      await storeOutcome(this.store, this.log, call, outcome, writeOutcome);
      this.unregister(call);
      this.outcomes.emit(call.options.owner_id);
    });
  }

  /** True if only this process could be making the call, and it is not. */
  isAbandoned({ id, owner }: CallClaim): boolean {
    const { kind, process_id } = this.store.backend;
    return !this.#calls.has(id) && (owner === process_id || kind === 'sqlite');
  }

  /** Whether the owner has died or passed its deadline. A true result can take 5 s, in which the owner may still report. */
  async isLost(claim: CallClaim, onCheck?: () => void): Promise<boolean> {
    if (this.#calls.has(claim.id)) return false;
    for (let index = 0; index < OWNER_LIVENESS_CHECK.count && !this.isAbandoned(claim); index++) {
      onCheck?.();
      if ((await this.store.backend.isAlive(claim.owner)) && Date.now() < claim.deadline) return false;
      await sleep(OWNER_LIVENESS_CHECK.interval_ms);
    }
    return true;
  }

  /** Aborts the reads, which can be repeated, and waits for the writes. */
  async drain(): Promise<void> {
    this.closing = true;
    while (this.#calls.size > 0) {
      for (const call of this.#calls.values())
        if (call.effect === 'read') call.abort({ kind: 'lost', message: 'Tollgate was stopped.' });
      await sleep(20);
    }
  }
}
