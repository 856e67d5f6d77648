import type { Retry } from '../automations/schema.ts';
import type { Effect } from '../policy/terms.ts';
import { milliseconds } from '../time.ts';
import type { Failure } from './outcome.ts';

export type RetryDecision = { action: 'retry'; delay_ms: number } | { action: 'ask' } | { action: 'fail' };

export interface FailedCall {
  effect?: Effect;
  idempotent?: boolean;
  /** Counts the failed attempt too. */
  attempts: number;
  /** An earlier attempt under the same approval has the effect `unknown`. */
  has_unknown_attempt: boolean;
}

const DEFAULT_ATTEMPTS = 3;
const MAX_RETRY_AFTER_MS = 3_600_000;

/** A write is retried only if it was never sent or is idempotent. Any other unknown outcome goes to a person. */
export function getRetryDecision(
  { effect, idempotent, attempts, has_unknown_attempt }: FailedCall,
  { kind, retry_after_ms = 0 }: Failure,
  retry?: Retry,
): RetryDecision {
  const hasAttemptsLeft = attempts < (retry?.attempts ?? DEFAULT_ATTEMPTS);
  const delay_ms = Math.max(getBackoffMs(attempts, retry), Math.min(retry_after_ms, MAX_RETRY_AFTER_MS));
  const isTransient = kind !== 'refused' && kind !== 'invalid';

  if (effect !== 'write') {
    if (kind === 'lost') return { action: 'retry', delay_ms: 0 };
    // A step with its own `retry` may be polling, so a refusal is retried too.
    const isRetryable = isTransient || (kind === 'refused' && retry !== undefined);
    return hasAttemptsLeft && isRetryable ? { action: 'retry', delay_ms } : { action: 'fail' };
  }
  if (hasAttemptsLeft && (kind === 'unsent' || (idempotent && isTransient))) return { action: 'retry', delay_ms };
  return { action: has_unknown_attempt || kind === 'unknown' || kind === 'lost' ? 'ask' : 'fail' };
}

function getBackoffMs(attempts: number, { delay = '1s', backoff = 2, max_delay }: Retry = {}): number {
  const firstMs = milliseconds(delay);
  const maxMs = max_delay ? milliseconds(max_delay) : Math.max(firstMs, 60_000);
  return Math.round(Math.min(firstMs * backoff ** Math.max(0, attempts - 1), maxMs));
}
