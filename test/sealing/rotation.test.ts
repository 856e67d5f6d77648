import { rewrapKeys, rotateKey, sealingStatus } from '../../services/sealing/keys.ts';
import { advanceRotation } from '../../services/sealing/rotation.ts';
import { POSTGRES_URL } from '../support/postgres.ts';
import { eventually } from '../support/wait.ts';
import { ADMIN, note, run, sealedStores } from './sealed.ts';

const s = sealedStores();
const status = (store) => sealingStatus({ store }, ADMIN);
const rotate = (store, caller = ADMIN) => rotateKey({ store }, caller);
const add = (store, id: string) =>
  store.write(async (tx) => {
    await tx.runs.add(run(id, { id }), tx.emit('run.started', {}));
    await tx.triggers.turns.add({ run_id: id, key: 'one line', position: 1 });
  });
async function filled(count: number) {
  const store = await s.open();
  await Promise.all(Array.from({ length: count }, (_, n) => add(store, `old_${n}`)));
  return store;
}
async function finish(store) {
  while (await advanceRotation(store));
  expect((await status(store)).rotation).toBeNull();
}
const versionsIn = async (store) =>
  new Set(
    JSON.stringify(
      await s.raw(store, 'SELECT * FROM runs, turns WHERE runs.MINE AND turns.MINE AND id = run_id'),
    ).match(/sealed:\d+/g),
  );

it('reseals in batches while two processes write, read and find rows under either key', async () => {
  const stores = [await filled(230), await s.open({ backend: await s.connect() })];
  expect(await rotate(stores[0])).toMatchObject({
    keys: [{ status: 'current' }, { version: 2, status: 'pending' }],
    rotation: { stage: 'distributing' },
  });
  await stores[1].sealing.refresh();
  let [added, wasMixed] = [0, false];
  for (; (await status(stores[0])).rotation; added++) {
    const [one, other] = added % 2 ? stores : stores.toReversed();
    await Promise.all([advanceRotation(one), add(other, `new_${added}`), other.read.runs.open()]);
    expect(await other.read.triggers.turns.line('one line')).toHaveLength(231 + added);
    wasMixed ||= (await versionsIn(one)).size === 2;
  }
  expect([wasMixed, await versionsIn(stores[0])]).toEqual([true, new Set(['sealed:2'])]);
  const { read } = await s.open();
  expect(await read.dataKeys.all()).toMatchObject([{ version: 2 }]);
  expect(await read.runs.open()).toHaveLength(230 + added);
  expect(await read.events.list({ type: 'sealing.*' }, 0, 9)).toMatchObject([
    { type: 'sealing.rotation_started', actor: 'admin' },
    { type: 'sealing.rotated', data: { version: 2, unreadable: 0 } },
  ]);
});

it('carries on after a restart at any step, and joins a rotation that is under way', async () => {
  let store = await filled(120);
  await store.write((tx) => tx.memory.add([note('mem_1', 'Harbour', 'member:ada', 'trip')]));
  const caller = { ...ADMIN, repeatable: { key: 'once', fingerprint: '' } };
  await rotate(store, caller);
  while (await advanceRotation((store = await s.open())))
    expect(await rotate(store)).toMatchObject({ keys: [{ status: 'retiring' }, { status: 'current' }] });
  expect(await rotate(store, caller)).toMatchObject({ keys: [{ version: 2 }], rotation: null });
  const { items } = await (await s.open()).read.memory.list(['member:ada'], { limit: 9, origin: 'trip' });
  expect(items).toMatchObject([{ text: 'Harbour' }]);
});

it('never makes a planted value genuine, and counts it', async () => {
  const store = await filled(2);
  await s.raw(store, `UPDATE runs SET input = '{}' WHERE MINE AND id = 'old_0'`);
  await rotate(store);
  await finish(store);
  await expect(store.read.runs.find('old_0')).rejects.toThrow('is not sealed');
  expect(await store.read.events.list({ type: 'sealing.rotated' }, 0, 9)).toMatchObject([{ data: { unreadable: 1 } }]);
});

it('lets a process that missed a whole rotation catch up before it writes', async () => {
  const [store, sleeper] = [await filled(1), await s.open()];
  await rotate(store);
  await finish(store);
  await add(sleeper, 'late');
  expect(await versionsIn(store)).toEqual(new Set(['sealed:2']));
});

(POSTGRES_URL ? it : it.skip)(
  'waits for a live process that cannot unwrap the new key, and not for a dead one',
  async () => {
    const backend = await s.connect();
    const outdated = await s.open({ backend });
    const store = await s.open({ masters: [s.newMaster(), s.master] });
    await rotate(store);
    await expect(advanceRotation(outdated)).rejects.toThrow('data key 2 cannot be unwrapped');
    expect(await advanceRotation(store)).toBe(false);
    expect((await status(store)).rotation).toMatchObject({ stage: 'distributing', waiting_for: 1 });
    await add(store, 'a');
    await add(outdated, 'b');
    expect(await outdated.read.runs.open()).toHaveLength(2);
    await backend.close();
    await eventually(async () => (await status(store)).rotation.waiting_for === 0);
    await finish(store);
  },
);

it('moves to another master key without touching a row or stopping a process', async () => {
  const [old, next] = [await filled(1), s.newMaster()];
  const rows = await s.raw(old, 'SELECT * FROM runs WHERE MINE');
  await expect(s.open({ masters: [next] })).rejects.toThrow(`It was wrapped by ${s.master.name}`);
  const store = await s.open({ masters: [next, s.master] });
  expect(await rewrapKeys({ store }, ADMIN)).toMatchObject({ master: next.name, keys: [{ master: next.name }] });
  expect(await s.raw(old, 'SELECT * FROM runs WHERE MINE')).toEqual(rows);
  await advanceRotation(old);
  await add(old, 'after');
  expect(await (await s.open({ masters: [next] })).read.runs.open()).toHaveLength(2);
  await expect(s.open()).rejects.toThrow('cannot be unwrapped');
});

it('has nothing to rotate in a plaintext store', async () => {
  const store = await s.open({ masters: [] });
  expect(await status(store)).toMatchObject({ sealed: false, keys: [] });
  await expect(rotate(store)).rejects.toThrow('This store is not sealed');
});
