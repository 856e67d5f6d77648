import type { Event } from '../core/audit/events.ts';

const KEPT = 4096;
const FETCHED = 500;

/** Hands committed events to every stream in the process, so that a stream that keeps up costs no query. */
export class EventFeed {
  /** Rises whenever there may be something new. */
  version = 0;
  #recent: Event[] = [];
  readonly #waiters = new Set<() => void>();
  readonly #fetching = new Map<string, Promise<Event[]>>();

  publish(events: Event[]): void {
    const follows = this.#recent.at(-1)?.seq === (events[0]?.seq ?? 0) - 1;
    if (!follows) this.#recent = [];
    else if (this.#recent.length > 2 * KEPT) this.#recent = this.#recent.slice(-KEPT);
    for (const event of events) this.#recent.push(event);
    this.#wake();
  }

  /** Another process has committed events that only the store holds. */
  invalidate(): void {
    this.#recent = [];
    this.#wake();
  }

  /** Every event after `seq`, or undefined if the store must be asked. */
  after(seq: number): Event[] | undefined {
    const skipped = seq + 1 - (this.#recent[0]?.seq ?? Infinity);
    return skipped >= 0 ? this.#recent.slice(skipped) : undefined;
  }

  /**
   * Every event after `seq`, from the store, in one query for all the streams that stand there.
   * Undefined if there are many, or if retention has left a gap.
   */
  async load(seq: number, list: (limit: number) => Promise<Event[]>): Promise<Event[] | undefined> {
    // A query that began before the latest news may have missed it.
    const key = `${this.version} ${seq}`;
    const fetching = this.#fetching.get(key) ?? list(FETCHED).finally(() => this.#fetching.delete(key));
    this.#fetching.set(key, fetching);
    const events = await fetching;
    return events.length < FETCHED && (events.at(-1)?.seq ?? seq) === seq + events.length ? events : undefined;
  }

  /** False if nothing changed since `version` within the time. */
  changed(version: number, withinMs: number, signal: AbortSignal): Promise<boolean> {
    if (version !== this.version || signal.aborted) return Promise.resolve(true);
    return new Promise((resolve) => {
      const end = (): void => {
        clearTimeout(timer);
        this.#waiters.delete(end);
        signal.removeEventListener('abort', end);
        resolve(version !== this.version);
      };
      const timer = setTimeout(end, withinMs);
      this.#waiters.add(end);
      signal.addEventListener('abort', end);
    });
  }

  #wake(): void {
    this.version++;
    for (const waiter of this.#waiters) waiter();
  }
}
