import { createHmac, randomBytes } from 'node:crypto';
import type { Caller } from '../tenant.ts';

/**
 * Only a secret's hash is stored, yet a repeated request must get the same one, so it derives from the caller's own.
 * A caller who has none is no `repeater`: whoever learnt the Idempotency-Key could work the secret out.
 */
export function secretsFor(caller: Caller, prefix: string): { repeater: Caller; secretOf: (id: string) => string } {
  const repeatable = caller.secret === undefined ? undefined : caller.repeatable;
  const seed = repeatable ? JSON.stringify([caller.secret, repeatable.key]) : randomBytes(32);
  return {
    repeater: { ...caller, repeatable },
    secretOf: (id) => prefix + createHmac('sha256', seed).update(id).digest('base64url'),
  };
}
