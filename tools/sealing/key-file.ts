import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { decodeText } from '../../core/documents/text.ts';
import { codeOf } from '../../core/errors.ts';
import { canonical } from '../../core/json.ts';
import { decrypt, encrypt, KEY_BYTES } from '../../core/sealing/cipher.ts';
import type { MasterKey } from '../../core/sealing/schema.ts';

export const newKeyFileText = (): string => `${randomBytes(KEY_BYTES).toString('base64')}\n`;

async function keyIn(file: string): Promise<Buffer> {
  const bytes = await readFile(file).catch((error: unknown) => {
    throw codeOf(error) === 'ENOENT' ? new Error(`${file} does not exist`) : error;
  });
  const text = decodeText(file, bytes);
  if (/^[A-Za-z0-9+/]{43}=$/.test(text.trim())) return Buffer.from(text, 'base64');
  throw new Error(`${file} must hold ${KEY_BYTES} bytes in base64, as \`tollgate keys generate\` writes them`);
}

/** The file is read at each use, so the master key does not stay in memory. */
export const keyFile = (file: string): MasterKey => ({
  name: `key_file ${file}`,
  wrap: async (key, context) => encrypt(await keyIn(file), key, canonical(context)),
  async unwrap(wrapped, context) {
    const key = decrypt(await keyIn(file), wrapped, canonical(context));
    if (!key) throw new Error('this is not the key that wrapped it');
    return key;
  },
});
