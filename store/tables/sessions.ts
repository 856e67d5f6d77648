import type { Page, PageQuery } from '../../core/pages.ts';
import type { Session } from '../../core/sessions/schema.ts';
import { pageBy } from './pages.ts';
import { Table } from './table.ts';

export interface SessionRows {
  /** `hash` is that of the link's secret, and then that of the session's. */
  sessions: Session & { position: number; hash: string };
}

const SHOWN = [
  'id',
  'member',
  'created_by',
  'created_with',
  'created_in_session',
  'created_at',
  'started_at',
  'expires_at',
  'ended_at',
  'suspended_at',
] as const;

export class Sessions extends Table<'sessions'> {
  protected readonly name = 'sessions';

  add(session: Session, hash: string, position: number): Promise<void> {
    return this.insert([{ ...session, hash, position }]);
  }

  find(by: 'id' | 'hash', value: string): Promise<Session | undefined> {
    return this.select().select(SHOWN).where(by, '=', value).executeTakeFirst();
  }

  async change(id: string, changes: Partial<SessionRows['sessions']>): Promise<void> {
    await this.update().set(changes).where('id', '=', id).execute();
  }

  async dropExpired(at: string): Promise<void> {
    await this.delete().where('expires_at', '<=', at).execute();
  }

  listAll(): Promise<Session[]> {
    return this.select().select(SHOWN).orderBy('position').execute();
  }

  listOpen(page: PageQuery, at: string, member?: string): Promise<Page<Session>> {
    const query = this.select()
      .select([...SHOWN, 'position'])
      .where('ended_at', 'is', null)
      .where('expires_at', '>', at)
      .where((eb) => eb.and({ member }));
    return pageBy(query, ['position', 'asc'], page, ({ position, ...session }) => session);
  }
}
