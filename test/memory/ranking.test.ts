import { sql } from 'kysely';
import { termsOf } from '../../core/memory/terms.ts';
import { recall, searchChunks } from '../../services/memory/search.ts';
import { migrate } from '../../store/migrate.ts';
import { enableVectors } from '../../store/tables/vectors.ts';
import { emptyDatabase, openStore } from '../store/stores.ts';
import { POSTGRES_URL } from '../support/postgres.ts';

let database, backend, store;
beforeAll(async () => {
  database = await emptyDatabase();
  await migrate((backend = await database.connect()));
  store = await openStore(backend, 'acme');
});
afterAll(() => database.remove());

let count = 0;
const add = (into, scope: string, texts: string[]) =>
  into.write((tx) => tx.memory.add(texts.map((text) => ({ id: `mem_${count++}`, scope, text, origin: null }))));
const found = async (scopes: string[], query: string) =>
  (await searchChunks({ store }, scopes, query)).items.map(({ text }) => text);
const times = <T>(length: number, make: (n: number) => T) => Array.from({ length }, (_, n) => make(n));

describe('keywords', () => {
  it('are letters and digits only, stemmed, and the same however they are accented or cased', () => {
    expect(termsOf('The RÉSUMÉS of "running"* IT-staff')).toEqual(['resum', 'run', 'it', 'staff']);
  });

  it('rank a scope alike whatever other scopes and tenants hold, and are not crowded out by them', async () => {
    await add(store, 'member:ada', ['alpha one', 'beta two', 'beta three']);
    const before = await found(['member:ada'], 'alpha beta');
    await add(
      store,
      'member:eve',
      times(1500, (n) => `alpha alpha ${n}`),
    );
    await add(
      await openStore(backend, 'other'),
      'member:ada',
      times(500, () => 'alpha'),
    );
    expect([before[0], before.length]).toEqual(['alpha one', 3]);
    expect(await found(['member:ada'], 'alpha beta')).toEqual(before);
  });

  it('count what scope hid, whatever the query', async () => {
    const tenant: any = { store, config: { members: { ada: {} } } };
    for (const query of ['alpha', 'nothing']) {
      const receipt = { scopes_queried: ['tenant', 'member:ada'], hidden_by_scope: 1500 };
      expect(await recall(tenant, { member: 'ada' }, { query })).toMatchObject(receipt);
    }
  });

  it('take the longest query over the most scopes', async () => {
    const scopes = [...times(100, (n) => `kb:${n}`), 'member:ada'];
    expect(await found(scopes, `three ${times(99, (n) => `word${n}`).join(' ')}`)).toEqual(['beta three']);
  });

  it('find the one note with a rare word, or with every common word, among thousands', async () => {
    const crowd = times(1500, (n) => (n % 2 ? 'red fox' : 'blue hen'));
    await add(store, 'tenant', [...crowd, 'red hen', 'blue quokka', ...crowd]);
    expect((await found(['tenant'], 'blue fox quokka'))[0]).toBe('blue quokka');
    expect((await found(['tenant'], 'hen red'))[0]).toBe('red hen');
  });
});

describe('vectors', () => {
  let seed = 6;
  const noise = (scale: number) => times(60, () => scale * ((seed = (seed * 48271) % 2147483647) / 2147483647 - 0.5));
  const near = (centre: number[], scale: number) => noise(scale).map((own, i) => own + centre[i]);
  const centre = noise(1);
  let mine;
  async function plant(scope: string, vectors: number[][]): Promise<number[]> {
    await add(
      mine,
      scope,
      vectors.map(() => 'x'),
    );
    const first = (await mine.read.memory.lastPosition()) - vectors.length + 1;
    const embedded = vectors.map((vector, i) => ({ position: first + i, vector }));
    await mine.write(async ({ memory }) => {
      for (let i = 0; i < embedded.length; i += 500) await memory.vectors('m', 60).save(embedded.slice(i, i + 500));
    });
    return embedded.map(({ position }) => position);
  }
  const nearest = async (scopes: string[], model = 'm', from = mine) =>
    (await from.read.memory.vectors(model, 60).nearest(scopes, centre)).map(({ position }) => position);

  it('are found in a tiny scope that is far from the query, and in a huge one', async () => {
    await enableVectors(backend);
    mine = await openStore(backend, 'vectors');
    const tiny = await plant('member:ada', [near(centre, 3), centre.map((n) => -n)]);
    const hidden = await plant(
      'member:eve',
      times(400, () => near(centre, 0.2)),
    );
    const [needle] = await plant('tenant', [near(centre, 0.3), ...times(2500, () => near(centre, 4))]);
    await mine.write(({ memory }) => memory.vectors('m', 60).prepare());
    // By a scan, and then as in a scope so large that PostgreSQL walks its graph.
    for (const scanned of [undefined, 0]) {
      const within = async (...scopes: string[]) =>
        (await mine.read.memory.vectors('m', 60).nearest(scopes, centre, scanned)).map(({ position }) => position);
      const huge = await within('tenant', 'member:ada');
      expect([huge[0], huge.filter((position) => hidden.includes(position))]).toEqual([needle, []]);
      expect(await within('member:ada')).toEqual(tiny);
    }
  });

  it('of another model or tenant are never compared, and only the current model keeps an index', async () => {
    expect([await nearest(['tenant'], 'newer'), await nearest(['tenant'], 'm', store)]).toEqual([[], []]);
    await mine.write(({ memory }) => memory.vectors('newer', 8).prepare());
    if (!POSTGRES_URL) return;
    const { rows } = await sql`SELECT indexdef FROM pg_indexes WHERE indexname LIKE 'hnsw%'`.execute(backend.db);
    expect(rows).toEqual([{ indexdef: expect.stringContaining('bit(8)') }]);
  });
});
