import { Refusal } from '../errors.ts';
import { tooLarge } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { runWithTimeout, TIMED_OUT } from './time-limit.ts';

/** One unit of cost is the evaluation of one simple node, which takes about 20 ns. */
const COST_PER_MS = 50_000;

/**
 * What the expressions of one render or one policy evaluation may use together. Cost is counted, not timed, so the
 * outcome does not depend on the machine or its load.
 */
export class Budget {
  #cost: number = LIMITS.expression_cost;
  #bytes: number = LIMITS.loop_result_bytes;

  charge(cost: number): void {
    this.#cost -= cost;
    if (this.#cost >= 0) return;
    const limit = LIMITS.expression_cost.toLocaleString('en');
    throw new Refusal('too_large', `Evaluation takes more than the limit of ${limit} operations.`);
  }

  /** Each expression may name the same large result, so their output is bounded together. */
  chargeOutput(bytes: number): void {
    this.#bytes -= bytes;
    if (this.#bytes < 0) throw tooLarge('The value', LIMITS.loop_result_bytes);
  }

  /**
   * Runs `work` whose usual cost is far below `maxCost`, and charges the time that it took, up to `maxCost`. Work whose
   * `maxCost` fits therefore succeeds under any load. Other work is interrupted when the budget runs out.
   */
  chargeElapsed<T>(maxCost: number, work: () => T): T {
    let elapsedMs = Infinity;
    const measureWork = (): T => {
      const start = performance.now();
      try {
        return work();
      } finally {
        elapsedMs = performance.now() - start;
      }
    };
    try {
      const result = maxCost <= this.#cost ? measureWork() : runWithTimeout(measureWork, this.#cost / COST_PER_MS + 1);
      if (result === TIMED_OUT) this.charge(Infinity);
      return result as T;
    } finally {
      this.charge(Math.min(maxCost, elapsedMs * COST_PER_MS));
    }
  }
}

const SHARED_BUDGET = Symbol('shared budget');

/** Gives all that is evaluated in `scope`, or in a copy of it, one budget: a step's `if`, arguments and card text. */
export const shareBudget = <Scope extends object>(scope: Scope): Scope =>
  Object.assign(scope, { [SHARED_BUDGET]: new Budget() });

export const getBudget = (scope: object): Budget =>
  (Reflect.get(scope, SHARED_BUDGET) as Budget | undefined) ?? new Budget();
