import { NOTHING, sum } from '../../core/budgets/rules.ts';
import type { Spend } from '../../core/budgets/schema.ts';
import { NEVER_STARTED_FAILURE } from '../../core/calls/outcome.ts';
import type { CallClaim, Failure, Outcome } from '../../core/calls/outcome.ts';
import { messageOf, Refusal } from '../../core/errors.ts';
import { measure } from '../../core/json.ts';
import type { Json } from '../../core/json.ts';
import type { Effect } from '../../core/policy/terms.ts';
import { yieldToPendingIo } from '../../store/time-slice.ts';
import { currentLease, Lease, resultBudget, UNMETERED_BYTES } from '../../tools/buffer-budget.ts';
import { reportReleasedBytes } from '../../tools/garbage.ts';
import { ToolFailure } from '../../tools/tool.ts';

/** A write that starts within this time of its claim cannot have been recorded as lost by another process. */
const CLAIM_RECHECK_THRESHOLD_MS = 2000;

export function toFailure(error: unknown): Failure {
  if (!(error instanceof ToolFailure))
    return { kind: error instanceof Refusal ? 'invalid' : 'unknown', message: messageOf(error) };
  const { kind, message, retry_after_ms, effect } = error;
  return { kind, message, retry_after_ms, effect };
}

export interface ToolCallOptions {
  /** The run or gateway call, for logs. */
  owner_id: string;
  effect: Effect;
  timeout: string;
  invoke: (signal: AbortSignal, reportSpend: (spend: Spend) => void) => Promise<unknown>;
  /** For an item of a loop: the loop's step, and the size of the results that it has so far. */
  loop?: { step_id: string; bytes: number };
}

/** One attempt of one tool. It is created before it starts, because a write must first be claimed in the store. */
export class ToolCall {
  outcome?: Outcome;
  started = false;
  readonly #createdAt = Date.now();
  readonly #controller = new AbortController();
  readonly #completion = Promise.withResolvers<Outcome>();
  readonly ended = this.#completion.promise;
  /** Holds the result's share of the buffer budget. Release it once the outcome is in the store. */
  readonly lease: Lease;
  #timer?: NodeJS.Timeout;
  #spend?: Spend;

  constructor(
    readonly claim: CallClaim,
    readonly options: ToolCallOptions,
    tenant_id: string,
  ) {
    this.lease = new Lease(resultBudget, { tenant_id, group_id: options.owner_id }, ({ message }) =>
      this.abort({ kind: 'invalid', message, effect: 'unknown' }),
    );
  }

  get effect(): Effect {
    return this.options.effect;
  }

  /** If the claim's commit was slow, another process may have recorded the write as lost and asked a person. */
  async startIfClaimed(isClaimed: () => Promise<boolean>): Promise<void> {
    const isLate = this.effect === 'write' && Date.now() - this.#createdAt > CLAIM_RECHECK_THRESHOLD_MS;
    if (isLate && !(await isClaimed().catch(() => false))) this.abort(NEVER_STARTED_FAILURE);
    else this.start();
  }

  /** The timeout runs from now. With `turn`, the tool is invoked once that resolves, unless the call has ended by then. */
  start(turn?: Promise<void>): void {
    if (this.outcome) return;
    const remainingMs = this.claim.deadline - Date.now();
    const message = `It timed out after ${this.options.timeout}.`;
    this.started = true;
    if (remainingMs <= 0) return this.abort({ kind: 'unsent', message });
    this.#timer = setTimeout(() => this.abort({ kind: 'unknown', message }), remainingMs);
    const invoke = (): void => void (this.outcome ?? currentLease.run(this.lease, () => this.#invoke()));
    if (turn) void turn.then(invoke);
    else invoke();
  }

  /** Ends the call now, even if the tool ignores its signal. */
  abort(failure: Failure): void {
    this.#complete({ failure });
    this.#controller.abort();
  }

  async #invoke(): Promise<void> {
    const reportSpend = (spend: Spend): void => void (this.#spend = sum(this.#spend ?? NOTHING, spend));
    let hasReturned = false;
    try {
      const result = ((await this.options.invoke(this.#controller.signal, reportSpend)) ?? null) as Json;
      hasReturned = true;
      // Parsing, measuring and storing a large result each get a turn of the event loop.
      const isLarge = this.lease.bytes > UNMETERED_BYTES;
      if (isLarge) await yieldToPendingIo();
      const bytes = measure('The result', result);
      if (isLarge) await yieldToPendingIo();
      // A source with no backpressure, such as an MCP server's stdout, has reserved nothing for the lease to report.
      if (bytes > this.lease.bytes + UNMETERED_BYTES) reportReleasedBytes(bytes - this.lease.bytes);
      this.#complete({ result, bytes });
    } catch (error) {
      const failure = toFailure(error);
      if (hasReturned) this.#complete({ failure: { ...failure, kind: 'invalid', effect: 'applied' } });
      // Once the tool has been invoked, only a ToolFailure proves that it had no effect.
      else this.#complete({ failure: error instanceof ToolFailure ? failure : { ...failure, effect: 'unknown' } });
    }
  }

  #complete(outcome: Outcome): void {
    clearTimeout(this.#timer);
    this.outcome ??= this.#spend ? { ...outcome, spend: this.#spend } : outcome;
    if ('failure' in this.outcome) this.lease.release();
    this.#completion.resolve(this.outcome);
  }
}
