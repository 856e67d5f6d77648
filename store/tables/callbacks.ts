import type { Callback } from '../../core/approvals/external.ts';
import { fromJson, Table } from './table.ts';

export interface CallbackRows {
  callbacks: { approval_id: string; target: string };
}

/** Callbacks that are still owed. They are kept apart from their approvals, as a URL may hold a secret. */
export class Callbacks extends Table<'callbacks'> {
  protected readonly name = 'callbacks';

  add(approval_id: string, callback: Callback): Promise<void> {
    return this.insert([{ approval_id, target: JSON.stringify(callback) }]);
  }

  async find(approval_id: string): Promise<Callback | undefined> {
    const row = await this.select().select('target').where('approval_id', '=', approval_id).executeTakeFirst();
    return fromJson(row?.target ?? null) as Callback | undefined;
  }

  async remove(approval_id: string): Promise<void> {
    await this.delete().where('approval_id', '=', approval_id).execute();
  }
}
