import { createReadStream, readdirSync, statSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { decodeText } from '../../core/documents/text.ts';
import { codeOf, messageOf, Refusal } from '../../core/errors.ts';
import { LIMITS, megabytes } from '../../core/limits.ts';

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
};

const unreadable = (file: string, error: unknown): Refusal =>
  new Refusal('not_found', `${file} cannot be read: ${REASONS[String(codeOf(error))] ?? messageOf(error)}.`);

/** A folder stands for the YAML and JSON files in it. */
export const documentsAt = (path: string): string[] =>
  statSync(path, { throwIfNoEntry: false })?.isDirectory()
    ? readdirSync(path)
        .filter((name) => /\.(ya?ml|json)$/i.test(name))
        .sort()
        .map((name) => join(path, name))
    : [path];

/** The text of a file of any size, in pieces. */
export async function* streamText(file: string): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  try {
    for await (const bytes of createReadStream(file) as AsyncIterable<Buffer>) {
      decoder ??= new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8');
      yield decoder.decode(bytes, { stream: true });
    }
  } catch (error) {
    throw unreadable(file, error);
  }
  if (decoder) yield decoder.decode();
}

export async function readDocument(file: string): Promise<string> {
  try {
    if ((await stat(file)).size <= LIMITS.request_bytes) return decodeText(file, await readFile(file));
  } catch (error) {
    throw error instanceof Refusal ? error : unreadable(file, error);
  }
  throw new Refusal('too_large', `${file} is larger than the limit of ${megabytes(LIMITS.document_bytes)}.`);
}

/** Names the file on whatever problems the work reports, so that they print as `file:line:column`. */
export async function aboutFile<T>(file: string, work: (text: string) => T | Promise<T>): Promise<T> {
  try {
    return await work(await readDocument(file));
  } catch (error) {
    const near = relative('', file);
    throw Object.assign(error as Error, { file: near.startsWith('..') ? file : near });
  }
}
