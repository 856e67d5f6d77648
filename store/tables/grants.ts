import { sql } from 'kysely';
import type { GrantQuery, GrantState } from '../../core/grants/schema.ts';
import { parseJson } from '../../core/json.ts';
import { toPage } from '../../core/pages.ts';
import type { Page } from '../../core/pages.ts';
import { Table } from './table.ts';

export interface GrantRows {
  /** A revoked grant has no uses left. */
  grants: { id: string; position: number; tool: string; expires_at: string; uses_left: number; state: string };
}

const stateOf = ({ state }: { state: string }): GrantState => parseJson(state) as GrantState;

const changing = (grant: GrantState): { uses_left: number; state: string } => ({
  uses_left: grant.revoked_at === null ? grant.max_uses - grant.uses : 0,
  state: JSON.stringify(grant),
});

export class Grants extends Table<'grants'> {
  protected readonly name = 'grants';

  add(grant: GrantState, position: number): Promise<void> {
    const { id, tool, expires_at } = grant;
    return this.insert([{ id, position, tool, expires_at, ...changing(grant) }]);
  }

  async save(grant: GrantState): Promise<void> {
    await this.update().set(changing(grant)).where('id', '=', grant.id).execute();
  }

  async find(id: string): Promise<GrantState | undefined> {
    const row = await this.select().select('state').where('id', '=', id).executeTakeFirst();
    return row && stateOf(row);
  }

  /** The first to expire comes first. */
  async active(tool: string, at: string): Promise<GrantState[]> {
    const query = this.#active(at).select('state').where('tool', '=', tool);
    return (await query.orderBy('expires_at').orderBy('position').execute()).map(stateOf);
  }

  /** Newest first. */
  async list({ all, limit, cursor }: GrantQuery, at: string): Promise<Page<GrantState>> {
    // `+ 0` makes the planner sort the few that are active, and not look for them among all that ever were.
    const position = all ? sql`position` : sql`position + 0`;
    let query = (all ? this.select() : this.#active(at)).select(['state', 'position']).orderBy(position, 'desc');
    if (cursor !== undefined) query = query.where(position, '<', Number(cursor));
    const page = toPage(await query.limit(limit + 1).execute(), limit, (row) => row.position);
    return { ...page, items: page.items.map(stateOf) };
  }

  #active(at: string) {
    return this.select().where('uses_left', '>', sql.lit(0)).where('expires_at', '>', at);
  }
}
