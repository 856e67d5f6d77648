import { Table } from './table.ts';
import type { Row } from './table.ts';

/** The open runs that have a concurrency key. The first with each key may work, and the others are queued. */
export class Turns extends Table<'turns'> {
  protected readonly name = 'turns';

  add(turn: Row<'turns'>): Promise<void> {
    return this.insert([turn]);
  }

  /** Run ids, in order. */
  async line(key: string): Promise<string[]> {
    const rows = await this.select().select('run_id').where('key', '=', key).orderBy('position').execute();
    return rows.map(({ run_id }) => run_id);
  }

  /** Gives the key that the run had, if it had one. */
  async remove(run_id: string): Promise<string | undefined> {
    return (await this.delete().where('run_id', '=', run_id).returning('key').executeTakeFirst())?.key;
  }
}
