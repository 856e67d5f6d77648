import { readdir, readFile, stat } from 'node:fs/promises';
import { basename, join, sep } from 'node:path';
import { messageOf, Refusal } from '../../core/errors.ts';
import { formatOf } from '../../core/knowledge/formats.ts';
import type { DocumentSummary } from '../../core/knowledge/schema.ts';
import { plain, plainLines } from '../../core/visible.ts';
import { TollgateError } from '../../sdk/typescript/index.ts';
import { connect } from '../connection.ts';
import { printList, wholeList } from '../lists.ts';
import { print, table } from '../output.ts';
import type { GlobalOptions } from '../output.ts';
import { excerpt } from './memory.ts';

const documentTable = (documents: DocumentSummary[]): string[] =>
  table(
    ['DOCUMENT', 'TITLE', 'FORMAT', 'UPDATED'],
    documents.map(({ slug, title, format, updated_at }) => [slug, title, format, updated_at]),
  );

export async function create(options: GlobalOptions & { title?: string; department?: string[] }, name: string) {
  const { kb } = await connect(options);
  const made = await kb.collections.save(name, { title: options.title, departments: options.department });
  print(options, made, () => [`${name} is open to ${made.departments?.join(', ') ?? 'every member'}.`]);
}

/** A folder gives its documents at any depth, but nothing hidden. */
async function filesAt(path: string): Promise<{ file: string; slug: string }[]> {
  if (!(await stat(path)).isDirectory()) return [{ file: path, slug: basename(path) }];
  const files = (await readdir(path, { recursive: true }))
    .map((name) => ({ file: join(path, name), slug: name.split(sep).join('/').normalize() }))
    .filter(({ slug }) => formatOf(slug) && !/(^|\/)(\.|node_modules\/)/.test(slug));
  if (files.length === 0) throw new Refusal('invalid', `${path} holds no .md, .txt, .html or .pdf file.`);
  return files.sort((a, b) => a.slug.localeCompare(b.slug));
}

export async function upload(options: GlobalOptions & { folder?: string }, collection: string, paths: string[]) {
  const { kb } = await connect(options);
  const files = (await Promise.all(paths.map(filesAt))).flat();
  const twin = files.find(({ slug }, i) => files.findIndex((other) => other.slug === slug) < i);
  if (twin) throw new Refusal('invalid', `Two files would both be ${twin.slug}. Upload the folder that holds them.`);
  const items: DocumentSummary[] = [];
  const failed: { file: string; error: string }[] = [];
  for (const { file, slug } of files) {
    const place = options.folder ? `${options.folder.replace(/\/$/, '')}/${slug}` : slug;
    try {
      items.push(await kb.documents.save(collection, place, { base64: await readFile(file, 'base64') }));
    } catch (error) {
      // One bad file does not stop the rest. What would stop them all does.
      if (error instanceof TollgateError && ![400, 413, 422].includes(error.status)) throw error;
      failed.push({ file, error: messageOf(error) });
    }
  }
  print(options, { items, failed }, () => [
    ...(items.length > 0 ? documentTable(items) : []),
    ...failed.map(({ file, error }) => plain(`${file} was not uploaded: ${error}`)),
  ]);
  return failed.length > 0 ? 1 : 0;
}

export async function list(options: GlobalOptions, collection?: string, folder?: string): Promise<void> {
  const { kb } = await connect(options);
  if (collection === undefined) {
    printList(options, await kb.collections.list(), {
      COLLECTION: (one) => one.name,
      TITLE: (one) => one.title,
      DOCUMENTS: (one) => one.documents,
      DEPARTMENTS: (one) => one.departments?.join(', ') ?? 'all',
    });
    return;
  }
  const page = await wholeList((cursor) => kb.documents.list(collection, { folder, cursor }));
  print(options, page, () => documentTable(page.items));
}

export async function show(options: GlobalOptions, collection: string, slug: string): Promise<void> {
  const document = await (await connect(options)).kb.documents.get(collection, slug);
  print(options, document, () => [plainLines(document.text)]);
}

export async function remove(options: GlobalOptions & { all?: true }, collection: string, slug?: string) {
  if ((slug === undefined) !== (options.all ?? false))
    throw new Refusal('invalid', 'Name a document, or give --all to delete the whole collection.');
  const { kb } = await connect(options);
  const deleted = await (slug === undefined
    ? kb.collections.delete(collection)
    : kb.documents.delete(collection, slug));
  print(options, deleted, () => [`${slug ?? collection} is deleted.`]);
}

export async function search(options: GlobalOptions & { collection?: string[]; limit: number }, words: string[]) {
  const { collection: collections, limit } = options;
  const found = await (await connect(options)).kb.search({ query: words.join(' '), collections, limit });
  const rows = found.items.map(({ collection, slug, text }) => [collection, slug, excerpt(text)]);
  print(options, found, () =>
    rows.length > 0 ? table(['COLLECTION', 'DOCUMENT', 'PASSAGE'], rows) : ['No passages.'],
  );
}

export async function ask(options: GlobalOptions & { collection?: string[]; base?: string[] }, words: string[]) {
  const { collection: collections, base: bases } = options;
  const reply = await (await connect(options)).kb.ask({ question: words.join(' '), collections, bases });
  print(options, reply, () => [plainLines(reply.text)]);
  return reply.outcome === 'answered' ? 0 : 1;
}

export async function status(options: GlobalOptions): Promise<number> {
  const found = await (await connect(options)).kb.status();
  const { bases, embeddings } = found;
  const indexing = embeddings?.is_indexing ? 'reachable, and indexing' : 'reachable';
  print(options, found, () => [
    ...bases.map(({ name, error }) => plain(`${name}: ${error ?? 'reachable'}`)),
    embeddings
      ? plain(`${embeddings.model}: ${embeddings.error ?? indexing}`)
      : 'No embedding model: search is by keyword.',
  ]);
  return found.ok ? 0 : 1;
}
