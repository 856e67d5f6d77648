import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { z } from 'zod';
import { decodeText } from '../../core/documents/text.ts';
import { messageOf } from '../../core/errors.ts';
import { canonical } from '../../core/json.ts';
import type { KeyContext, MasterKey } from '../../core/sealing/schema.ts';
import type { Vault } from '../../core/sealing/settings.ts';

const Answer = z
  .object({ data: z.record(z.string(), z.unknown()).nullish(), errors: z.array(z.string()).optional() })
  .catch({});

export function vaultTransit(settings: Vault, folder: string, within_ms: number): MasterKey {
  const { address, mount, key, namespace, token_file = '' } = settings;

  async function ask(action: string, given: object, context: KeyContext, wanted: string): Promise<string> {
    const token = (settings.token ?? decodeText(token_file, await readFile(resolve(folder, token_file)))).trim();
    // fetch would quote a header that it cannot send.
    if (!/^[\x21-\x7e]+$/.test(token)) throw new Error('the token is empty, or has characters that no token has');
    const response = await fetch(`${address.replace(/\/+$/, '')}/v1/${mount}/${action}/${key}`, {
      method: 'POST',
      headers: {
        'x-vault-token': token,
        'x-vault-request': 'true',
        ...(namespace && { 'x-vault-namespace': namespace }),
      },
      body: JSON.stringify({ ...given, associated_data: Buffer.from(canonical(context)).toString('base64') }),
      // A redirect would carry the token and the data key to an address that the config does not name.
      redirect: 'manual',
      signal: AbortSignal.timeout(within_ms),
    }).catch((error: unknown) => {
      throw new Error(`${address} cannot be reached: ${messageOf((error as Error).cause ?? error)}`);
    });
    const { data, errors = [] } = Answer.parse(await response.json().catch(() => undefined));
    const value = data?.[wanted];
    if (response.ok && typeof value === 'string') return value;
    throw new Error(`Vault answered ${response.status} ${errors.join('; ').replace(/\s+/g, ' ')}`.trim());
  }

  return {
    name: `vault ${[namespace, mount, key].filter(Boolean).join('/')}`,
    wrap: (secret, context) => ask('encrypt', { plaintext: secret.toString('base64') }, context, 'ciphertext'),
    unwrap: async (ciphertext, context) =>
      Buffer.from(await ask('decrypt', { ciphertext }, context, 'plaintext'), 'base64'),
  };
}
