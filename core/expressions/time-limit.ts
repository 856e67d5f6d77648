import { createContext, Script } from 'node:vm';
import { codeOf } from '../errors.ts';

const context = createContext({ work: undefined });
const script = new Script('work()');

export const TIMED_OUT = Symbol('timed out');

const MAX_ATTEMPTS = 5;

/**
 * Interrupts `work`, which must be safe to repeat, after `timeoutMs`. It is the backstop for a library call whose
 * cost cannot be counted. An attempt that timed out because the process was not scheduled is repeated.
 */
export function runWithTimeout<T>(work: () => T, timeoutMs: number): T | typeof TIMED_OUT {
  const start = process.threadCpuUsage();
  for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
    context.work = work;
    try {
      return script.runInContext(context, { timeout: Math.ceil(timeoutMs) }) as T;
    } catch (error) {
      if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    } finally {
      context.work = undefined;
    }
    const { user, system } = process.threadCpuUsage(start);
    if ((user + system) / 1000 > timeoutMs / 4) break;
  }
  return TIMED_OUT;
}
