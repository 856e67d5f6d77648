import type { Spend } from '../budgets/schema.ts';
import type { Json } from '../json.ts';
import type { AttemptEffect } from './schema.ts';

export interface Failure {
  /**
   * Decides whether the call is retried.
   * `unsent`: it provably never left. `busy`: it was rejected temporarily. `refused`: it was rejected.
   * `unknown`: it may have taken effect. `lost`: its process died. `invalid`: a retry cannot succeed.
   */
  kind: 'unsent' | 'busy' | 'refused' | 'unknown' | 'lost' | 'invalid';
  message: string;
  retry_after_ms?: number;
  /** Set when `kind` does not imply the effect: an MCP `isError` is `refused`, but is no proof of `not_applied`. */
  effect?: AttemptEffect;
}

/** `spend` is what the model calls inside a tool call were charged, such as the embedding of a search query. */
export type Outcome = ({ result: Json; bytes: number } | { failure: Failure }) & { spend?: Spend };

export const OWNER_LOST_FAILURE: Failure = { kind: 'lost', message: 'Tollgate stopped while the call was under way.' };
export const NEVER_STARTED_FAILURE: Failure = { kind: 'unsent', message: 'The call was never started.' };

/** Identifies one call, the process that makes it, and the time after which that process has abandoned it. */
export interface CallClaim {
  id: string;
  owner: string;
  deadline: number;
}

export function getAttemptEffect(outcome: Outcome): AttemptEffect {
  if ('result' in outcome) return 'applied';
  const { kind, effect } = outcome.failure;
  return effect ?? (kind === 'unknown' || kind === 'lost' ? 'unknown' : 'not_applied');
}

/** Only a 4xx, a 307 or a 308 proves that a write was not applied. Servers send 301, 302 and 303 after applying one. */
export const provesNotApplied = (status: number): boolean =>
  (status >= 400 && status < 500) || status === 307 || status === 308;
