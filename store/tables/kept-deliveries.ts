import { parseJson } from '../../core/json.ts';
import type { Delivery } from '../../core/triggers/delivery.ts';
import { Table } from './table.ts';
import type { Row } from './table.ts';

export interface KeptDelivery {
  position: number;
  delivery: Delivery;
  /** The automations that it was a trigger for. */
  triggered: string[];
}

type Address = Pick<Row<'kept_deliveries'>, 'webhook' | 'key'>;

/** Deliveries that came before their wait. */
export class KeptDeliveries extends Table<'kept_deliveries'> {
  protected readonly name = 'kept_deliveries';

  add({ delivery, triggered, ...row }: Omit<Row<'kept_deliveries'>, keyof KeptDelivery> & KeptDelivery): Promise<void> {
    return this.insert([{ ...row, triggered: JSON.stringify(triggered), delivery: JSON.stringify(delivery) }]);
  }

  async has(address: Address, digest: string): Promise<boolean> {
    const query = this.select().select('position');
    return (await query.where((eb) => eb.and({ ...address, digest })).executeTakeFirst()) !== undefined;
  }

  /** Oldest first, and one at a time, since each may be large. */
  async *each(address: Address, now: number): AsyncGenerator<KeptDelivery> {
    for (let position = 0; ;) {
      const row = await this.select()
        .select(['position', 'triggered', 'delivery'])
        .where((eb) => eb.and(address))
        .where('position', '>', position)
        .where('keep_until', '>', now)
        .orderBy('position')
        .limit(1)
        .executeTakeFirst();
      if (!row) return;
      position = row.position;
      yield {
        position,
        triggered: parseJson(row.triggered) as string[],
        delivery: parseJson(row.delivery) as Delivery,
      };
    }
  }

  async size(webhook: string): Promise<{ count: number; bytes: number }> {
    const { count, bytes } = await this.select()
      .select((eb) => [eb.fn.countAll().as('count'), eb.fn.sum('bytes').as('bytes')])
      .where('webhook', '=', webhook)
      .executeTakeFirstOrThrow();
    return { count: Number(count), bytes: Number(bytes) };
  }

  async remove(position: number): Promise<void> {
    await this.delete().where('position', '=', position).execute();
  }

  async isEmpty(): Promise<boolean> {
    return (await this.select().select('position').limit(1).execute()).length === 0;
  }

  async removeExpired(now: number): Promise<void> {
    await this.delete().where('keep_until', '<=', now).execute();
  }
}
