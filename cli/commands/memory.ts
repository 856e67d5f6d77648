import type { Note } from '../../core/memory/schema.ts';
import { plainLines } from '../../core/visible.ts';
import { connect } from '../connection.ts';
import { moreLines } from '../lists.ts';
import { print, table } from '../output.ts';
import type { GlobalOptions } from '../output.ts';

export const excerpt = (text: string): string => text.replace(/\s+/g, ' ').replace(/^(.{99}).{2,}/u, '$1…');

const noteTable = (notes: Note[]): string[] =>
  notes.length === 0
    ? ['No notes.']
    : table(
        ['NOTE', 'SCOPE', 'TEXT'],
        notes.map(({ id, scope, title, text }) => [id, scope, excerpt(title ? `${title}: ${text}` : text)]),
      );

export async function add(options: GlobalOptions & { scope: string; title?: string }, text: string): Promise<void> {
  const note = await (await connect(options)).memory.add({ text, scope: options.scope, title: options.title });
  print(options, note, () => [`${note.id} is kept in ${note.scope}.`]);
}

export async function search(options: GlobalOptions & { scope?: string[]; limit: number }, words: string[]) {
  const { scope: scopes, limit } = options;
  const found = await (await connect(options)).memory.search({ query: words.join(' '), scopes, limit });
  print(options, found, () => noteTable(found.items));
}

export async function list(options: GlobalOptions & { scope?: string; limit: number }): Promise<void> {
  const page = await (await connect(options)).memory.list({ scope: options.scope, limit: options.limit });
  print(options, page, () => [...noteTable(page.items), ...moreLines(page)]);
}

export async function show(options: GlobalOptions, id: string): Promise<void> {
  const note = await (await connect(options)).memory.get(id);
  const { scope, created_by, created_at, title, text, source_ids } = note;
  print(options, note, () => [
    `${id} in ${scope}, by ${created_by} at ${created_at}`,
    ...(source_ids.length > 0 ? [`It replaced ${source_ids.join(', ')}`] : []),
    plainLines(title ? `\n${title}\n${text}` : `\n${text}`),
  ]);
}

export async function forget(options: GlobalOptions, id: string): Promise<void> {
  print(options, await (await connect(options)).memory.forget(id), () => [`${id} is deleted.`]);
}

export async function consolidate(options: GlobalOptions, text: string, source_ids: string[]): Promise<void> {
  const note = await (await connect(options)).memory.consolidate({ text, source_ids });
  print(options, note, () => [`${note.id} has replaced them in ${note.scope}.`]);
}
