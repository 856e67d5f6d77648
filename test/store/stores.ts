import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Signer } from '../../core/audit/receipts.ts';
import type { ReceiptFacts } from '../../core/audit/receipts.ts';
import type { Backend } from '../../store/backend.ts';
import { openPostgres } from '../../store/postgres.ts';
import { openSqlite } from '../../store/sqlite.ts';
import { Store } from '../../store/store.ts';
import { createDatabase, POSTGRES_URL } from '../support/postgres.ts';

export const newSigner = () => new Signer(generateKeyPairSync('ed25519').privateKey);
export const signer = newSigner();

/** An empty database of the kind under test. Each `connect` stands for another process. */
export async function emptyDatabase() {
  const folder = mkdtempSync(join(tmpdir(), 'tollgate-store-'));
  const url = POSTGRES_URL && (await createDatabase());
  const backends: Backend[] = [];
  const file = join(folder, 'store.db');
  return {
    file,
    async connect() {
      const backend = url ? await openPostgres(url, () => undefined) : openSqlite(file);
      backends.push(backend);
      return backend;
    },
    async remove() {
      await Promise.allSettled(backends.map((backend) => backend.close()));
      rmSync(folder, { recursive: true });
    },
  };
}

export const openStore = (backend: Backend, org_id: string) =>
  Store.open(backend, { org_id, workspace_id: 'main', deployment_id: 'main' }, signer);

export const receiptFacts = (approval_id: string): ReceiptFacts => ({
  ...{ decision: 'approve', status: 'approved', actor: 'admin', approval_id, run_id: 'run_1', automation: 'refund' },
  ...{ step_id: 'pay', item: null, requested_by: 'admin', tool: 'http.post', args_hash: 'sha256:0', risk: 'normal' },
  ...{ quorum: 1, votes: [] },
});
