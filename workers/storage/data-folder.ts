import { createPrivateKey, generateKeyPairSync } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { Signer } from '../../core/audit/receipts.ts';
import { decodeText } from '../../core/documents/text.ts';
import { messageOf, Refusal } from '../../core/errors.ts';
import { tryLock } from './file-lock.ts';
import { readServerNote, serverNoteFile } from '../config/places.ts';
import type { ServerNote } from '../config/places.ts';
import { readOrCreateSecret } from './secret-files.ts';

export function createDataFolder(data_dir: string): void {
  if (mkdirSync(data_dir, { recursive: true, mode: 0o700 })) writeFileSync(join(data_dir, '.gitignore'), '*\n');
}

/** Gives the unlock. */
export function lockDataFolder(data_dir: string): () => void {
  const unlock = tryLock(join(data_dir, 'lock'));
  if (unlock) return unlock;
  const owner = readServerNote(data_dir);
  const who = owner
    ? `process ${owner.pid} on ${owner.host}, serving ${owner.url} since ${owner.started_at}`
    : 'another Tollgate that is starting';
  throw new Refusal('conflict', `${data_dir} is in use by ${who}. Stop that one, or give another --data-dir.`);
}

/** Gives the function that takes the note away again. */
export function leaveServerNote(data_dir: string, url: string): () => void {
  const note: ServerNote = { url, pid: process.pid, host: hostname(), started_at: new Date().toISOString() };
  writeFileAtomic.sync(serverNoteFile(data_dir), JSON.stringify(note));
  return () => {
    if (readServerNote(data_dir)?.pid === process.pid) rmSync(serverNoteFile(data_dir));
  };
}

/** Without a `given` file, a key is made in the folder. */
export function loadSigner(folder: string, given: string | undefined): Signer {
  const file = given ?? join(folder, 'signing-key.pem');
  const make = (): string =>
    generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
  try {
    const key = createPrivateKey(given ? decodeText('It', readFileSync(file)) : readOrCreateSecret(file, make));
    if (key.asymmetricKeyType !== 'ed25519') throw new Error('it is another kind of key');
    return new Signer(key);
  } catch (error) {
    throw new Refusal('invalid', `${file} must hold an Ed25519 private key as PEM: ${messageOf(error)}.`);
  }
}
