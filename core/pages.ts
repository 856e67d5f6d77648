import { z } from 'zod';
import { LIMITS } from './limits.ts';

export const Cursor = z.string().regex(/^\d{1,15}$/, { error: 'Use a cursor from an earlier answer.' });

export const PageQuery = z.strictObject({
  limit: z.coerce.number<number>().int().min(1).max(LIMITS.page_items).default(100),
  cursor: Cursor.optional().describe('The `next_cursor` of the page before'),
});
export type PageQuery = z.infer<typeof PageQuery>;

export interface Page<T> {
  items: T[];
  next_cursor: string | null;
}

export const pageOf = <T>(item: z.ZodType<T>): z.ZodType<Page<T>> =>
  z.object({ items: z.array(item), next_cursor: z.string().nullable() });

/** Makes a page from rows fetched one past the limit, so that the last page says it is the last. */
export function toPage<T>(rows: T[], limit: number, cursorOf: (row: T) => number | string): Page<T> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, next_cursor: rows.length > limit && last ? String(cursorOf(last)) : null };
}
