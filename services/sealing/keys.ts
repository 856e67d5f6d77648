import { Refusal } from '../../core/errors.ts';
import { requireAdmin } from '../../core/members/roles.ts';
import type { SealingStatus } from '../../core/sealing/schema.ts';
import { timestamp } from '../../core/time.ts';
import type { Sealing } from '../../store/sealing/sealing.ts';
import { once } from '../once.ts';
import type { Caller, Tenant } from '../tenant.ts';

type Parts = Pick<Tenant, 'store'>;

function sealingOf({ store }: Parts, caller: Caller): Sealing {
  requireAdmin(caller, 'manage keys');
  if (store.sealing) return store.sealing;
  throw new Refusal('conflict', 'This store is not sealed. Add `sealing` to the config, and start again.');
}

export async function sealingStatus({ store }: Parts, caller: Caller): Promise<SealingStatus> {
  requireAdmin(caller, 'see keys');
  const { sealing, read } = store;
  if (!sealing) return { sealed: false, master: null, search: null, keys: [], rotation: null };
  const stored = await read.dataKeys.all();
  const current = (await sealing.currentVersion()) ?? 0;
  const keys = stored.map(({ version, master, created_at }): SealingStatus['keys'][number] => {
    const status = version === current ? 'current' : version > current ? 'pending' : 'retiring';
    return { version, status, master, created_at };
  });
  const pending = keys.find(({ status }) => status === 'pending');
  const {
    table = null,
    resealed = 0,
    unreadable = 0,
  } = (pending ? undefined : await read.dataKeys.passes.current()) ?? {};
  const stage = pending ? ('distributing' as const) : ('resealing' as const);
  const waiting_for = pending ? await sealing.behind(pending.version) : 0;
  const rotation = keys.length > 1 ? { stage, waiting_for, table, resealed, unreadable } : null;
  return { sealed: true, master: sealing.ring.masters[0].name, search: sealing.search.mode, keys, rotation };
}

/** Adds a data key, which every process then takes up. While a rotation lasts, asking again joins it. */
export async function rotateKey(tenant: Parts, caller: Caller): Promise<SealingStatus> {
  const { store } = tenant;
  const sealing = sealingOf(tenant, caller);
  const current = (await sealing.currentVersion()) ?? 0;
  const key = await sealing.ring.generate(current + 1, timestamp(Date.now()));
  await store.write((tx) =>
    once(tx, caller, async () => {
      if ((await tx.dataKeys.all()).every(({ version }) => version === current)) {
        await tx.dataKeys.add(key);
        tx.emit('sealing.rotation_started', { actor: caller.member }, { version: key.version });
      }
      return String(key.version);
    }),
  );
  return sealingStatus(tenant, caller);
}

/** Wraps every data key with the config's master key. No row changes, so it takes a moment. */
export async function rewrapKeys(tenant: Parts, caller: Caller): Promise<SealingStatus> {
  const { store } = tenant;
  const { ring } = sealingOf(tenant, caller);
  const keys = await Promise.all((await store.read.dataKeys.all()).map((key) => ring.rewrap(key)));
  await store.write((tx) =>
    once(tx, caller, async () => {
      if ((await tx.dataKeys.all()).some(({ version }) => !keys.some((key) => key.version === version)))
        throw new Refusal('conflict', 'A rotation added a data key meanwhile. Rewrap again.');
      for (const key of keys) await tx.dataKeys.rewrap(key);
      tx.emit('sealing.rewrapped', { actor: caller.member }, { versions: keys.map(({ version }) => version) });
      return '';
    }),
  );
  return sealingStatus(tenant, caller);
}
