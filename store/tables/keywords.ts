import { sql } from 'kysely';
import type { RawBuilder } from 'kysely';
import { hashOf } from '../../core/json.ts';
import { byKeywords, rarity, SHORTLIST } from '../../core/memory/ranking.ts';
import type { Db } from '../schema.ts';
import { Reach } from './reach.ts';

const KEY_LENGTH = 9;
/** Of a term's holders, no more are read. */
const HOLDERS_READ = 300;
/** A term that this many of the sample hold is too common to be worth a visit to the index by itself. */
const FREQUENT = 6;
const MOST_CANDIDATES = 600;
const TERMS_COMBINED = 4;

/**
 * With this before each term, the index itself is divided by scope: a search never walks another scope's entries.
 * It ends in a mark that no term holds, and that FTS5's ASCII tokeniser takes for a letter.
 */
const keyOf = (tenant_id: string, scope: string): string => `${hashOf([tenant_id, scope])}·`.slice(-KEY_LENGTH);

export function wordsOf(tenant_id: string, scope: string, terms: string[]): string {
  const key = keyOf(tenant_id, scope);
  return terms.map((term) => `${key}${term} `).join('');
}

interface Held {
  term: string;
  weight: number;
  /** Absent if there are too many to read. */
  holders?: number[];
}

/**
 * Keyword search within some of a tenant's scopes, in a time that barely grows with them. The stores' own ranking
 * functions are not used: FTS5's counts every row of the table, so a score would tell of rows out of scope.
 */
export class Keywords extends Reach {
  readonly #keys: string[];

  constructor(db: Db, tenant_id: string, scopes: string[]) {
    super(db, tenant_id, scopes);
    this.#keys = scopes.map((scope) => keyOf(tenant_id, scope));
  }

  /** Positions of chunks, best first. */
  async rank(terms: string[]): Promise<number[]> {
    const held = terms.length > 0 ? await this.#weigh(terms) : [];
    const candidates = await this.#candidates(held);
    if (candidates.length === 0) return [];
    const overlap = held.map(({ term, weight }) => sql`${this.#has(term)} * ${sql.lit(Math.ceil(weight * 100))}`);
    const { rows } = await sql<{ position: number; words: string }>`
      SELECT position, words FROM chunks WHERE position IN (${sql.raw(candidates.join())}) AND (${this.inScope}) IS TRUE
      ORDER BY ${sql.join(overlap, sql` + `)} DESC, position DESC LIMIT ${sql.lit(SHORTLIST)}`.execute(this.db);
    const shortlist = rows.map(({ position, words }) => ({
      position,
      terms: words.split(' ').map((word) => word.slice(KEY_LENGTH)),
    }));
    const weights = new Map(held.map(({ term, weight }) => [term, weight]));
    return byKeywords(shortlist, weights).map(({ position }) => position);
  }

  /** The terms that anything in scope holds, rarest first. */
  async #weigh(terms: string[]): Promise<Held[]> {
    const { size, sample } = await this.survey();
    const tallies = terms.map((term) => sql`sum(${this.#has(term)})`);
    const [sampled = 1, ...seen] = sample ? await this.#row<number>([sql`count(*)`, ...tallies], sample) : [];
    const uncommon = terms.filter((_, i) => (seen[i] ?? 0) < FREQUENT);
    const lists = await this.#holders(uncommon.map((term) => [term]));
    const held = terms.flatMap((term, i): Held[] => {
      const list = lists[uncommon.indexOf(term)];
      if (list && list.length < HOLDERS_READ)
        return list.length > 0 ? [{ term, weight: rarity(list.length, size), holders: list }] : [];
      return [{ term, weight: rarity(Math.max(list?.length ?? 0, (size * (seen[i] ?? 0)) / sampled), size) }];
    });
    return held.sort((a, b) => b.weight - a.weight);
  }

  /** The holders of rare terms, by what they hold; and chunks with the most of the common terms that any has. */
  async #candidates(held: Held[]): Promise<number[]> {
    const scores = new Map<number, number>();
    for (const { weight, holders = [] } of held)
      for (const position of holders) scores.set(position, (scores.get(position) ?? 0) + weight);
    const rare = [...scores].sort((a, b) => b[1] - a[1]).slice(0, MOST_CANDIDATES);
    const candidates = rare.map(([position]) => position);
    const common = held.flatMap(({ term, holders }) => (holders ? [] : term)).slice(0, TERMS_COMBINED);
    // With a shortlist's worth of rare terms' holders, one common term alone cannot win a place.
    for (; common.length > (rare.length < SHORTLIST ? 0 : 1); common.pop()) {
      candidates.push(...((await this.#holders([common]))[0] ?? []));
      if (candidates.length >= SHORTLIST) break;
    }
    return candidates;
  }

  #has(term: string): RawBuilder<number> {
    return sql`CAST(${sql.raw(this.isPostgres ? 'strpos' : 'instr')}(words, ${`·${term} `}) > 0 AS integer)`;
  }

  async #row<Value>(columns: RawBuilder<unknown>[], from = sql``): Promise<Value[]> {
    if (columns.length === 0) return [];
    const named = columns.map((column, i) => sql`${column} AS ${sql.id(`c${i}`)}`);
    const { rows } = await sql<Record<string, Value>>`SELECT ${sql.join(named)} ${from}`.execute(this.db);
    return Object.values(rows[0] ?? {});
  }

  /** For each set of terms, some chunks that hold them all. */
  async #holders(sets: string[][]): Promise<number[][]> {
    const [quote, or, and] = this.isPostgres ? ["'", ' | ', ' & '] : ['"', ' OR ', ' AND '];
    const lists = sets.map((terms) => {
      const query = this.#keys.map((key) => `(${terms.map((term) => quote + key + term + quote).join(and)})`).join(or);
      // Told the terms, or shown the scope as a plain condition, PostgreSQL's planner may leave the text index.
      const found = this.isPostgres
        ? sql`chunks WHERE lexemes(words) @@ (SELECT ${query}::tsquery) AND (${this.inScope}) IS TRUE`
        : sql`chunk_words CROSS JOIN chunks ON position = chunk_words.rowid
              WHERE chunk_words MATCH ${query} AND ${this.inScope} ORDER BY chunk_words.rowid DESC`;
      return sql`(SELECT string_agg(CAST(position AS text), ',')
        FROM (SELECT position FROM ${found} LIMIT ${sql.lit(HOLDERS_READ)}) AS list)`;
    });
    return (await this.#row<string | null>(lists)).map((list) => list?.split(',').map(Number) ?? []);
  }
}
