import { parseJson } from '../../core/json.ts';
import type { Reception } from '../../core/triggers/schema.ts';
import { Table } from './table.ts';

/** The event ids that have been delivered, as digests, each with what its sender was told. */
export class SeenDeliveries extends Table<'seen_deliveries'> {
  protected readonly name = 'seen_deliveries';

  add(digest: string, reception: Reception, forget_at: number): Promise<void> {
    return this.insert([{ digest, forget_at, reception: JSON.stringify(reception) }]);
  }

  async find(digest: string): Promise<Reception | undefined> {
    const row = await this.select().select('reception').where('digest', '=', digest).executeTakeFirst();
    return row && (parseJson(row.reception) as Reception);
  }

  async removeExpired(now: number): Promise<void> {
    await this.delete().where('forget_at', '<=', now).execute();
  }
}
