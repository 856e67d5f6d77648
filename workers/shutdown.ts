import type { Logger } from 'pino';
import { messageOf } from '../core/errors.ts';
import { atMost } from './chores.ts';

/** Steps are taken last first. */
export type OnStop = (step: () => unknown, withinMs?: number) => void;

const STEP_MS = 5000;

/** A step that fails or hangs, as one does that waits on a locked store, keeps no other from being taken. */
export function shutdown(log: Logger): { onStop: OnStop; stop: () => Promise<void> } {
  const steps: { step: () => unknown; withinMs: number }[] = [];
  const warn = (error: unknown): void => log.warn(`While stopping: ${messageOf(error)}`);
  return {
    onStop: (step, withinMs = STEP_MS) => void steps.push({ step, withinMs }),
    async stop() {
      for (const { step, withinMs } of steps.splice(0).reverse())
        await atMost(withinMs, Promise.resolve().then(step).catch(warn));
    },
  };
}
