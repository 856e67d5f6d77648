import type { PublicKey, Receipt, ReceiptQuery } from '../../core/audit/receipts.ts';
import { canonical } from '../../core/json.ts';
import { Table } from './table.ts';

export class Receipts extends Table<'receipts'> {
  protected readonly name = 'receipts';

  add(receipts: Receipt[]): Promise<void> {
    return this.insert(
      receipts.map((receipt) => ({
        seq: receipt.seq,
        run_id: receipt.run_id,
        approval_id: receipt.approval_id ?? null,
        body: canonical(receipt),
      })),
    );
  }

  /** Each body is the receipt's line in an export. */
  list(
    past: number,
    limit: number,
    run_id?: string,
    order?: ReceiptQuery['order'],
  ): Promise<{ seq: number; body: string }[]> {
    const [beyond, direction] = order === 'newest' ? (['<', 'desc'] as const) : (['>', 'asc'] as const);
    const query = this.select()
      .select(['seq', 'body'])
      .where('seq', beyond, past)
      .orderBy('seq', direction)
      .limit(limit);
    return (run_id ? query.where('run_id', '=', run_id) : query).execute();
  }
}

export class SigningKeys extends Table<'signing_keys'> {
  protected readonly name = 'signing_keys';

  add({ key_id, public_key }: PublicKey): Promise<void> {
    return this.insert([{ key_id, public_key }], { key: ['key_id'], columns: ['public_key'] });
  }

  list(): Promise<PublicKey[]> {
    return this.select().select(['key_id', 'public_key']).orderBy('key_id').execute();
  }
}
