import { AsyncLocalStorage } from 'node:async_hooks';
import { reportReleasedBytes } from './garbage.ts';

const MB = 1024 * 1024;
/** A body of up to this size never waits. */
export const UNMETERED_BYTES = 64 * 1024;

export interface LeaseOwner {
  tenant_id: string;
  /** Leases that share `group_bytes`, such as the calls of one run. */
  group_id: string;
}

/** The bytes that one call or request has buffered, from its first chunk until it is released. */
export class Lease {
  bytes = 0;
  isReleased = false;

  constructor(
    private readonly budget: BufferBudget,
    readonly owner: LeaseOwner,
    /** Ends the call with `error`, for a reader whose own errors a client library would hide. */
    readonly failCall?: (error: Error) => void,
  ) {}

  /** Counts `bytes` more. If it returns a promise, stop reading until that resolves. */
  reserve(bytes: number): Promise<void> | undefined {
    if (this.isReleased) return undefined;
    if (this.bytes + bytes > UNMETERED_BYTES) return this.budget.reserve(this, bytes);
    this.bytes += bytes;
    return undefined;
  }

  release(): void {
    this.isReleased = true;
    this.budget.release(this);
  }
}

interface Reservation {
  lease: Lease;
  bytes: number;
  resolve: () => void;
}

/**
 * Bounds the bytes that are buffered at once, by backpressure: past the limit, readers wait and none fails.
 * Partly read bodies could fill the budget and wait for each other, so one lease of each group may exceed
 * `group_bytes`, and one of each tenant `total_bytes`. No tenant therefore ever waits for another.
 */
export class BufferBudget {
  readonly #metered = new Set<Lease>();
  readonly #groupOverdrafts = new Map<string, Lease>();
  readonly #tenantOverdrafts = new Map<string, Lease>();
  #waiting: Reservation[] = [];

  constructor(private readonly limits: { total_bytes: number; group_bytes: number }) {}

  reserve(lease: Lease, bytes: number): Promise<void> | undefined {
    if (this.#tryReserve(lease, bytes)) return undefined;
    return new Promise((resolve) => this.#waiting.push({ lease, bytes, resolve }));
  }

  release(lease: Lease): void {
    const { group_id, tenant_id } = lease.owner;
    if (this.#groupOverdrafts.get(group_id) === lease) this.#groupOverdrafts.delete(group_id);
    if (this.#tenantOverdrafts.get(tenant_id) === lease) this.#tenantOverdrafts.delete(tenant_id);
    if (this.#metered.delete(lease)) reportReleasedBytes(lease.bytes);
    if (this.#waiting.length === 0) return;
    // The largest goes first: it is nearest to its end, and frees the most.
    const waiting = this.#waiting.toSorted((a, b) => b.lease.bytes - a.lease.bytes);
    this.#waiting = [];
    for (const next of waiting) {
      if (next.lease.isReleased || this.#tryReserve(next.lease, next.bytes)) next.resolve();
      else this.#waiting.push(next);
    }
  }

  #tryReserve(lease: Lease, bytes: number): boolean {
    const { group_id, tenant_id } = lease.owner;
    if (this.#tenantOverdrafts.get(tenant_id) !== lease) {
      let [totalBytes, groupBytes] = [bytes, bytes];
      for (const other of this.#metered) {
        totalBytes += other.bytes;
        if (other.owner.group_id === group_id) groupBytes += other.bytes;
      }
      const exceedsGroup = groupBytes > this.limits.group_bytes;
      const exceedsTotal = totalBytes > this.limits.total_bytes;
      if (exceedsGroup && (this.#groupOverdrafts.get(group_id) ?? lease) !== lease) return false;
      if (exceedsTotal && this.#tenantOverdrafts.has(tenant_id)) return false;
      if (exceedsGroup) this.#groupOverdrafts.set(group_id, lease);
      if (exceedsTotal) this.#tenantOverdrafts.set(tenant_id, lease);
    }
    lease.bytes += bytes;
    this.#metered.add(lease);
    return true;
  }
}

/** One for the process. A parsed, serialized and stored result takes several times the bytes that are counted here. */
export const resultBudget = new BufferBudget({ total_bytes: 32 * MB, group_bytes: 8 * MB });

/** The lease of the call in progress. Client libraries stand between a call and its socket, so no parameter could carry it. */
export const currentLease = new AsyncLocalStorage<Lease>();
