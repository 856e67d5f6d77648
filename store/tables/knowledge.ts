import { sql } from 'kysely';
import { parseJson } from '../../core/json.ts';
import type { Collection, DocumentQuery, DocumentSummary, KbDocument } from '../../core/knowledge/schema.ts';
import type { Page } from '../../core/pages.ts';
import type { Db } from '../schema.ts';
import { pageBy } from './pages.ts';
import { statesOf } from './states.ts';
import { Table } from './table.ts';

export interface KnowledgeRows {
  collections: { name: string; state: string };
  documents: { collection: string; slug: string; summary: string; text: string };
}

export type StoredCollection = Omit<Collection, 'documents'>;

class Collections extends Table<'collections'> {
  protected readonly name = 'collections';

  save(collection: StoredCollection): Promise<void> {
    const row = { name: collection.name, state: JSON.stringify(collection) };
    return this.insert([row], { key: ['name'], columns: ['state'] });
  }

  all(): Promise<StoredCollection[]> {
    return statesOf(this.select().orderBy('name'));
  }

  /** Its documents go with it. */
  async remove(name: string): Promise<void> {
    await this.delete().where('name', '=', name).execute();
  }
}

class Documents extends Table<'documents'> {
  protected readonly name = 'documents';

  save({ text, ...summary }: KbDocument): Promise<void> {
    const row = { collection: summary.collection, slug: summary.slug, summary: JSON.stringify(summary), text };
    return this.insert([row], { key: ['collection', 'slug'], columns: ['summary', 'text'] });
  }

  async find(collection: string, slug: string): Promise<KbDocument | undefined> {
    const query = this.select().select(['summary', 'text']);
    const row = await query.where((eb) => eb.and({ collection, slug })).executeTakeFirst();
    return row && { ...(parseJson(row.summary) as DocumentSummary), text: row.text };
  }

  list(collection: string, { folder, ...page }: DocumentQuery): Promise<Page<DocumentSummary>> {
    let query = this.select().select(['slug', 'summary']).where('collection', '=', collection);
    if (folder) query = query.where(sql`substr(slug, 1, ${sql.lit(Array.from(folder).length + 1)})`, '=', `${folder}/`);
    return pageBy(query, ['slug', 'asc'], page, ({ summary }) => parseJson(summary) as DocumentSummary);
  }

  /** By collection. */
  async counts(): Promise<Map<string, number>> {
    const query = this.select().select((eb) => ['collection', eb.fn.countAll().as('count')]);
    return new Map((await query.groupBy('collection').execute()).map((row) => [row.collection, Number(row.count)]));
  }

  async remove(collection: string, slug: string): Promise<void> {
    await this.delete()
      .where((eb) => eb.and({ collection, slug }))
      .execute();
  }
}

export class Knowledge {
  readonly collections: Collections;
  readonly documents: Documents;

  constructor(db: Db, tenant_id: string) {
    this.collections = new Collections(db, tenant_id);
    this.documents = new Documents(db, tenant_id);
  }
}
