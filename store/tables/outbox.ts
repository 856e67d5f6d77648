import type { Destination } from '../../core/chat/posts.ts';
import { parseJson } from '../../core/json.ts';
import type { DecisionSignal } from '../../core/workflow-reports.ts';
import type { Workflow } from '../../core/workflows.ts';
import { Table } from './table.ts';

export type Message =
  | ({ kind: 'start' | 'wake'; decision?: DecisionSignal } & Workflow)
  | { kind: 'schedule'; automation: string }
  | { kind: 'post'; destination: Destination };

export interface Letter {
  id: string;
  message: Message;
}

/** How long a letter is left to whoever holds it before a sweep takes it. */
const LEASE_MS = 4000;
/** A lease that ends later than this was taken before the clock was set back. It allows for skew between processes. */
const MAX_LEASE_MS = 60_000;
const BATCH = 500;

export class Outbox extends Table<'outbox'> {
  protected readonly name = 'outbox';

  add(letters: Letter[], now: number): Promise<void> {
    return this.insert(
      letters.map(({ id, message }) => ({ id, due_at: now + LEASE_MS, message: JSON.stringify(message) })),
    );
  }

  async due(now: number): Promise<Letter[]> {
    const selectRows = (operator: '<=' | '>', time: number) =>
      this.select().select(['id', 'message']).where('due_at', operator, time).orderBy('due_at').limit(BATCH).execute();
    const rows = [...(await selectRows('<=', now)), ...(await selectRows('>', now + MAX_LEASE_MS))];
    return rows.map(({ id, message }) => ({ id, message: parseJson(message) as Message }));
  }

  async lease(now: number): Promise<Letter[]> {
    const letters = await this.due(now);
    const ids = letters.map(({ id }) => id);
    if (ids.length > 0)
      await this.update()
        .set({ due_at: now + LEASE_MS })
        .where('id', 'in', ids)
        .execute();
    return letters;
  }

  /** Makes the transaction write to disk, and leaves no row. */
  async probeWrite(): Promise<void> {
    await this.insert([{ id: 'probe', due_at: 0, message: '' }]);
    await this.remove(['probe']);
  }

  async remove(ids: string[]): Promise<void> {
    for (let from = 0; from < ids.length; from += BATCH) {
      await this.delete()
        .where('id', 'in', ids.slice(from, from + BATCH))
        .execute();
    }
  }
}
