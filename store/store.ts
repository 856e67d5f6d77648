import { AsyncResource } from 'node:async_hooks';
import { CompiledQuery } from 'kysely';
import type { Event } from '../core/audit/events.ts';
import { withHash } from '../core/audit/receipts.ts';
import type { Receipt, Signer } from '../core/audit/receipts.ts';
import type { TenantName } from '../core/config/schema.ts';
import { messageOf, Unavailable } from '../core/errors.ts';
import { fullName, newId } from '../core/names.ts';
import type { Backend } from './backend.ts';
import { EventFeed } from './feed.ts';
import type { Counters, Db } from './schema.ts';
import { KeyNotHeld, Sealing } from './sealing/sealing.ts';
import type { SealingOptions } from './sealing/sealing.ts';
import type { Letter } from './tables/outbox.ts';
import { tenantRow } from './tenant-row.ts';
import { Queries, Transaction } from './transaction.ts';
import { UNAWAITED, unawaited } from './unawaited.ts';

interface Write {
  work: (tx: Transaction) => unknown;
  /** The async context that asked for it, which holds its trace. */
  asker: AsyncResource;
  resolve: (value: unknown) => void;
  reject: (error: unknown) => void;
}

interface Committed {
  events: Event[];
  letters: Letter[];
  answers: (() => void)[];
}

/** What can be added to a transaction without a query. */
export type Log = Pick<Transaction, 'emit' | 'record'>;

const GROUP_SIZE = 128;
const SAVEPOINT = CompiledQuery.raw(`SAVEPOINT one_write ${UNAWAITED}`);
const RELEASE = CompiledQuery.raw(`RELEASE SAVEPOINT one_write ${UNAWAITED}`);
const UNDO = CompiledQuery.raw('ROLLBACK TO SAVEPOINT one_write');

/** One tenant's store. Writes that arrive together commit as a group: one lock, one signature, one flush to disk. */
export class Store {
  readonly read: Queries;
  readonly feed = new EventFeed();
  /** Given each commit's outbox letters, to deliver them at once. */
  onLetters: (letters: Letter[]) => void = () => undefined;
  /** Each is given each write's transaction after its work, in order, to add what follows from its events. */
  followers: ((tx: Transaction) => Promise<void>)[] = [];
  /** Each is told of each write that this process has committed. None may throw. */
  witnesses: ((tx: Transaction) => void)[] = [];
  /** A group belongs to none of its askers. */
  readonly #nobody = new AsyncResource('commit');
  #queue: Write[] = [];
  #draining = false;
  #notes?: { entries: ((log: Log) => void)[]; written: Promise<void> };

  private constructor(
    readonly backend: Backend,
    readonly tenant_id: string,
    readonly tenant_name: string,
    readonly signer: Signer,
    /** Absent if rows are plaintext. */
    readonly sealing?: Sealing,
  ) {
    this.read = new Queries(this.#sealed(backend.db), tenant_id, sealing?.search);
    backend.onAnnouncement((announced) => {
      if (announced === tenant_id) this.feed.invalidate();
    });
  }

  /** Refuses a sealed store without its key. */
  static async open(backend: Backend, name: TenantName, signer: Signer, keys?: SealingOptions): Promise<Store> {
    const { db } = backend;
    const fresh = { id: newId('ten', Date.now()), ...name, event_seq: 0, receipt_seq: 0, receipt_head: null };
    await db
      .insertInto('tenants')
      .values(fresh)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    const { id } = await db
      .selectFrom('tenants')
      .select('id')
      .where((eb) => eb.and(name))
      .executeTakeFirstOrThrow();
    const sealing = keys && new Sealing(backend, id, keys);
    await sealing?.start();
    const store = new Store(backend, id, fullName(name), signer, sealing);
    await store.write((tx) => tx.signingKeys.add(signer));
    return store;
  }

  counters(): Promise<Counters> {
    return tenantRow(this.backend.db, this.tenant_id);
  }

  /** Resolves once the work is on disk. It must use only `tx`, and do no outside I/O: the whole group waits for it. */
  write<T>(work: (tx: Transaction) => T | Promise<T>): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      this.#queue.push({ work, asker: new AsyncResource('write'), resolve: resolve as Write['resolve'], reject });
      if (this.#draining) return;
      this.#draining = true;
      setImmediate(() => void this.#nobody.runInAsyncScope(() => this.#drain()));
    });
  }

