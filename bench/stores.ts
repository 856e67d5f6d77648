import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Signer } from '../core/audit/receipts.ts';
import { startPostgres } from '../scripts/postgres.js';
import { migrate } from '../store/migrate.ts';
import { openPostgres } from '../store/postgres.ts';
import { openSqlite } from '../store/sqlite.ts';
import { Store } from '../store/store.ts';

export const STORES = ['postgres', 'sqlite'];

/** One tenant's store, with no server around it. */
export async function emptyStore(kind: string) {
  const folder = mkdtempSync(join(tmpdir(), 'tollgate-bench-'));
  const postgres = kind === 'postgres' ? await startPostgres() : undefined;
  const backend = postgres ? await openPostgres(postgres.url, console.error) : openSqlite(join(folder, 'store.db'));
  await migrate(backend);
  const name = { org_id: 'bench', workspace_id: 'main', deployment_id: 'main' };
  const store = await Store.open(backend, name, new Signer(generateKeyPairSync('ed25519').privateKey));
  async function close() {
    await backend.close().finally(() => postgres?.remove());
    rmSync(folder, { recursive: true });
  }
  return { kind, store, close };
}
