import { constants, lstatSync, mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import type { Stats } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { decodeText } from '../core/documents/text.ts';
import { messageOf, Refusal } from '../core/errors.ts';
import { objection, tooLargeToImport } from '../core/imports/records.ts';
import { IMPORT_LIMITS } from '../core/imports/schema.ts';
import { tryLock } from '../workers/storage/file-lock.ts';

const OWN = '.tollgate-import';

export const entryAt = (path: string): Stats | undefined => lstatSync(path, { throwIfNoEntry: false });

/** Links are listed and never followed. Hidden entries, ours among them, are left alone. */
export function filesUnder(root: string, folder = ''): string[] {
  const entries = readdirSync(join(root, folder), { withFileTypes: true }).filter(({ name }) => !name.startsWith('.'));
  return entries
    .flatMap((entry) => {
      const name = join(folder, entry.name);
      if (entry.isDirectory()) return filesUnder(root, name);
      return /\.(json|jsonl|ndjson)$/i.test(name) ? name : [];
    })
    .sort();
}

/** Changes whenever the file does. */
export function versionOf(file: string): string {
  const { ino, size, mtimeNs } = lstatSync(file, { bigint: true });
  return `${ino} ${size} ${mtimeNs}`;
}

export async function textOf(file: string): Promise<string> {
  const found = lstatSync(file);
  if (!found.isFile())
    throw objection('escaping', 'It is a link or a device, so what it holds lies outside the folder.');
  if (found.size > IMPORT_LIMITS.file_bytes) throw tooLargeToImport();
  const handle = await open(file, constants.O_RDONLY | constants.O_NOFOLLOW);
  const bytes = await handle.readFile().finally(() => handle.close());
  try {
    return decodeText('It', bytes);
  } catch (error) {
    throw objection('corrupt', messageOf(error));
  }
}

/** A folder's journal, archive and quarantine. One import at a time has them. */
export class Intake {
  readonly close: () => void;

  constructor(readonly root: string) {
    const unlock = tryLock(this.#place('lock'));
    if (!unlock) throw new Refusal('conflict', `Another \`tollgate import\` is at work in ${root}.`);
    this.close = unlock;
  }

  note(entry: object): void {
    const line = `${JSON.stringify({ at: new Date().toISOString(), ...entry })}\n`;
    writeFileSync(this.#place('journal.jsonl'), line, { flag: 'a', mode: 0o600, flush: true });
  }

  /** Never replaces an earlier file of the same name. The reason is written first, so no file lies there without one. */
  shelve(name: string, shelf: 'archive' | 'quarantine', reason?: string): string {
    let kept = join(shelf, name);
    for (let n = 2; entryAt(join(this.root, OWN, kept)); n++) kept = join(shelf, `${name}.${n}`);
    if (reason) writeFileSync(this.#place(`${kept}.reason.txt`), `${reason}\n`, { flush: true });
    const place = this.#place(kept);
    renameSync(join(this.root, name), place);
    return place;
  }

  /** Whoever may drop files in the folder may also drop links, which must not lead our own writes out of it. */
  #place(name: string): string {
    const path = join(this.root, OWN, name);
    for (let part = path; part !== this.root; part = dirname(part))
      if (entryAt(part)?.isSymbolicLink()) throw new Refusal('invalid', `${part} is a link. Remove it.`);
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    return path;
  }
}
