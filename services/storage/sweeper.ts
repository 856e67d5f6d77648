import { setImmediate as breathe } from 'node:timers/promises';
import { Sweep } from '../../core/retention/schema.ts';
import type { Store } from '../../store/store.ts';
import type { Walked } from '../../store/tables/finished-work.ts';
import { openWork } from './open-work.ts';

export const BATCH = 200;

/** What the stages of one sweep share. */
export class Sweeper {
  readonly removed = Object.fromEntries(Sweep.keyof().options.map((what) => [what, 0])) as Sweep;
  /** The ids that an idempotency key, a seen delivery or a grant still points at. */
  readonly pinned = new Set<string>();

  private constructor(
    readonly store: Store,
    /** The ids of the work that was open when the sweep began. */
    readonly open: Set<string>,
    readonly signal: AbortSignal,
  ) {}

  static async begin(store: Store, signal: AbortSignal): Promise<Sweeper> {
    return new Sweeper(store, new Set((await openWork(store.read)).map(({ id }) => id)), signal);
  }

  /** A table's keys, a batch at a time. SQLite answers without yielding, so other work gets a turn between batches. */
  async *walk(table: Walked, after = ''): AsyncGenerator<string[]> {
    for (;;) {
      const keys = await this.store.read.retention.finished.keys(table, after, BATCH);
      const last = keys.at(-1);
      if (last === undefined) return;
      yield keys;
      after = await breathe(last, { signal: this.signal });
    }
  }
}
