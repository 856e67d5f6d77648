import { resolve } from 'node:path';
import type { MasterKey } from '../../core/sealing/schema.ts';
import type { Provider } from '../../core/sealing/settings.ts';
import { keyFile } from './key-file.ts';
import { vaultTransit } from './vault.ts';

const PROVIDER_MS = 15_000;

/** `folder` is where the config's relative paths start. */
export async function masterKey({ key_file = '', aws_kms, vault }: Provider, folder: string): Promise<MasterKey> {
  if (aws_kms) return (await import('./aws-kms.ts')).awsKms(aws_kms, PROVIDER_MS);
  return vault ? vaultTransit(vault, folder, PROVIDER_MS) : keyFile(resolve(folder, key_file));
}
