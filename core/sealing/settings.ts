import { z } from 'zod';
import type { Config } from '../config/schema.ts';
import type { Salvaged } from '../documents/shape.ts';
import { Name } from '../names.ts';
import { isConfidential } from '../network.ts';
import type { Problem } from '../problems.ts';

function isPrivateWay(address: string): boolean {
  const url = URL.parse(address);
  return isConfidential(address) && !url?.username && !url?.password;
}

const Address = z.string().refine(isPrivateWay, {
  error:
    'Data keys travel to this address, so it must be https://, or http:// on this machine, with no password in it.',
});

const VaultPath = z
  .string()
  .regex(/^\w[\w.-]*(\/\w[\w.-]*)*$/, { error: 'Use letters, digits, "_", "-", "." and "/".' });

export const AwsKms = z.strictObject({
  key_id: z.string().min(1).describe('The id, ARN or alias of a symmetric key'),
  region: z.string().min(1).optional().describe('The key’s region. Default: as the AWS SDK finds it'),
  endpoint: Address.optional().describe('Such as a VPC endpoint'),
});
export type AwsKms = z.infer<typeof AwsKms>;

export const Vault = z
  .strictObject({
    address: Address.describe('HTTPS, unless it is on loopback'),
    key: VaultPath.describe('The name of a transit key'),
    mount: VaultPath.default('transit').describe('Where the engine is mounted'),
    namespace: VaultPath.optional().describe('A Vault namespace'),
    token: z.string().min(1).optional().describe('Tollgate does not renew it'),
    token_file: z
      .string()
      .min(1)
      .optional()
      .describe('In place of `token`. Read at each use, so an agent may renew it'),
  })
  .refine(({ token, token_file }) => (token === undefined) !== (token_file === undefined), {
    error: 'Give either `token` or `token_file`.',
  });
export type Vault = z.infer<typeof Vault>;

const PROVIDERS = {
  key_file: z.string().min(1).optional().describe('A file made by `tollgate keys generate`'),
  aws_kms: AwsKms.optional().describe('A key in AWS KMS'),
  vault: Vault.optional().describe('The transit engine of Vault or OpenBao'),
};
const hasOne = (given: Partial<Record<keyof typeof PROVIDERS, unknown>>): boolean =>
  [given.key_file, given.aws_kms, given.vault].filter((one) => one !== undefined).length === 1;
const ONE = { error: 'Give one of `key_file`, `aws_kms` and `vault`.' };

export const Provider = z.strictObject(PROVIDERS).refine(hasOne, ONE);
export type Provider = z.infer<typeof Provider>;

export const SealedSearchMode = z.enum(['encrypted_rerank', 'plaintext_pgvector', 'disabled']);
export type SealedSearchMode = z.infer<typeof SealedSearchMode>;

export const SealingSettings = z
  .strictObject({
    ...PROVIDERS,
    previous: z.array(Provider).default([]).describe('Earlier master keys, until `tollgate keys rewrap` has run'),
    search: SealedSearchMode.default('encrypted_rerank').describe(
      'How memory and the knowledge base are searched. `plaintext_pgvector` leaves their words and vectors readable',
    ),
    unsealed_activities: z
      .array(Name)
      .default([])
      .describe('Entries of `functions` whose arguments and results may pass through Temporal unsealed'),
  })
  .refine(hasOne, ONE);
export type SealingSettings = z.infer<typeof SealingSettings>;

/** The files that give access to the master keys, as the config spells them. */
export const sealingFiles = (settings: SealingSettings | undefined): string[] =>
  (settings ? [settings, ...settings.previous] : []).flatMap(
    ({ key_file, vault }) => key_file ?? vault?.token_file ?? [],
  );

/** A team's own worker has no key, so what it is sent must be readable in Temporal's history. */
export function* sealingProblems({ sealing, functions = {} }: Salvaged<Config>): Generator<Problem> {
  if (!sealing) return;
  for (const [name, source] of Object.entries(functions)) {
    if (source?.task_queue === undefined || sealing.unsealed_activities?.includes(name)) continue;
    yield {
      path: ['functions', name],
      message: 'The arguments and results of these activities would be in Temporal’s history, which is not sealed.',
      suggestion: `To accept that, list ${name} in sealing.unsealed_activities.`,
    };
  }
}
