import { randomBytes } from 'node:crypto';
import { messageOf, Refusal } from '../../core/errors.ts';
import { DataKey, KEY_BYTES, versionOf } from '../../core/sealing/cipher.ts';
import type { Binding } from '../../core/sealing/cipher.ts';
import type { KeyContext, MasterKey } from '../../core/sealing/schema.ts';
import type { WrappedKey } from '../tables/data-keys.ts';
import type { SealedTable } from './columns.ts';

export type Values = Record<string, unknown>;

/** A stored value is not what this tenant's keys sealed for its place. */
export class BrokenSeal extends Error {}

/** A read may have fetched a value just before it was resealed, so a retired key lasts this much longer. */
const RETIRED_MS = 30_000;

/** One tenant's data keys, unwrapped, in one process. */
export class Keyring {
  readonly #keys = new Map<number, DataKey>();
  #current?: DataKey;

  /** The first master key wraps. Any of them may unwrap. */
  constructor(
    private readonly tenant_id: string,
    readonly masters: [MasterKey, ...MasterKey[]],
  ) {}

  get newest(): number {
    return Math.max(0, ...this.#keys.keys());
  }

  /** Unwraps those that it lacks, and lets go of those that are no longer stored. */
  async hold(stored: WrappedKey[]): Promise<void> {
    const oldest = Math.min(...stored.map(({ version }) => version));
    for (const version of this.#keys.keys())
      if (version < oldest && stored.length > 0) setTimeout(() => this.#keys.delete(version), RETIRED_MS).unref();
    for (const key of stored)
      if (!this.#keys.has(key.version)) this.#keys.set(key.version, new DataKey(key.version, await this.#unwrap(key)));
  }

  /** Seals with this version from now on. False if it is not held. */
  use(version: number | null): boolean {
    this.#current = version === null ? undefined : this.#keys.get(version);
    return this.#current !== undefined;
  }

  async generate(version: number, created_at: string): Promise<WrappedKey> {
    return { version, created_at, ...(await this.#wrap(randomBytes(KEY_BYTES), version)) };
  }

  async rewrap(key: WrappedKey): Promise<WrappedKey> {
    return { ...key, ...(await this.#wrap(await this.#unwrap(key), key.version)) };
  }

  seal(table: SealedTable, column: string, row: Values, text: string): string {
    if (!this.#current) throw new Error(`${table.name}.${column} can be sealed only in a write.`);
    return this.#current.seal(text, this.#binding(table, column, row));
  }

  /** What a lookup column may hold for this text: one form for each key, while a rotation lasts. */
  forms(table: SealedTable, column: string, text: string): string[] {
    return [...this.#keys.values()].map((key) => key.seal(text, this.#binding(table, column, {})));
  }

  open(table: SealedTable, column: string, row: Values, stored: string): string {
    const binding = this.#binding(table, column, row);
    const version = versionOf(stored);
    const key = version === undefined ? undefined : this.#keys.get(version);
    const text = key?.open(stored, binding);
    if (text !== undefined) return text;
    const subject = [binding.kind, binding.id?.join('/')].filter(Boolean).join(' of ');
    if (version === undefined) throw new BrokenSeal(`${subject} is not sealed, so Tollgate did not write it.`);
    if (!key) throw new BrokenSeal(`${subject} is sealed with data key ${version}, which this process does not hold.`);
    throw new BrokenSeal(`${subject} does not open: it was altered, or copied from another row, column or tenant.`);
  }

  #binding({ name, bound, lookup }: SealedTable, column: string, row: Values): Binding {
    const [tenant_id, kind] = [this.tenant_id, `${name}.${column}`];
    if (lookup.includes(column)) return { tenant_id, kind };
    const id = bound.map((part) => {
      const value = row[part];
      if (typeof value === 'string' || typeof value === 'number') return String(value);
      throw new Error(`${kind} is bound to its row's ${part}, which this statement does not give.`);
    });
    return { tenant_id, kind, id };
  }

  #context(version: number): KeyContext {
    return { tollgate_tenant: this.tenant_id, tollgate_key_version: String(version) };
  }

  /** Unwraps it again at once: a role that may only encrypt would otherwise lock the store at the next start. */
  async #wrap(secret: Buffer, version: number): Promise<Pick<WrappedKey, 'master' | 'wrapped'>> {
    const [master] = this.masters;
    try {
      const wrapped = await master.wrap(secret, this.#context(version));
      if (secret.equals(await master.unwrap(wrapped, this.#context(version)))) return { master: master.name, wrapped };
      throw new Error('it gave back another key');
    } catch (error) {
      throw new Refusal('conflict', `sealing: ${master.name} cannot wrap a data key: ${messageOf(error)}.`);
    }
  }

  async #unwrap({ version, master, wrapped }: WrappedKey): Promise<Buffer> {
    const causes: string[] = [];
    // A name only says which to try first: a file may have moved, and a KMS key has several names.
    for (const one of this.masters.toSorted((a, b) => Number(b.name === master) - Number(a.name === master))) {
      try {
        const secret = await one.unwrap(wrapped, this.#context(version));
        if (secret.length === KEY_BYTES) return secret;
        throw new Error('it gave back no key');
      } catch (error) {
        causes.push(`${one.name}: ${messageOf(error)}.`);
      }
    }
    const fault = `The store is sealed, and its data key ${version} cannot be unwrapped. ${causes.join(' ')}`;
    const isNamed = this.masters.some(({ name }) => name === master);
    const hint = isNamed ? '' : ` It was wrapped by ${master}: give that key in sealing or sealing.previous.`;
    throw new Refusal('conflict', fault + hint);
  }
}
