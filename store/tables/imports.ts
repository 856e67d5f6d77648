import type { FoundRecord } from '../../core/imports/records.ts';
import type { Import, ImportedRecord, RecordKind, RecordQuery } from '../../core/imports/schema.ts';
import { parseJson } from '../../core/json.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Page, PageQuery } from '../../core/pages.ts';
import type { Db } from '../schema.ts';
import { pageBy } from './pages.ts';
import { newestFirst, statesOf } from './states.ts';
import { Table } from './table.ts';

export interface ImportRows {
  imports: { digest: string; position: number; state: string };
  imported_records: Record<'id' | 'hash' | 'import_digest' | 'body', string> & {
    kind: RecordKind;
    position: number;
    run_id: string | null;
  };
  storage_marks: { name: string; value: string };
}

const IDS_PER_QUERY = 500;

/** No run, goal or approval reads this table, so nothing in it can release a write or stand for a decision. */
class Records extends Table<'imported_records'> {
  protected readonly name = 'imported_records';

  async add(import_digest: string, records: FoundRecord[]): Promise<void> {
    const last = await this.select().select('position').orderBy('position', 'desc').limit(1).executeTakeFirst();
    await this.insert(
      records.map(({ kind, id, run_id, hash, record }, i) => ({
        kind,
        id,
        run_id,
        hash,
        import_digest,
        position: (last?.position ?? 0) + i + 1,
        body: JSON.stringify(record),
      })),
    );
  }

  /** The hashes of those that are stored, by id. */
  async hashes(kind: RecordKind, ids: string[]): Promise<Map<string, string>> {
    const found = new Map<string, string>();
    for (let from = 0; from < ids.length; from += IDS_PER_QUERY) {
      const query = this.select().select(['id', 'hash']).where('kind', '=', kind);
      for (const { id, hash } of await query.where('id', 'in', ids.slice(from, from + IDS_PER_QUERY)).execute())
        found.set(id, hash);
    }
    return found;
  }

  /** In the order of their files. */
  list({ limit, cursor, ...filter }: RecordQuery): Promise<Page<ImportedRecord>> {
    const query = this.select()
      .select(['position', 'kind', 'id', 'run_id', 'import_digest', 'body'])
      .where((eb) => eb.and(filter));
    return pageBy(query, ['position', 'asc'], { limit, cursor }, ({ position, body, ...row }): ImportedRecord => ({
      ...row,
      imported: true,
      record: parseJson(body) as JsonObject,
    }));
  }
}

/** The files that have been taken, by digest. */
export class Imports extends Table<'imports'> {
  protected readonly name = 'imports';
  readonly records: Records;

  constructor(db: Db, tenant_id: string) {
    super(db, tenant_id);
    this.records = new Records(db, tenant_id);
  }

  add(taken: Import, position: number): Promise<void> {
    return this.insert([{ digest: taken.digest, position, state: JSON.stringify(taken) }]);
  }

  async find(digest: string): Promise<Import | undefined> {
    return (await statesOf<Import>(this.select().where('digest', '=', digest)))[0];
  }

  list(page: PageQuery): Promise<Page<Import>> {
    return newestFirst(this.select(), page);
  }
}
