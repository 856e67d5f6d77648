import { sql } from 'kysely';
import { Refusal, Unavailable } from '../../core/errors.ts';
import { versionOf } from '../../core/sealing/cipher.ts';
import type { MasterKey } from '../../core/sealing/schema.ts';
import type { SealedSearchMode } from '../../core/sealing/settings.ts';
import { timestamp } from '../../core/time.ts';
import type { Backend } from '../backend.ts';
import { checkpoint } from '../checkpoint.ts';
import type { Db } from '../schema.ts';
import { DataKeys } from '../tables/data-keys.ts';
import type { Pass, WrappedKey } from '../tables/data-keys.ts';
import { tenantRow } from '../tenant-row.ts';
import { Keyring } from './keyring.ts';
import { SealingPlugin } from './plugin.ts';
import { newPass, resealBatch } from './reseal.ts';
import { reindex, SealedSearch, settleIndex } from './search.ts';

export interface SealingOptions {
  /** The first wraps. Any of them may unwrap. */
  masters: [MasterKey, ...MasterKey[]];
  search: SealedSearchMode;
  /** Told after each batch while a store that has plaintext is sealed. */
  onProgress?: (pass: Pass) => void;
}

/** The store says to seal with a key that this process does not hold. */
export class KeyNotHeld extends Unavailable {
  constructor(version: number | null, hasKeys: boolean) {
    super(
      hasKeys
        ? `The store's current data key (${version ?? 'none'}) is missing from it. Restore the store from a backup.`
        : 'The store is sealed, and this process has no key. Give the config its `sealing`, and start again.',
    );
  }
}

/** One tenant's sealing in one process: its keys, and the passes that bring stored rows under the current one. */
export class Sealing {
  readonly ring: Keyring;
  readonly plugin: SealingPlugin;
  readonly search: SealedSearch;
  readonly #keys: DataKeys;

  constructor(
    private readonly backend: Backend,
    private readonly tenant_id: string,
    private readonly options: SealingOptions,
  ) {
    this.ring = new Keyring(tenant_id, options.masters);
    this.plugin = new SealingPlugin(this.ring);
    this.search = new SealedSearch(options.search);
    this.#keys = new DataKeys(backend.db.withPlugin(this.plugin), tenant_id);
  }

  /** Resolves once the keys are unwrapped and no plaintext is left, so no other code ever meets any. */
  async start(): Promise<void> {
    // Said before the keys are read, so that a rotation either waits for this process or has stored its key already.
    await this.#report();
    if ((await this.currentVersion()) === null) await this.#makeFirstKey();
    await this.refresh();
    await this.behind(0);
    let pass = await this.#keys.passes.current();
    while (pass?.is_first && pass.table !== null) {
      pass = await this.reseal();
      if (pass && pass.resealed > 0) this.options.onProgress?.(pass);
    }
    const hadIndex = await this.#locked((db) => settleIndex(db, this.tenant_id, this.search.mode));
    if (hadIndex || (pass?.is_first && pass.resealed > 0)) await this.#compact();
    if (!pass?.is_first) return;
    await this.#locked(async (_, keys) => {
      if ((await keys.passes.current())?.is_first) await keys.passes.end();
    });
  }

  /** Unwraps what another process has added, and tells the others that this one has it. */
  async refresh(): Promise<WrappedKey[]> {
    const stored = await this.#keys.all();
    await this.ring.hold(stored);
    await this.#report();
    return stored;
  }

  async currentVersion(db: Db = this.backend.db): Promise<number | null> {
    return (await tenantRow(db, this.tenant_id)).data_key;
  }

  /** Counts the live processes that have yet to unwrap a version, and forgets the dead ones. */
  async behind(version: number): Promise<number> {
    if (this.backend.kind === 'sqlite') return Number(this.ring.newest < version);
    let count = 0;
    for (const holder of await this.#keys.holders.all()) {
      if (!(await this.backend.isAlive(holder.process_id))) await this.#keys.holders.remove(holder.process_id);
      else if (holder.version < version) count++;
    }
    return count;
  }

  /** Makes a version the one that every writer seals with, and begins a pass. */
  activate(version: number): Promise<void> {
    return this.#locked(async (db, keys, current) => {
      if (current < version) await this.#begin(db, keys, version, false);
    });
  }

  /** Takes the pass one batch further, whichever process took it this far. */
  reseal(): Promise<Pass | undefined> {
    return this.#locked(async (db, keys) => {
      const from = await keys.passes.current();
      if (!from?.table) return from;
      const pass = await resealBatch(db, this.tenant_id, this.ring, from);
      await keys.passes.save(pass);
      return pass;
    });
  }

  /** Holds the lock that the tenant's writes take. */
  #locked<T>(work: (db: Db, keys: DataKeys, version: number) => Promise<T>): Promise<T> {
    return this.backend.transact(async (raw) => {
      const version = await this.currentVersion(raw);
      if (version === null || !this.ring.use(version)) throw new KeyNotHeld(version, true);
      const db = raw.withPlugin(this.plugin);
      return work(db, new DataKeys(db, this.tenant_id), version);
    });
  }

  async #begin(db: Db, keys: DataKeys, version: number, is_first: boolean): Promise<void> {
    if (!this.ring.use(version)) throw new KeyNotHeld(version, true);
    await db.updateTable('tenants').set({ data_key: version }).where('id', '=', this.tenant_id).execute();
    await keys.passes.save(newPass(version, is_first));
  }

  async #makeFirstKey(): Promise<void> {
    const key = await this.ring.generate(1, timestamp(Date.now()));
    // A ring of its own, because another process's first key may win.
    const first = new Sealing(this.backend, this.tenant_id, this.options);
    await first.ring.hold([key]);
    await this.backend.transact(async (db) => {
      if ((await this.currentVersion(db)) !== null) return;
      await requireNeverSealed(db, this.tenant_id);
      const keys = new DataKeys(db.withPlugin(first.plugin), this.tenant_id);
      await keys.add(key);
      await first.#begin(db, keys, key.version, true);
    });
  }

  /** One process owns a SQLite file, so there it has nobody to tell. */
  async #report(): Promise<void> {
    const { kind, process_id } = this.backend;
    if (kind === 'sqlite') return;
    const mine = (await this.#keys.holders.all()).find((holder) => holder.process_id === process_id);
    if (mine?.version !== this.ring.newest) await this.#keys.holders.save(process_id, this.ring.newest);
  }

  /** Rewrites a SQLite file, since its pages keep pieces of old rows. PostgreSQL's would lock out other tenants. */
  async #compact(): Promise<void> {
    if (this.backend.kind !== 'sqlite') return;
    // FTS5 keeps the words of deleted chunks until it is rebuilt.
    await reindex(this.backend.db);
    for (const statement of ['PRAGMA temp_store = FILE', 'VACUUM', 'PRAGMA temp_store = MEMORY'])
      await sql.raw(statement).execute(this.backend.db);
    await checkpoint(this.backend);
  }
}

/** A store that has lost the record of its keys must not have its ciphertext taken for plaintext. */
async function requireNeverSealed(db: Db, tenant_id: string): Promise<void> {
  const events = db.selectFrom('events').select('body').where('tenant_id', '=', tenant_id);
  const event = await events.orderBy('seq').limit(1).executeTakeFirst();
  if (versionOf(event?.body ?? '') === undefined && (await new DataKeys(db, tenant_id).all()).length === 0) return;
  throw new Refusal('conflict', 'The store has sealed rows but names no current data key. Restore it from a backup.');
}
