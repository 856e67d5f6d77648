import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import type { Backend } from '../../store/backend.ts';
import { migrate } from '../../store/migrate.ts';
import { Store } from '../../store/store.ts';
import { keyFile, newKeyFileText } from '../../tools/sealing/key-file.ts';
import { emptyDatabase, signer } from '../store/stores.ts';
import { POSTGRES_URL } from '../support/postgres.ts';

export const ADMIN: any = { member: 'admin', role: 'admin' };
export const run = (id: string, input = {}): any => ({
  ...{ id, automation: 'refund', requested_by: 'admin', status: 'running', open: true, revision: 0, input },
});
export const note = (id: string, text: string, scope = 'tenant', origin: string = null): any => ({
  id,
  scope,
  text,
  origin,
});

/** One database for a test file, and a new tenant with a new master key for each test. */
export function sealedStores() {
  const folder = mkdtempSync(join(tmpdir(), 'tollgate-keys-'));
  let database: Awaited<ReturnType<typeof emptyDatabase>>;
  const shared = {
    folder,
    backend: undefined as Backend,
    org_id: '',
    master: undefined as ReturnType<typeof keyFile>,
    newMaster(text = newKeyFileText()) {
      const file = join(folder, randomUUID());
      writeFileSync(file, text);
      return keyFile(file);
    },
    /** On PostgreSQL, another process's connections. */
    connect: async () => (POSTGRES_URL ? database.connect() : shared.backend),
    /** With no masters, the store is opened without sealing. */
    open: ({ masters = [shared.master], backend = shared.backend, org_id = shared.org_id, ...more }: any = {}) =>
      Store.open(
        backend,
        { org_id, workspace_id: 'main', deployment_id: 'main' },
        signer,
        masters.length > 0 ? { masters, search: 'encrypted_rerank', ...more } : undefined,
      ),
    /** Rows as they are stored. `MINE` stands for the store's tenant. */
    raw: async (store: Store, text: string) =>
      (await sql.raw<any>(text.replaceAll('MINE', `tenant_id = '${store.tenant_id}'`)).execute(shared.backend.db)).rows,
    /** SQLite's files. */
    bytes: () => ['', '-wal'].map((end) => readFileSync(database.file + end, 'latin1')).join(),
  };
  beforeAll(async () => {
    database = await emptyDatabase();
    await migrate((shared.backend = await database.connect()));
  });
  beforeEach(() => void Object.assign(shared, { org_id: randomUUID(), master: shared.newMaster() }));
  afterAll(async () => {
    await database.remove();
    rmSync(folder, { recursive: true });
  });
  return shared;
}
