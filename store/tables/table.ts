import { sql } from 'kysely';
import type { DeleteQueryBuilder, DeleteResult, SelectQueryBuilder, UpdateQueryBuilder, UpdateResult } from 'kysely';
import { parseJson } from '../../core/json.ts';
import type { Db, Tables } from '../schema.ts';

type OwnedTable = Exclude<keyof Tables, 'tenants' | 'migrations'>;
export type Row<Name extends OwnedTable> = Omit<Tables[Name], 'tenant_id'>;

/** Ends each statement that erases, which is how a backend knows. */
export const ERASES = '/* erases */';

// Keeps an insert far below each database's limit on parameters.
const ROWS_PER_INSERT = 200;

/**
 * One tenant's view of one table. A subclass has no other way to the database,
 * so the tenant is in the SQL of every query that it can write.
 */
export abstract class Table<Name extends OwnedTable> {
  protected abstract readonly name: Name;
  readonly #db: Db;
  readonly #tenant_id: string;

  constructor(db: Db, tenant_id: string) {
    this.#db = db;
    this.#tenant_id = tenant_id;
  }

  // Kysely cannot follow a table's name through a type parameter, hence the casts here and nowhere else.
  protected select(): SelectQueryBuilder<Tables, Name, object> {
    return this.#db.selectFrom(this.name as 'runs').where('tenant_id', '=', this.#tenant_id) as never;
  }

  protected update(): UpdateQueryBuilder<Tables, Name, Name, UpdateResult> {
    return this.#db.updateTable(this.name as 'runs').where('tenant_id', '=', this.#tenant_id) as never;
  }

  /** Empties a column so that its old text leaves the disk too, where the store can do that. */
  protected erase(column: keyof Row<Name> & string): UpdateQueryBuilder<Tables, Name, Name, UpdateResult> {
    return this.update()
      .set({ [column]: null } as never)
      .modifyEnd(sql.raw(ERASES));
  }

  protected delete(): DeleteQueryBuilder<Tables, Name, DeleteResult> {
    return this.#db.deleteFrom(this.name as 'runs').where('tenant_id', '=', this.#tenant_id);
  }

  /** With `upsert`, a row whose `key` exists has its `columns` overwritten. */
  protected async insert(
    rows: Row<Name>[],
    upsert?: { key: (keyof Row<Name>)[]; columns: (keyof Row<Name>)[] },
  ): Promise<void> {
    for (let from = 0; from < rows.length; from += ROWS_PER_INSERT) {
      const values = rows.slice(from, from + ROWS_PER_INSERT).map((row) => ({ tenant_id: this.#tenant_id, ...row }));
      let query = this.#db.insertInto(this.name as 'runs').values(values as never);
      if (upsert) {
        query = query.onConflict((conflict) =>
          conflict
            .columns(['tenant_id', ...(upsert.key as 'id'[])])
            .doUpdateSet((eb) =>
              Object.fromEntries((upsert.columns as 'id'[]).map((column) => [column, eb.ref(`excluded.${column}`)])),
            ),
        );
      }
      await query.execute();
    }
  }
}

export const fromJson = (text: string | null): unknown => (text === null ? undefined : parseJson(text));
export const toJson = (value: unknown): string | null => (value === undefined ? null : JSON.stringify(value));