  /** A write of only events and receipts. Those that wait together share one savepoint, which is most of their cost. */
  note(entry: (log: Log) => void): Promise<void> {
    if (!this.#notes) {
      const entries: (typeof entry)[] = [];
      const seal = (): void => {
        if (this.#notes?.entries === entries) this.#notes = undefined;
      };
      const written = this.write((tx) => {
        seal();
        for (const add of entries) add(tx);
      });
      this.#notes = { entries, written: written.finally(seal) };
    }
    this.#notes.entries.push(entry);
    return this.#notes.written;
  }

  async #drain(): Promise<void> {
    while (this.#queue.length > 0) {
      const group = this.#queue.splice(0, GROUP_SIZE);
      try {
        const { events, letters, answers } = await this.#commit(group);
        if (letters.length > 0) this.onLetters(letters);
        if (events.length > 0) this.feed.publish(events);
        for (const answer of answers) answer();
      } catch (error) {
        for (const { reject } of group) reject(error);
      }
    }
    this.#draining = false;
  }

  #sealed(db: Db): Db {
    return this.sealing ? db.withPlugin(this.sealing.plugin) : db;
  }

  async #commit(group: Write[]): Promise<Committed> {
    const attempt = () => this.backend.transact((db) => this.#run(this.#sealed(db), group));
    try {
      return await attempt();
    } catch (error) {
      // A process that was cut off from the database may have missed a rotation. No work has run yet.
      if (!(error instanceof KeyNotHeld && this.sealing)) throw error;
      await this.sealing.refresh().catch((cause: unknown) => {
        throw new Unavailable(messageOf(cause));
      });
      return attempt();
    }
  }

  async #run(db: Db, group: Write[]): Promise<Committed> {
    const { sealing } = this;
    const { data_key, ...counters } = await tenantRow(db, this.tenant_id);
    if (sealing ? !sealing.ring.use(data_key) : data_key !== null) throw new KeyNotHeld(data_key, Boolean(sealing));
    const committed: Committed = { events: [], letters: [], answers: [] };
    const receipts: Receipt[] = [];
    for (const { work, asker, resolve, reject } of group) {
      const tx = new Transaction(db, this.tenant_id, counters.event_seq, sealing?.search);
      await db.executeQuery(SAVEPOINT);
      try {
        const value = await asker.runInAsyncScope(async () => {
          const given = await work(tx);
          for (const follow of this.followers) await follow(tx);
          return given;
        });
        committed.answers.push(() => {
          resolve(value);
          for (const witness of this.witnesses) asker.runInAsyncScope(witness, null, tx);
        });
      } catch (error) {
        // Even a refusal waits for the commit: it may rest on an earlier write of this group.
        committed.answers.push(reject.bind(null, error));
        await db.executeQuery(UNDO);
        continue;
      } finally {
        await db.executeQuery(RELEASE);
      }
      counters.event_seq += tx.emitted.length;
      for (const event of tx.emitted) committed.events.push(event);
      for (const message of tx.sent) committed.letters.push({ id: newId('msg', tx.now), message });
      for (const facts of tx.recorded) {
        const place = {
          seq: ++counters.receipt_seq,
          at: tx.at,
          tenant: this.tenant_name,
          previous: counters.receipt_head,
        };
        const receipt = withHash({ ...facts, ...place });
        counters.receipt_head = receipt.hash;
        receipts.push(receipt);
      }
    }
    await this.#append(db.withPlugin(unawaited), counters, committed, receipts);
    return committed;
  }

  async #append(db: Db, counters: Counters, { events, letters }: Committed, receipts: Receipt[]): Promise<void> {
    const head = receipts.at(-1);
    if (head) head.signature = this.signer.sign(head.hash);
    const tables = new Queries(db, this.tenant_id);
    await tables.receipts.add(receipts);
    await tables.events.add(events);
    await tables.outbox.add(letters, Date.now());
    if (events.length + receipts.length === 0) return;
    await db.updateTable('tenants').set(counters).where('id', '=', this.tenant_id).execute();
    await this.backend.announce(db, this.tenant_id);
  }
}
