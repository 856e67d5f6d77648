import { setImmediate as nextTurn } from 'node:timers/promises';
import { Refusal } from '../../core/errors.ts';
import { hashOf, parseJson } from '../../core/json.ts';
import { cosine, rankTexts } from '../../core/memory/ranking.ts';
import type { Note } from '../../core/memory/schema.ts';
import { termsOfNote } from '../../core/memory/terms.ts';
import type { Db } from '../schema.ts';
import type { SealedSearch } from '../sealing/search.ts';
import { packNumbers, unpackNumbers } from '../vector-bytes.ts';
import { Table } from './table.ts';
import type { VectorIndex } from './vectors.ts';

/** A search opens every chunk in its scopes, so they may hold no more. */
export const MOST_SEALED_CHUNKS = 20_000;
const BATCH = 500;

interface Opened<Value> {
  get(position: number): Value | undefined;
  set(position: number, value: Value): unknown;
}

/** Search with no index in the store. SQL picks the chunks in scope, and this process opens and ranks them. */
export class SealedChunks extends Table<'chunks'> {
  protected readonly name = 'chunks';

  constructor(
    db: Db,
    tenant_id: string,
    private readonly search: SealedSearch,
  ) {
    super(db, tenant_id);
  }

  /** Positions, best first. */
  async rank(scopes: string[], terms: string[]): Promise<number[]> {
    if (terms.length === 0) return [];
    const spaced = (body: string): string => ` ${termsOfNote(parseJson(body) as Note).join(' ')} `;
    return rankTexts(await this.#open<string>({ scopes }, 'body', spaced, this.search.terms), terms);
  }

  vectors(model: string, dimensions: number): VectorIndex {
    const space = hashOf([model, dimensions]).slice(-12);
    const { vectors } = this.search;
    const opened: Opened<Float32Array> = {
      get: (position) => vectors.get(`${space} ${position}`),
      set: (position, vector) => vectors.set(`${space} ${position}`, vector),
    };
    return {
      prepare: () => Promise.resolve(),
      lacking: async (after, limit) => {
        const query = this.select().select(['position', 'body']).where('position', '>', after);
        const rows = await query.where('space', 'is distinct from', space).orderBy('position').limit(limit).execute();
        return rows.map(({ position, body }) => ({ position, note: parseJson(body) as Note }));
      },
      save: async (embedded) => {
        for (const { position, vector } of embedded) {
          const row = await this.select().select(['id', 'scope']).where('position', '=', position).executeTakeFirst();
          if (!row) continue;
          await this.update()
            .set({ space, vector: packNumbers(vector).toString('base64') })
            .where((eb) => eb.and(row))
            .execute();
        }
      },
      nearest: async (scopes, query) => {
        const numbers = (text: string) => unpackNumbers(Buffer.from(text, 'base64'));
        const wanted = Float32Array.from(query);
        return [...(await this.#open({ scopes, space }, 'vector', numbers, opened))]
          .map(([position, vector]) => ({ position, similarity: cosine(vector, wanted) }))
          .sort((a, b) => b.similarity - a.similarity);
      },
    };
  }

  /** By position. The store is asked which chunks there are each time, so a deleted one is never found. */
  async #open<Value>(
    { scopes, space }: { scopes: string[]; space?: string },
    column: 'body' | 'vector',
    read: (text: string) => Value,
    opened: Opened<Value>,
  ): Promise<Map<number, Value>> {
    const inScope = this.select()
      .select('position')
      .where('scope', 'in', scopes)
      .where((eb) => eb.and({ space }));
    const rows = await inScope.limit(MOST_SEALED_CHUNKS + 1).execute();
    if (rows.length > MOST_SEALED_CHUNKS) {
      const limit = `A sealed search covers up to ${MOST_SEALED_CHUNKS} notes or passages, and these scopes hold more.`;
      throw new Refusal('too_large', `${limit} Search fewer, or set sealing.search to plaintext_pgvector.`);
    }
    const found = new Map<number, Value>();
    const closed: number[] = [];
    for (const { position } of rows) {
      const value = opened.get(position);
      if (value === undefined) closed.push(position);
      else found.set(position, value);
    }
    for (let from = 0; from < closed.length; from += BATCH) {
      const batch = inScope.select(column).where('position', 'in', closed.slice(from, from + BATCH));
      for (const row of await batch.execute()) {
        const value = read(row[column] ?? '');
        found.set(row.position, value);
        opened.set(row.position, value);
      }
      // SQLite answers without leaving the event loop, which other requests need.
      await nextTurn();
    }
    return found;
  }
}
