import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Signer } from '../../core/audit/receipts.ts';
import type { Config } from '../../core/config/schema.ts';
import { advanceRotation } from '../../services/sealing/rotation.ts';
import type { Backend } from '../../store/backend.ts';
import { Store } from '../../store/store.ts';
import type { Pass } from '../../store/tables/data-keys.ts';
import { masterKey } from '../../tools/sealing/masters.ts';
import { repeat } from '../chores.ts';
import type { OnStop } from '../shutdown.ts';

const LOOK_MS = 1000;

interface Surroundings {
  config: Pick<Config, 'tenant' | 'sealing'>;
  /** Where the config's relative paths start. */
  folder: string;
  log: Pick<Logger, 'info' | 'warn'>;
  onStop: OnStop;
}

/** A tenant's store, sealed if its config says so. Until it stops, this process takes part in rotations. */
export async function openStore(
  backend: Backend,
  signer: Signer,
  { config: { tenant, sealing }, folder, log, onStop }: Surroundings,
): Promise<Store> {
  if (!sealing) return Store.open(backend, tenant, signer);
  const previous = await Promise.all(sealing.previous.map((provider) => masterKey(provider, folder)));
  let told: string | null | undefined;
  const store = await Store.open(backend, tenant, signer, {
    masters: [await masterKey(sealing, folder), ...previous],
    search: sealing.search,
    onProgress({ table, resealed }: Pass) {
      if (table !== told) log.info(table ? `Sealing the stored ${table}.` : `Sealed ${resealed} stored values.`);
      told = table;
    },
  });
  onStop(
    repeat('Bringing the data keys up to date', LOOK_MS, log, async (stopping) => {
      while (!stopping.aborted && (await advanceRotation(store))) await nextTurn();
    }),
  );
  return store;
}
