import type { Page } from '../core/pages.ts';
import { everyItem } from '../sdk/typescript/client.ts';
import { print, table } from './output.ts';
import type { GlobalOptions } from './output.ts';

/** Every page of a list, as one. */
export async function wholeList<Item>(pageAt: (cursor?: string) => Promise<Page<Item>>): Promise<Page<Item>> {
  const items: Item[] = [];
  for await (const item of everyItem(pageAt)) items.push(item);
  return { items, next_cursor: null };
}

export const moreLines = ({ next_cursor }: { next_cursor: string | null }): string[] =>
  next_cursor ? ['There are more. Raise --limit.'] : [];

/** Prints a page as a table, given each heading with its cell. Without `none`, an empty page is its headings. */
export function printList<Item>(
  options: GlobalOptions,
  page: Page<Item>,
  columns: Record<string, (item: Item) => string | number | null | undefined>,
  none?: string,
): void {
  print(options, page, () => {
    if (none !== undefined && page.items.length === 0) return [none];
    const rows = page.items.map((item) => Object.values(columns).map((cell) => String(cell(item) ?? '')));
    return [...table(Object.keys(columns), rows), ...moreLines(page)];
  });
}
