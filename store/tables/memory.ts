import { sql } from 'kysely';
import type { Generated } from 'kysely';
import { parseJson } from '../../core/json.ts';
import type { Note, NoteQuery } from '../../core/memory/schema.ts';
import { termsOfNote } from '../../core/memory/terms.ts';
import { toPage } from '../../core/pages.ts';
import type { Page } from '../../core/pages.ts';
import type { Db } from '../schema.ts';
import type { SealedSearch } from '../sealing/search.ts';
import { Keywords, wordsOf } from './keywords.ts';
import { isPostgres, lotOf } from './reach.ts';
import { SealedChunks } from './sealed-chunks.ts';
import { ERASES, Table } from './table.ts';
import type { Row } from './table.ts';
import { Vectors } from './vectors.ts';
import type { VectorIndex } from './vectors.ts';

export interface MemoryRows {
  chunks: {
    position: Generated<number>;
    id: string;
    scope: string;
    origin: string | null;
    lot: number;
    words: string;
    body: string;
    /** A sealed vector, and the model that made it. Readable ones have a table of their own. */
    vector: string | null;
    space: string | null;
  };
}

const noteOf = ({ body }: { body: string }): Note => parseJson(body) as Note;

/** Notes, and passages of documents, whose scope is their collection. Every read names the scopes that it may reach. */
export class Memory extends Table<'chunks'> {
  protected readonly name = 'chunks';
  /** Set if the store may hold no readable index. */
  readonly #unindexed?: SealedChunks;

  constructor(
    private readonly db: Db,
    private readonly tenant_id: string,
    search?: SealedSearch,
  ) {
    super(db, tenant_id);
    if (search && !search.hasIndex) this.#unindexed = new SealedChunks(db, tenant_id, search);
  }

  /** The vectors that one model made. */
  vectors(model: string, dimensions: number): VectorIndex {
    return this.#unindexed?.vectors(model, dimensions) ?? new Vectors(this.db, this.tenant_id, model, dimensions);
  }

  /** Positions rise in the order of a tenant's commits. */
  async lastPosition(): Promise<number> {
    const query = this.select().select('position').orderBy('position', 'desc').limit(1);
    return (await query.executeTakeFirst())?.position ?? 0;
  }

  add(notes: Note[]): Promise<void> {
    const rows = notes.map((note) => {
      const { id, scope, origin } = note;
      const words = this.#unindexed ? '' : wordsOf(this.tenant_id, scope, termsOfNote(note));
      return { id, scope, origin, lot: lotOf(id), words, body: JSON.stringify(note) };
    });
    return this.insert(rows as Row<'chunks'>[]);
  }

  async find(scopes: string[], ids: string[]): Promise<Note[]> {
    if (scopes.length === 0) return [];
    const rows = await this.select().select('body').where('scope', 'in', scopes).where('id', 'in', ids).execute();
    return rows.map(noteOf);
  }

  /** In the order given. */
  async at(scopes: string[], positions: number[]): Promise<Note[]> {
    if (positions.length === 0) return [];
    const query = this.select().select(['position', 'body']).where('scope', 'in', scopes);
    const rows = await query.where('position', 'in', positions).execute();
    return positions.flatMap((position) => rows.filter((row) => row.position === position).map(noteOf));
  }

  /** Newest first. */
  async list(scopes: string[], { limit, cursor, origin }: NoteQuery): Promise<Page<Note>> {
    let query = this.select().select('body').orderBy('id', 'desc');
    if (origin !== undefined) query = query.where('origin', '=', origin);
    if (cursor !== undefined) query = query.where('id', '<', cursor);
    // One scope at a time, as an index holds only each scope's notes in order.
    const pages = [...new Set(scopes)].map((scope) =>
      query
        .where('scope', '=', scope)
        .limit(limit + 1)
        .execute(),
    );
    const notes = (await Promise.all(pages)).flat().map(noteOf);
    return toPage(
      notes.sort((a, b) => (a.id < b.id ? 1 : -1)),
      limit,
      ({ id }) => id,
    );
  }

  async countNotesOutside(scopes: string[]): Promise<number> {
    let query = this.select().where('scope', 'not like', 'kb:%');
    if (scopes.length > 0) query = query.where('scope', 'not in', scopes);
    const { count } = await query.select((eb) => eb.fn.countAll().as('count')).executeTakeFirstOrThrow();
    return Number(count);
  }

  rankByKeywords(scopes: string[], terms: string[]): Promise<number[]> {
    return this.#unindexed?.rank(scopes, terms) ?? new Keywords(this.db, this.tenant_id, scopes).rank(terms);
  }

  /** On SQLite this also wipes their words from the text index, which would take seconds for a long document. */
  async remove(ids: string[]): Promise<void> {
    const wipes = async (flag: 0 | 1): Promise<void> => {
      if (isPostgres(this.db)) return;
      await sql`INSERT INTO chunk_words (chunk_words, rank) VALUES ('secure-delete', ${sql.lit(flag)})`.execute(
        this.db,
      );
    };
    await wipes(1);
    await this.delete().where('id', 'in', ids).modifyEnd(sql.raw(ERASES)).execute();
    await wipes(0);
  }

  async removeFrom(scope: string, origin?: string): Promise<void> {
    const query = this.delete().where('scope', '=', scope).modifyEnd(sql.raw(ERASES));
    await (origin === undefined ? query : query.where('origin', '=', origin)).execute();
  }
}
