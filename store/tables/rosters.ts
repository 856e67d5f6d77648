import type { Db } from '../schema.ts';
import { Table } from './table.ts';

export interface RosterRows {
  /** `modified_at` is the modification time of the file that the roster came from. */
  rosters: { digest: string; modified_at: number };
  replaced_rosters: { digest: string };
}

class ReplacedRosters extends Table<'replaced_rosters'> {
  protected readonly name = 'replaced_rosters';

  async has(digest: string): Promise<boolean> {
    return (await this.select().select('digest').where('digest', '=', digest).executeTakeFirst()) !== undefined;
  }

  add(digest: string): Promise<void> {
    return this.insert([{ digest }], { key: ['digest'], columns: ['digest'] });
  }
}

/** The digest of the members and groups that were last applied to the tenant's tokens, sessions, grants and votes. */
export class Rosters extends Table<'rosters'> {
  protected readonly name = 'rosters';
  readonly replaced: ReplacedRosters;

  constructor(db: Db, tenant_id: string) {
    super(db, tenant_id);
    this.replaced = new ReplacedRosters(db, tenant_id);
  }

  findCurrent(): Promise<RosterRows['rosters'] | undefined> {
    return this.select().select(['digest', 'modified_at']).executeTakeFirst();
  }

  save(roster: RosterRows['rosters']): Promise<void> {
    return this.insert([roster], { key: [], columns: ['digest', 'modified_at'] });
  }
}
