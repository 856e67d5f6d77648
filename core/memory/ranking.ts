// Every figure here is counted within the searcher's scopes, so a rank says nothing of rows outside them.

const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.75;
const FUSION_OFFSET = 20;
/** Those that hold the most of a query, by weight, are then ranked by BM25. */
export const SHORTLIST = 60;

/** BM25's weight for a term that `holders` of `total` texts hold. */
export const rarity = (holders: number, total: number): number =>
  Math.log(1 + (Math.max(total - holders, 0) + 0.5) / (holders + 0.5));

/** Best first, by BM25. Equals keep their order. */
export function byKeywords<T extends { terms: string[] }>(candidates: T[], weights: Map<string, number>): T[] {
  const usualLength = candidates.reduce((sum, { terms }) => sum + terms.length, 0) / candidates.length;
  const scored = candidates.map((candidate) => {
    const counts = new Map<string, number>();
    for (const term of candidate.terms) if (weights.has(term)) counts.set(term, (counts.get(term) ?? 0) + 1);
    const damping = SATURATION * (1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * candidate.terms.length) / usualLength);
    let score = 0;
    for (const [term, count] of counts) score += ((weights.get(term) ?? 0) * count) / (count + damping);
    return { candidate, score };
  });
  return scored.sort((a, b) => b.score - a.score).map(({ candidate }) => candidate);
}

/** Positions, best first, with no index. A text is its terms, with a space on each side of each. */
export function rankTexts(texts: Map<number, string>, terms: string[]): number[] {
  const [weights, overlaps] = [new Map<string, number>(), new Map<number, number>()];
  for (const term of terms) {
    const holders: number[] = [];
    for (const [position, text] of texts) if (text.includes(` ${term} `)) holders.push(position);
    const weight = rarity(holders.length, texts.size);
    weights.set(term, weight);
    for (const position of holders) overlaps.set(position, (overlaps.get(position) ?? 0) + weight);
  }
  const shortlist = [...overlaps]
    .sort((a, b) => b[1] - a[1] || b[0] - a[0])
    .slice(0, SHORTLIST)
    .map(([position]) => ({ position, terms: texts.get(position)?.trim().split(' ') ?? [] }));
  return byKeywords(shortlist, weights).map(({ position }) => position);
}

export function cosine(a: Float32Array, b: Float32Array): number {
  let ab = 0;
  let aa = 0;
  let bb = 0;
  for (let i = 0; i < a.length; i++) {
    const x = a[i] ?? 0;
    const y = b[i] ?? 0;
    ab += x * y;
    aa += x * x;
    bb += y * y;
  }
  return ab / Math.sqrt(aa * bb);
}

/** Reciprocal rank fusion, which needs no common scale for keyword and vector scores. */
export function fuse<Key>(rankings: Key[][]): Key[] {
  const scores = new Map<Key, number>();
  for (const ranking of rankings) {
    for (const [rank, key] of ranking.entries()) scores.set(key, (scores.get(key) ?? 0) + 1 / (FUSION_OFFSET + rank));
  }
  return [...scores].sort((a, b) => b[1] - a[1]).map(([key]) => key);
}
