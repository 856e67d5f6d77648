import { condition, defineSignal, setHandler } from '@temporalio/workflow';
import type { DecisionSignal } from '../core/workflow-reports.ts';

/** Activities that read the store fail only when it does, and then waiting is right. */
export const PATIENT = { initialInterval: '200ms', maximumInterval: '5s' } as const;

// Both signals only say that the store has changed. Neither releases anything, so a forged or repeated one is harmless.
export const wakeSignal = defineSignal('wake');
const decisionSignal = defineSignal<[DecisionSignal]>('decision');

export class Wakes {
  /** Whether there has been news since `look`. */
  isWoken = false;
  /** Whether that news includes a `decision` signal. */
  hasDecision = false;

  constructor() {
    setHandler(wakeSignal, this.ring);
    setHandler(decisionSignal, () => {
      this.hasDecision = true;
      this.ring();
    });
  }

  readonly ring = (): void => {
    this.isWoken = true;
  };

  /** Call it before reading the store, so that news which comes meanwhile is not missed. */
  look(): void {
    this.isWoken = this.hasDecision = false;
  }

  /** Until there is news, or for at most `ms`. `summary` labels the timer. */
  sleep(ms: number | null, summary: string): Promise<unknown> | undefined {
    if (this.isWoken || ms === 0) return undefined;
    return ms === null ? condition(() => this.isWoken) : condition(() => this.isWoken, ms, { summary });
  }
}
