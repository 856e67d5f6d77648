import { sql } from 'kysely';
import type { Destination, Placement, Post, PostContent } from '../../core/chat/posts.ts';
import { parseJson } from '../../core/json.ts';
import { fromJson, Table, toJson } from './table.ts';
import type { Row } from './table.ts';

const COLUMNS = ['id', 'destination', 'thread', 'approval_id', 'revision', 'content', 'placement'] as const;

const toPost = (row: Pick<Row<'posts'>, (typeof COLUMNS)[number]>): Post => ({
  ...row,
  content: parseJson(row.content) as PostContent,
  placement: (fromJson(row.placement) ?? null) as Placement | null,
});

/** A `key` names a post's subject, such as an approval's card. A subject has one post in each destination. */
export class Posts extends Table<'posts'> {
  protected readonly name = 'posts';

  add(key: string, position: number, posts: Omit<Post, 'revision' | 'placement'>[]): Promise<void> {
    const fresh = { key, position, stale: 1, revision: 0, placement: null };
    return this.insert(posts.map((post) => ({ ...post, ...fresh, content: JSON.stringify(post.content) })));
  }

  async find(id: string): Promise<Post | undefined> {
    const row = await this.select().select(COLUMNS).where('id', '=', id).executeTakeFirst();
    return row && toPost(row);
  }

  async destinations(of: { key: string } | { thread: string } | { stale: 1 }): Promise<Destination[]> {
    const query = this.select().select('destination').distinct();
    const rows = await (
      'stale' in of ? query.where('stale', '=', sql.lit(1)) : query.where((eb) => eb.and(of))
    ).execute();
    return rows.map(({ destination }) => destination);
  }

  async markStale(key: string): Promise<void> {
    await this.update()
      .set((eb) => ({ stale: 1, revision: eb('revision', '+', 1) }))
      .where('key', '=', key)
      .execute();
  }

  async nextStale(destination: Destination): Promise<Post | undefined> {
    const row = await this.select()
      .select(COLUMNS)
      .where('destination', '=', destination)
      .where('stale', '=', sql.lit(1))
      .orderBy('position')
      .limit(1)
      .executeTakeFirst();
    return row && toPost(row);
  }

  /** It stays stale if its subject changed while it was being sent. */
  async markSent({ id, revision, placement }: Post): Promise<void> {
    const stale = sql<number>`CASE WHEN revision = ${revision} THEN 0 ELSE 1 END`;
    await this.update()
      .set({ stale, placement: toJson(placement ?? undefined) })
      .where('id', '=', id)
      .execute();
  }

  /** The message that a thread hangs from in a destination. */
  async threadRoot(thread: string, destination: Destination): Promise<Placement | undefined> {
    const row = await this.select()
      .select('placement')
      .where((eb) => eb.and({ thread, destination }))
      .where('placement', 'is not', null)
      .orderBy('position')
      .limit(1)
      .executeTakeFirst();
    return fromJson(row?.placement ?? null) as Placement | undefined;
  }
}

/** Questions that a platform without dialogs asks in a message, to be answered by a reply. */
export class Prompts extends Table<'prompts'> {
  protected readonly name = 'prompts';

  add(key: string, action: string): Promise<void> {
    return this.insert([{ key, action }], { key: ['key'], columns: ['action'] });
  }

  async actionOf(key: string): Promise<string | undefined> {
    return (await this.select().select('action').where('key', '=', key).executeTakeFirst())?.action;
  }
}
