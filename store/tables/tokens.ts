import type { Token } from '../../core/members/roles.ts';
import type { Page, PageQuery } from '../../core/pages.ts';
import { pageBy } from './pages.ts';
import { Table } from './table.ts';

const SHOWN = [
  'id',
  'member',
  'created_by',
  'created_with',
  'created_in_session',
  'created_at',
  'revoked_at',
  'suspended_at',
] as const;

export class Tokens extends Table<'tokens'> {
  protected readonly name = 'tokens';

  add(token: Token, hash: string, position: number): Promise<void> {
    return this.insert([{ ...token, hash, position }]);
  }

  find(by: 'id' | 'hash', value: string): Promise<Token | undefined> {
    return this.select().select(SHOWN).where(by, '=', value).executeTakeFirst();
  }

  async change(id: string, changes: Partial<Pick<Token, 'revoked_at' | 'suspended_at'>>): Promise<void> {
    await this.update().set(changes).where('id', '=', id).execute();
  }

  listAll(): Promise<Token[]> {
    return this.select().select(SHOWN).orderBy('position').execute();
  }

  list(page: PageQuery): Promise<Page<Token>> {
    const query = this.select().select([...SHOWN, 'position']);
    return pageBy(query, ['position', 'asc'], page, ({ position, ...token }) => token);
  }
}
