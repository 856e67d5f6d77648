import { createPublicKey, verify } from 'node:crypto';
import type { KeyObject } from 'node:crypto';
import { z } from 'zod';
import { Refusal } from '../errors.ts';
import { canonical, hashOf, isObject, parseJson } from '../json.ts';
import type { JsonObject } from '../json.ts';
import { keyIdOf, Signature } from './receipts.ts';

export const Verification = z.discriminatedUnion('valid', [
  z.object({ valid: z.literal(true), receipts: z.int(), tenant: z.string(), exported_at: z.string() }),
  z.object({ valid: z.literal(false), row: z.int(), error: z.string() }),
]);
export type Verification = z.infer<typeof Verification>;

export function readPublicKeys(pem: string): Map<string, KeyObject> {
  const blocks = pem.match(/-----BEGIN PUBLIC KEY-----[^-]+-----END PUBLIC KEY-----/g) ?? [];
  if (blocks.length === 0)
    throw new Refusal('malformed', 'The key file holds no public key. Get it with `tollgate audit key`.');
  try {
    return new Map(blocks.map((block) => createPublicKey(block)).map((key) => [keyIdOf(key), key]));
  } catch {
    throw new Refusal('malformed', 'The key file holds a damaged key. Get it again with `tollgate audit key`.');
  }
}

/** Checks an export with nothing but public keys, and names the first row that is not as it was signed. */
export async function verifyExport(
  lines: AsyncIterable<string> | Iterable<string>,
  keys: Map<string, KeyObject>,
): Promise<Verification> {
  let row = 0;
  let previous: unknown = null;
  let firstUnsigned = 1;
  let trailer: JsonObject | undefined;
  const fault = (error: string, at = row): Verification => ({ valid: false, row: at, error: `Row ${at} ${error}.` });

  for await (const line of lines) {
    if (line.trim() === '') continue;
    row++;
    if (trailer) return fault('comes after the trailer');
    const parsed = parseRow(line.trim());
    if (!parsed) return fault('was edited or cut: it is not a receipt as Tollgate writes them');
    const { hash, signature, ...body } = parsed;
    if (typeof hash !== 'string' || hash !== hashOf(body)) return fault('was edited: it does not match its hash');
    if (body.trailer) {
      if (body.count !== row - 1) return fault(`is missing: the trailer counts ${JSON.stringify(body.count)} receipts`);
      if (firstUnsigned < row) return fault('has lost its signature', row - 1);
      trailer = body;
    } else if (body.seq !== row) {
      return fault(`is missing or out of order: receipt ${JSON.stringify(body.seq)} stands in its place`);
    }
    if (body.previous !== previous)
      return fault('was replaced: the next row does not continue from it', Math.max(1, row - 1));
    previous = hash;
    if (signature === undefined && !trailer) continue;

    const signed = Signature.safeParse(signature).data;
    const key = signed && keys.get(signed.key_id);
    if (signed && !key) return fault(`is signed with the key ${signed.key_id}, which is not among those given`);
    const bytes = Buffer.from(signed?.value ?? '', 'base64');
    if (!key || bytes.toString('base64') !== signed.value || !verify(null, Buffer.from(hash), key, bytes)) {
      const span = firstUnsigned < row ? `, or one up to row ${row},` : '';
      return {
        valid: false,
        row: firstUnsigned,
        error: `Row ${firstUnsigned}${span} was rewritten: the signature does not match.`,
      };
    }
    firstUnsigned = row + 1;
  }
  if (!trailer) return fault('is missing: the export ends without its signed trailer', row + 1);
  return { valid: true, receipts: row - 1, tenant: trailer.tenant as string, exported_at: trailer.at as string };
}

function parseRow(line: string): JsonObject | undefined {
  try {
    const value: unknown = parseJson(line);
    // A repeated key would show one value to a reader and another to the hash.
    const keys = (text: string): number => text.replace(/\\./g, '').match(/"[^"]*"/g)?.length ?? 0;
    return isObject(value) && keys(line) === keys(canonical(value)) ? value : undefined;
  } catch {
    return undefined;
  }
}
