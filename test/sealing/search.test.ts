import { Semantic } from '../../services/memory/semantic.ts';
import { recall, searchChunks } from '../../services/memory/search.ts';
import { MOST_SEALED_CHUNKS } from '../../store/tables/sealed-chunks.ts';
import { enableVectors } from '../../store/tables/vectors.ts';
import { POSTGRES_URL } from '../support/postgres.ts';
import { eventually } from '../support/wait.ts';
import { note, sealedStores } from './sealed.ts';

const s = sealedStores();
const NOTES = [
  note('mem_1', 'The quokka rests', 'member:ada'),
  note('mem_2', 'Harbour dues rise; the harbour is full'),
  note('mem_3', 'A long walk past the harbour and over the hill to the old mill'),
  note('mem_4', 'Another quokka', 'member:eve'),
];
const ADAS = ['tenant', 'member:ada'];
const config = { members: { ada: { role: 'viewer' } } };
const embedder = {
  embed: async (texts: string[]) => ({
    vectors: texts.map((text) => Array.from({ length: 8 }, (_, i) => Number(i === Number(/quokka|animal/.test(text))))),
  }),
};

async function searcher(search: string, notes = []) {
  const store = await s.open({ search });
  await store.write((tx) => tx.memory.add(notes));
  if (search === 'plaintext_pgvector') await enableVectors(s.backend);
  const settings = { query_prefix: '', text_prefix: '', min_similarity: 0.5 };
  const semantic = new Semantic({ store, log: console, redact: String } as any, 'model', embedder, settings);
  semantic.wake();
  await eventually(() => !semantic.isIndexing);
  opened.push(semantic);
  const ids = async (tenant, query: string) => (await searchChunks(tenant, ADAS, query)).items.map(({ id }) => id);
  return {
    store,
    byWords: (query: string) => ids({ store }, query),
    byMeaning: (query: string) => ids({ store, semantic }, query),
  };
}
const opened: Semantic[] = [];
afterEach(() => Promise.all(opened.splice(0).map((semantic) => semantic.close())));

async function revealed(store) {
  const chunks = JSON.stringify(await s.raw(store, 'SELECT * FROM chunks WHERE MINE'));
  expect(chunks).not.toContain('The quokka');
  return { words: chunks.includes('quokka'), vectors: (await s.raw(store, 'SELECT 1 FROM vectors WHERE MINE')).length };
}

it('ranks alike in both modes, keeps to scope, and keeps an index only while the mode allows one', async () => {
  const modes = ['encrypted_rerank', 'plaintext_pgvector', 'encrypted_rerank'];
  for (const [i, mode] of modes.entries()) {
    const { store, byWords, byMeaning } = await searcher(mode, i === 0 ? NOTES : []);
    expect(await byWords('harbours')).toEqual(['mem_2', 'mem_3']);
    expect(await byWords('quokka')).toEqual(['mem_1']);
    expect([await byWords('animal'), await byMeaning('animal')]).toEqual([[], ['mem_1']]);
    expect(await revealed(store)).toEqual({ words: i === 1, vectors: i === 1 ? 4 : 0 });
    if (!POSTGRES_URL) expect(s.bytes().includes('quokka')).toBe(i === 1);
  }
});

it('does not find a note that it had opened, once that is forgotten', async () => {
  const { store, byMeaning } = await searcher('encrypted_rerank', NOTES);
  expect(await byMeaning('quokka')).toEqual(['mem_1']);
  expect((await s.raw(store, 'SELECT vector FROM chunks WHERE MINE'))[0].vector).toMatch(/^sealed:1:/);
  await store.write((tx) => tx.memory.remove(['mem_1']));
  expect(await byMeaning('quokka')).toEqual([]);
});

it('when disabled, keeps no vector, refuses a search, and lets a conversation go on without', async () => {
  await searcher('encrypted_rerank', NOTES);
  const store = await s.open({ search: 'disabled' });
  const tenant: any = { store, config: { ...config, memory: { embeddings: { local: './model' } } } };
  expect(await s.raw(store, 'SELECT 1 FROM chunks WHERE MINE AND vector IS NOT NULL')).toEqual([]);
  expect(await Semantic.open(tenant, {} as any)).toBeUndefined();
  await expect(searchChunks(tenant, ADAS, 'quokka')).rejects.toThrow('sealing.search is disabled');
  expect((await recall(tenant, { member: 'ada' }, { query: 'quokka' })).items).toEqual([]);
  expect((await store.read.memory.list(ADAS, { limit: 9 })).items).toHaveLength(3);
});

it('refuses scopes past its limit before it opens anything, and still searches the others', async () => {
  const { store, byWords } = await searcher('encrypted_rerank', NOTES);
  await s.raw(
    store,
    `WITH RECURSIVE up (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n <= ${MOST_SEALED_CHUNKS})
     INSERT INTO chunks (tenant_id, id, scope, lot, words, body) SELECT '${store.tenant_id}', 'psg_' || n, 'kb:big', 0, '', '' FROM up`,
  );
  await expect(searchChunks({ store }, ['kb:big'], 'quokka')).rejects.toMatchObject({ type: 'too_large' });
  expect(await byWords('quokka')).toEqual(['mem_1']);
});
