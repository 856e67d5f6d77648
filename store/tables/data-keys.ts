import { parseJson } from '../../core/json.ts';
import type { Db } from '../schema.ts';
import { Table } from './table.ts';

export interface WrappedKey {
  version: number;
  /** The name of the master key that wrapped it. */
  master: string;
  wrapped: string;
  created_at: string;
}

export interface KeyRows {
  data_keys: WrappedKey;
  /** `version` is the newest data key that the process has unwrapped. */
  key_holders: { process_id: string; version: number };
  resealing: { version: number; state: string };
}

/** How far a pass over all of a tenant's rows has come. It is sealed itself, so nobody without a key can make one. */
export interface Pass {
  /** The data key that it seals with. */
  version: number;
  /** Whether the rows still to come are plaintext. */
  is_first: boolean;
  /** Null once every table is done. */
  table: string | null;
  /** The key of the last row done in that table. */
  after: unknown[] | null;
  /** That of its last row when the pass came to it. Later rows have the new key, and might come too fast to catch. */
  until: unknown[] | null;
  resealed: number;
  unreadable: number;
}

class Passes extends Table<'resealing'> {
  protected readonly name = 'resealing';

  async current(): Promise<Pass | undefined> {
    const row = await this.select().select('state').executeTakeFirst();
    return row && (parseJson(row.state) as Pass);
  }

  save(pass: Pass): Promise<void> {
    return this.insert([{ version: pass.version, state: JSON.stringify(pass) }], {
      key: ['version'],
      columns: ['state'],
    });
  }

  async end(): Promise<void> {
    await this.delete().execute();
  }
}

class Holders extends Table<'key_holders'> {
  protected readonly name = 'key_holders';

  save(process_id: string, version: number): Promise<void> {
    return this.insert([{ process_id, version }], { key: ['process_id'], columns: ['version'] });
  }

  all(): Promise<KeyRows['key_holders'][]> {
    return this.select().select(['process_id', 'version']).execute();
  }

  async remove(process_id: string): Promise<void> {
    await this.delete().where('process_id', '=', process_id).execute();
  }
}

export class DataKeys extends Table<'data_keys'> {
  protected readonly name = 'data_keys';
  readonly passes: Passes;
  readonly holders: Holders;

  constructor(db: Db, tenant_id: string) {
    super(db, tenant_id);
    this.passes = new Passes(db, tenant_id);
    this.holders = new Holders(db, tenant_id);
  }

  add(key: WrappedKey): Promise<void> {
    return this.insert([key]);
  }

  /** Oldest first. */
  all(): Promise<WrappedKey[]> {
    return this.select().select(['version', 'master', 'wrapped', 'created_at']).orderBy('version').execute();
  }

  /** Does nothing if the key has been retired meanwhile. */
  async rewrap({ version, master, wrapped }: WrappedKey): Promise<void> {
    await this.update().set({ master, wrapped }).where('version', '=', version).execute();
  }

  async removeBefore(version: number): Promise<void> {
    await this.delete().where('version', '<', version).execute();
  }
}
