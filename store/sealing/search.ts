import { sql } from 'kysely';
import { LRUCache } from 'lru-cache';
import { parseJson } from '../../core/json.ts';
import type { Note } from '../../core/memory/schema.ts';
import { termsOfNote } from '../../core/memory/terms.ts';
import type { SealedSearchMode } from '../../core/sealing/settings.ts';
import type { Db } from '../schema.ts';
import { wordsOf } from '../tables/keywords.ts';
import { isPostgres } from '../tables/reach.ts';

const OPENED_BYTES = 64 * 1024 * 1024;
const BATCH = 500;

/** How a sealed tenant's chunks are searched, and what this process has opened of them. */
export class SealedSearch {
  /** By position, which is never used twice. A chunk's text never changes, so an entry is never stale. */
  readonly terms = new LRUCache<number, string>({
    maxSize: OPENED_BYTES,
    sizeCalculation: ({ length }) => length + 100,
  });
  /** By space and position. */
  readonly vectors = new LRUCache<string, Float32Array>({
    maxSize: OPENED_BYTES,
    sizeCalculation: ({ byteLength }) => byteLength + 300,
  });

  constructor(readonly mode: SealedSearchMode) {}

  get hasIndex(): boolean {
    return this.mode === 'plaintext_pgvector';
  }
}

/** Makes the search index what the mode says, whatever it was before. True if it removed readable words or vectors. */
export async function settleIndex(db: Db, tenant_id: string, mode: SealedSearchMode): Promise<boolean> {
  const chunks = db.updateTable('chunks').where('tenant_id', '=', tenant_id);
  if (mode !== 'encrypted_rerank')
    await chunks.set({ space: null, vector: null }).where('space', 'is not', null).execute();
  if (mode === 'plaintext_pgvector') {
    if (await fillWords(db, tenant_id)) await reindex(db);
    return false;
  }
  const { numUpdatedRows } = await chunks.set({ words: '' }).where('words', '!=', '').executeTakeFirstOrThrow();
  const { numAffectedRows } = await sql`DELETE FROM vectors WHERE tenant_id = ${tenant_id}`.execute(db);
  if (numUpdatedRows > 0) await reindex(db);
  return numUpdatedRows > 0 || Boolean(numAffectedRows);
}

async function fillWords(db: Db, tenant_id: string): Promise<boolean> {
  const bare = db.selectFrom('chunks').where('tenant_id', '=', tenant_id).where('words', '=', '').orderBy('position');
  for (let after = 0, isFilled = false; ;) {
    const rows = await bare.select(['position', 'body']).where('position', '>', after).limit(BATCH).execute();
    if (rows.length === 0) return isFilled;
    for (const { position, body } of rows) {
      const note = parseJson(body) as Note;
      const words = wordsOf(tenant_id, note.scope, termsOfNote(note));
      if (words) await db.updateTable('chunks').set({ words }).where('position', '=', position).execute();
      isFilled ||= words !== '';
      after = position;
    }
  }
}

export async function reindex(db: Db): Promise<void> {
  if (!isPostgres(db)) await sql`INSERT INTO chunk_words (chunk_words) VALUES ('rebuild')`.execute(db);
}
