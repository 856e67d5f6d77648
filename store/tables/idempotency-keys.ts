import { Table } from './table.ts';
import type { Row } from './table.ts';

export class IdempotencyKeys extends Table<'idempotency_keys'> {
  protected readonly name = 'idempotency_keys';

  add(entry: Row<'idempotency_keys'>): Promise<void> {
    return this.insert([entry]);
  }

  find(key: string): Promise<{ fingerprint: string; resource_id: string } | undefined> {
    return this.select().select(['fingerprint', 'resource_id']).where('key', '=', key).executeTakeFirst();
  }
}
