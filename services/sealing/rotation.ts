import type { Store } from '../../store/store.ts';

/**
 * Takes a rotation one step further, and says whether the next can follow at once. Every process does this, so none
 * leads and any may die. A key is used only when every live process has it, so no read meets one that it lacks.
 */
export async function advanceRotation(store: Store): Promise<boolean> {
  const { sealing } = store;
  if (!sealing) return false;
  const { length } = await sealing.refresh();
  if (length < 2) return false;
  const { newest } = sealing.ring;
  if ((await sealing.currentVersion()) !== newest) {
    if ((await sealing.behind(newest)) > 0) return false;
    await sealing.activate(newest);
  }
  if ((await sealing.reseal())?.table) return true;
  await store.write(async (tx) => {
    const pass = await tx.dataKeys.passes.current();
    if (pass?.table !== null) return;
    const { version, resealed, unreadable } = pass;
    await tx.dataKeys.removeBefore(version);
    await tx.dataKeys.passes.end();
    tx.emit('sealing.rotated', {}, { version, resealed, unreadable });
  });
  return false;
}
