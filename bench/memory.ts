import { sql } from 'kysely';
import { searchChunks } from '../services/memory/search.ts';
import type { Store } from '../store/store.ts';
import { enableVectors } from '../store/tables/vectors.ts';
import { median, sampled, timed } from './measure.ts';
import { emptyStore, STORES } from './stores.ts';

const SIZES = [10_000, 100_000];
const [DIMENSIONS, TOPICS, VOCABULARY, WORDS, QUERIES, BATCH] = [384, 300, 20_000, 40, 60, 1000];
const READERS = {
  'all rows': ['tenant', 'department:sales', 'member:ada'],
  'a fifth': ['department:sales', 'member:ada'],
  'a thousandth': ['member:ada'],
};
const scopeOf = (n: number) => (n % 1000 === 0 ? 'member:ada' : n % 5 === 0 ? 'department:sales' : 'tenant');

let seed = 6;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const pick = (count: number) => Math.floor(random() * count);
const noise = () => Int8Array.from({ length: DIMENSIONS }, () => (random() + random() - 1) * 40);

/** Words follow Zipf's law, so the commonest is in nine chunks of ten. Vectors gather in topics and their subtopics. */
function corpus() {
  const [topics, subtopics] = [TOPICS, TOPICS * 17].map((length) => Array.from({ length }, noise));
  return Array.from({ length: SIZES.at(-1) }, () => {
    const subtopic = pick(subtopics.length);
    const vector = noise().map((own, i) => own + topics[subtopic % TOPICS][i] + subtopics[subtopic][i]);
    return { text: Array.from({ length: WORDS }, () => `w${Math.floor(VOCABULARY ** random())}`).join(' '), vector };
  });
}
type Chunks = ReturnType<typeof corpus>;

/** Gives the work that is left once the rows are in. */
async function load(store: Store, chunks: Chunks, from: number, to: number) {
  const { db, kind } = store.backend;
  // As in a restore, PostgreSQL's two search indexes are built after the rows. It keeps the suite short.
  const { rows: indexes } =
    kind === 'postgres'
      ? await sql<any>`SELECT * FROM pg_indexes WHERE indexdef ~ 'USING (gin|hnsw)'`.execute(db)
      : { rows: [] };
  for (const { indexname } of indexes) await sql`DROP INDEX ${sql.id(indexname)}`.execute(db);
  for (let start = from; start < to; start += BATCH) {
    const batch = chunks.slice(start, start + BATCH).map((chunk, i) => ({ ...chunk, n: start + i }));
    await store.write(async ({ memory, at }) => {
      const facts = { title: null, origin: null, source_ids: [], created_by: 'ada', created_at: at };
      await memory.add(batch.map(({ text, n }) => ({ id: `mem_${n}`, scope: scopeOf(n), text, ...facts })));
      const embedded = batch.map(({ vector, n }) => ({ position: n + 1, vector: Array.from(vector) }));
      await memory.vectors('bench', DIMENSIONS).save(embedded);
    });
  }
  return async () => {
    if (kind === 'sqlite') return;
    for (const { indexdef } of indexes) await sql.raw(`SET maintenance_work_mem = '512MB'; ${indexdef}`).execute(db);
    await sql`VACUUM ANALYZE`.execute(db);
    await sql`CHECKPOINT`.execute(db);
  };
}

function trulyNearest(chunks: Chunks, scopes: string[], query: number[]): number[] {
  const scored = chunks.flatMap(({ vector }, n) => {
    if (!scopes.includes(scopeOf(n))) return [];
    let [dot, square] = [0, 0];
    for (let i = 0; i < DIMENSIONS; i++) {
      dot += vector[i] * query[i];
      square += vector[i] * vector[i];
    }
    return { position: n + 1, score: dot / Math.sqrt(square) };
  });
  return scored
    .sort((a, b) => b.score - a.score)
    .slice(0, 10)
    .map(({ position }) => position);
}

/** Each query has three to eight words of one chunk in scope, and a vector near that chunk's. */
async function measure(store: Store, chunks: Chunks, scopes: string[]) {
  const inScope = chunks.filter((_, n) => scopes.includes(scopeOf(n)));
  const vectors = store.read.memory.vectors('bench', DIMENSIONS);
  const samples = await sampled(QUERIES, async (n) => {
    const { text, vector } = inScope[pick(inScope.length)];
    const [query, near] = [text.split(' ', 3 + pick(6)).join(' '), Array.from(noise(), (own, i) => own + vector[i])];
    let found: number[];
    const nearest = async () =>
      (found = (await vectors.nearest(scopes, near)).slice(0, 100).map((one) => one.position));
    const hybrid = await timed(() => searchChunks({ store, semantic: { nearest } as any }, scopes, query));
    const keyword = await timed(() => searchChunks({ store }, scopes, query));
    const recall = n < 10 ? trulyNearest(chunks, scopes, near).map((one) => found.slice(0, 10).includes(one)) : [];
    return { keyword, hybrid, recall };
  });
  const p95 = (times: number[]) =>
    Number(times.toSorted((a, b) => a - b)[Math.ceil(times.length * 0.95) - 1].toFixed(1));
  return {
    'hybrid p50, ms': median(samples.map(({ hybrid }) => hybrid)),
    'hybrid p95, ms': p95(samples.map(({ hybrid }) => hybrid)),
    'keyword p95, ms': p95(samples.map(({ keyword }) => keyword)),
    'of the true nearest ten, %': samples.flatMap(({ recall }) => recall).filter(Boolean).length,
  };
}

async function open(kind: string) {
  const opened = await emptyStore(kind);
  await enableVectors(opened.store.backend);
  await opened.store.write((tx) => tx.memory.vectors('bench', DIMENSIONS).prepare());
  return opened;
}

/** Scoped search, embedding excluded, at two sizes. Give `sqlite` or `postgres` for one store alone. */
export async function memory(kinds: string[] = []) {
  const [chunks, results] = [corpus(), {}];
  const stores = await Promise.all((kinds.length > 0 ? kinds : STORES).map(open));
  try {
    for (const [i, size] of SIZES.entries()) {
      // One store is filled while the other builds its indexes. Each is measured alone.
      const building = [];
      for (const { store } of stores) building.push((await load(store, chunks, SIZES[i - 1] ?? 0, size))());
      await Promise.all(building);
      for (const { kind, store } of stores) {
        for (const [reader, scopes] of Object.entries(READERS))
          results[`${kind}, ${size} chunks, ${reader} in scope`] = await measure(store, chunks.slice(0, size), scopes);
      }
    }
  } finally {
    await Promise.all(stores.map(({ close }) => close()));
  }
  return results;
}
