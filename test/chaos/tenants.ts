import { randomBytes, randomUUID } from 'node:crypto';
import { stringify } from 'yaml';
import { configFor } from './work.ts';

/** A tenant's key is also the prefix of its cases' names, and so occurs in all of its content. */
export const TENANT_KEYS = ['plain', 'sealed'] as const;
export type TenantKey = (typeof TENANT_KEYS)[number];

/** The files that configure the server's own tenant and a sealed second one, and each one's admin token. */
export function createTenantFiles(bankHost: string, modelUrl: string) {
  const tokens = { plain: `admin-${randomUUID()}`, sealed: `admin-${randomUUID()}` };
  const createConfig = (org_id: TenantKey, settings: object) =>
    stringify({ tenant: { org_id }, ...configFor(bankHost, modelUrl), ...settings });
  const tenants = { sealed: { config: 'sealed/tollgate.yaml', admin_token: tokens.sealed } };
  const files = {
    'tollgate.yaml': createConfig('plain', { tenants }),
    'sealed/tollgate.yaml': createConfig('sealed', { sealing: { key_file: 'sealing.key' } }),
    'sealed/sealing.key': randomBytes(32).toString('base64'),
  };
  return { tokens, files };
}
