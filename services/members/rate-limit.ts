import { LRUCache } from 'lru-cache';
import { Refusal } from '../../core/errors.ts';
import { own } from '../../core/json.ts';
import type { Caller, Tenant } from '../tenant.ts';

const MINUTE_MS = 60_000;

/** Counts each credential's requests, in a minute that starts with the first of them. Each process counts alone. */
export function rateLimiter(): (tenant: Tenant, caller: Caller) => void {
  const minutes = new LRUCache<string, { ends_at: number; requests: number }>({ max: 10_000 });
  return ({ config, store }, { member, credential }) => {
    const [key, now] = [store.tenant_id + credential.id, performance.now()];
    let minute = minutes.get(key);
    if (!minute || minute.ends_at <= now) minutes.set(key, (minute = { ends_at: now + MINUTE_MS, requests: 0 }));
    const limit = own(config.members, member)?.requests_per_minute ?? config.requests_per_minute;
    if (++minute.requests <= limit) return;
    const retry_after = Math.ceil((minute.ends_at - now) / 1000);
    const message = `This token may make ${limit} requests a minute. Try again in ${retry_after} s.`;
    throw new Refusal('too_many', message, { retry_after });
  };
}
