import { parseJson } from '../../core/json.ts';
import type { Kept } from '../../core/mcp-logins/state.ts';
import { Table } from './table.ts';

export interface McpLoginRows {
  mcp_logins: { server: string; secret: string };
}

export class McpLogins extends Table<'mcp_logins'> {
  protected readonly name = 'mcp_logins';

  async find(server: string): Promise<Kept> {
    const row = await this.select().select(['server', 'secret']).where('server', '=', server).executeTakeFirst();
    return row ? (parseJson(row.secret) as Kept) : {};
  }

  async all(): Promise<Map<string, Kept>> {
    const rows = await this.select().select(['server', 'secret']).execute();
    return new Map(rows.map(({ server, secret }) => [server, parseJson(secret) as Kept]));
  }

  /** A part that is given as undefined is removed. */
  async change(server: string, changes: Kept): Promise<void> {
    const kept = { ...(await this.find(server)), ...changes };
    if (kept.login ?? kept.pending)
      await this.insert([{ server, secret: JSON.stringify(kept) }], { key: ['server'], columns: ['secret'] });
    else await this.delete().where('server', '=', server).execute();
  }
}
