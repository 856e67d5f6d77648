import { Table } from './table.ts';

export interface AdminTokenRow {
  id: string;
  fingerprint: string;
  /** When a process last reported that it holds the token. Null once what the token made has been ended. */
  held_at: number | null;
}

/** Every admin token that a process of this tenant has started with. */
export class AdminTokens extends Table<'admin_tokens'> {
  protected readonly name = 'admin_tokens';

  add(row: AdminTokenRow): Promise<void> {
    return this.insert([row]);
  }

  listAll(): Promise<AdminTokenRow[]> {
    return this.select().select(['id', 'fingerprint', 'held_at']).execute();
  }

  async setHeldAt(id: string, held_at: number | null): Promise<void> {
    await this.update().set({ held_at }).where('id', '=', id).execute();
  }
}
