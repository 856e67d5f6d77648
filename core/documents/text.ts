import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { Refusal } from '../errors.ts';

/** A byte order mark outranks `charset`. Bytes that are not valid text are refused, never replaced. */
export function decodeText(subject: string, bytes: Uint8Array, charset = 'utf-8'): string {
  const encoding = getBOMEncoding(bytes) ?? charset;
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Refusal('malformed', `${subject} is not valid ${encoding.toUpperCase()} text. Save it as UTF-8.`);
  }
}
