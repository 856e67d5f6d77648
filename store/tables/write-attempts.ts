import { deriveId } from '../../core/calls/attempts.ts';
import type { CallIdentity, LedgerEntry } from '../../core/calls/attempts.ts';
import type { AttemptEffect } from '../../core/calls/schema.ts';
import { parseJson } from '../../core/json.ts';
import type { Json } from '../../core/json.ts';
import { fromJson, Table, toJson } from './table.ts';

export interface WriteAttemptRows {
  write_attempts: {
    id: string;
    write_id: string;
    number: number;
    owner_id: string;
    /** Equal for attempts of one owner with the same tool and arguments. */
    call_hash: string;
    effect: AttemptEffect;
    ended_at: string | null;
    /** The fields that are fixed when the attempt is claimed. */
    claim: string;
    error: string | null;
    result: string | null;
  };
}

export interface AttemptCompletion {
  effect: AttemptEffect;
  ended_at: string;
  error?: string;
  result?: Json;
}

const hashCall = (owner_id: string, { tool, args_hash }: CallIdentity): string =>
  deriveId('call', owner_id, tool, args_hash);

export class WriteAttempts extends Table<'write_attempts'> {
  protected readonly name = 'write_attempts';

  /** Fails if the logical write already has an attempt with this number. */
  add({ effect, ended_at, error, ...claim }: LedgerEntry): Promise<void> {
    const { id, write_id, number, owner_id } = claim;
    const keys = { id, write_id, number, owner_id, call_hash: hashCall(owner_id, claim) };
    return this.insert([
      { ...keys, effect, ended_at, claim: JSON.stringify(claim), error: toJson(error), result: null },
    ]);
  }

  /** A late outcome may replace `unknown`. A proven effect never changes. */
  async complete(id: string, { effect, ended_at, error, result }: AttemptCompletion): Promise<void> {
    await this.update()
      .set({ effect, ended_at, error: toJson(error), result: toJson(result) })
      .where('id', '=', id)
      .where('effect', 'in', ['unknown', effect])
      .execute();
  }

  async find(id: string): Promise<LedgerEntry | undefined> {
    return (await this.#list({ id }))[0];
  }

  async getResult(id: string): Promise<Json | undefined> {
    const row = await this.select().select('result').where('id', '=', id).executeTakeFirst();
    return fromJson(row?.result ?? null) as Json | undefined;
  }

  listByWrite(write_ids: string[]): Promise<LedgerEntry[]> {
    return write_ids.length === 0 ? Promise.resolve([]) : this.#list({}, write_ids);
  }

  listByOwner(owner_id: string, call?: CallIdentity): Promise<LedgerEntry[]> {
    return this.#list({ owner_id, ...(call && { call_hash: hashCall(owner_id, call) }) });
  }

  async #list(filter: { id?: string; owner_id?: string; call_hash?: string }, write_ids?: string[]) {
    let query = this.select().select(['claim', 'effect', 'ended_at', 'error']);
    for (const [column, value] of Object.entries(filter)) query = query.where(column as 'id', '=', value);
    const rows = await (write_ids ? query.where('write_id', 'in', write_ids) : query).execute();
    const entries = rows.map(({ claim, error, ...completion }): LedgerEntry => {
      const claimed = parseJson(claim) as LedgerEntry;
      return { ...claimed, ...completion, error: fromJson(error) as string | undefined };
    });
    return entries.sort((left, right) => left.number - right.number);
  }
}
