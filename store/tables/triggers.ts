import { parseJson } from '../../core/json.ts';
import { toPage } from '../../core/pages.ts';
import type { Page } from '../../core/pages.ts';
import type { TriggerQuery, TriggerRef, TriggerState } from '../../core/triggers/schema.ts';
import type { Db } from '../schema.ts';
import { SeenDeliveries } from './seen-deliveries.ts';
import { Table } from './table.ts';
import { Turns } from './turns.ts';

export interface TriggerRows {
  triggers: TriggerRef & { webhook: string | null; due_at: number | null; state: string };
  seen_deliveries: { digest: string; forget_at: number; reception: string };
  turns: { run_id: string; key: string; position: number };
}

const stateOf = ({ state }: { state: string }): TriggerState => parseJson(state) as TriggerState;

/** The triggers of each automation's latest version. */
export class Triggers extends Table<'triggers'> {
  protected readonly name = 'triggers';
  readonly seen: SeenDeliveries;
  readonly turns: Turns;

  constructor(db: Db, tenant_id: string) {
    super(db, tenant_id);
    this.seen = new SeenDeliveries(db, tenant_id);
    this.turns = new Turns(db, tenant_id);
  }

  save(...triggers: TriggerState[]): Promise<void> {
    const rows = triggers.map((trigger) => {
      const { automation, id, due_at, definition } = trigger;
      return { automation, id, due_at, webhook: definition.webhook ?? null, state: JSON.stringify(trigger) };
    });
    return this.insert(rows, { key: ['automation', 'id'], columns: ['webhook', 'due_at', 'state'] });
  }

  async removeAll(automation: string): Promise<void> {
    await this.delete().where('automation', '=', automation).execute();
  }

  async find({ automation, id }: TriggerRef): Promise<TriggerState | undefined> {
    return (await this.matching({ automation, id }))[0];
  }

  async matching(filter: Partial<TriggerRef & { webhook: string }>): Promise<TriggerState[]> {
    return (await this.#inOrder(filter).execute()).map(stateOf);
  }

  /** The schedules that are not paused. */
  async scheduled(automation?: string): Promise<TriggerState[]> {
    return (await this.#inOrder({ automation }).where('due_at', 'is not', null).execute()).map(stateOf);
  }

  async isAnyDue(time: number): Promise<boolean> {
    return (await this.select().select('id').where('due_at', '<=', time).limit(1).execute()).length > 0;
  }

  async list({ automation, limit, cursor }: TriggerQuery): Promise<Page<TriggerState>> {
    const [name = '', id = ''] = cursor?.split('/') ?? [];
    const rows = await this.#inOrder({ automation })
      .where((eb) => eb(eb.refTuple('automation', 'id'), '>', eb.tuple(name, id)))
      .limit(limit + 1)
      .execute();
    return toPage(rows.map(stateOf), limit, (last) => `${last.automation}/${last.id}`);
  }

  #inOrder(filter: Partial<TriggerRef & { webhook: string }>) {
    return this.select()
      .select('state')
      .where((eb) => eb.and(filter))
      .orderBy('automation')
      .orderBy('id');
  }
}
