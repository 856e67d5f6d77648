import type { Model } from '../../core/agents/schema.ts';
import { messageOf } from '../../core/errors.ts';
import { own } from '../../core/json.ts';
import type { EmbeddingSettings } from '../../core/memory/settings.ts';
import { enableVectors } from '../../store/tables/vectors.ts';
import type { Embedder } from '../../tools/embeddings/embedder.ts';
import { localEmbedder } from '../../tools/embeddings/local.ts';
import type { LocalPlaces } from '../../tools/embeddings/local.ts';
import { BudgetExceededError, callWithinBudget } from '../budgets/metered-calls.ts';
import type { SpendOrigin } from '../budgets/metered-calls.ts';
import type { Tenant } from '../tenant.ts';

const BATCH = 32;
const EMBEDDED_CHARACTERS = 2000;
const MOST_DIMENSIONS = 16_000;
const NEAREST = 100;
const QUERY_MS = 5000;
const BATCH_MS = 120_000;
const SWEEP_MS = 30_000;

type Parts = Pick<Tenant, 'config' | 'store' | 'log' | 'redact'>;

/**
 * Search by meaning. Text is committed first and embedded afterwards, so no write waits for the model or fails with
 * it, and what a crash, an outage or a change of model left without a vector is caught up in the same way.
 */
export class Semantic {
  isIndexing = true;
  /** Learnt from the model's answers. */
  #dimensions = 0;
  /** Every chunk up to this position has a vector of that length. */
  #done = { dimensions: 0, position: 0 };
  #passes = Promise.resolve();
  #isQueued = false;
  readonly #stop = new AbortController();
  readonly #sweep = setInterval(() => this.wake(), SWEEP_MS).unref();

  constructor(
    private readonly parts: Parts,
    readonly model: string,
    private readonly embedder: Embedder,
    private readonly settings: EmbeddingSettings,
    /** Undefined for a local model, which no provider bills. */
    private readonly billedModel?: Model,
  ) {}

  /** Undefined if the config has no embeddings. Refuses if they cannot work on this store. */
  static async open(parts: Parts, places: LocalPlaces): Promise<Semantic | undefined> {
    const { memory, models } = parts.config;
    const search = parts.store.sealing?.search;
    if (!memory.embeddings || search?.mode === 'disabled') return undefined;
    if (search?.hasIndex ?? true) await enableVectors(parts.store.backend);
    const { model = '', local = '' } = memory.embeddings;
    const served = own(models, model);
    const embedder = served
      ? (await import('../../tools/embeddings/provider.ts')).providerEmbedder(served, parts.config)
      : localEmbedder(local, places);
    const label = served ? `${model} (${served.model})` : local;
    const semantic = new Semantic(parts, label, embedder, memory.embeddings, served);
    parts.store.followers.push(({ emitted }) => {
      if (emitted.some(({ type }) => /^(memory|kb)\./.test(type))) semantic.wake();
      return Promise.resolve();
    });
    semantic.wake();
    return semantic;
  }

  /** Positions of chunks, nearest first. Undefined if the model fails or a cap is reached, which leaves search by keyword. */
  async nearest(scopes: string[], query: string, origin?: SpendOrigin): Promise<number[] | undefined> {
    const { query_prefix, min_similarity } = this.settings;
    const [vector] = await this.#embed([query_prefix + query], AbortSignal.timeout(QUERY_MS), origin).catch(
      this.#noted,
    );
    if (!vector) return undefined;
    const found = await this.parts.store.read.memory.vectors(this.#space, vector.length).nearest(scopes, vector);
    return found
      .slice(0, NEAREST)
      .flatMap(({ position, similarity }) => (similarity >= min_similarity ? position : []));
  }

  async probe(signal = AbortSignal.timeout(BATCH_MS)): Promise<void> {
    await this.#embed(['ready'], signal);
  }

  wake(): void {
    if (this.#isQueued || this.#stop.signal.aborted) return;
    this.#isQueued = this.isIndexing = true;
    this.#passes = this.#passes.then(async () => {
      this.#isQueued = false;
      const isWhole = await this.#catchUp().catch((error: unknown) => void this.#noted(error));
      this.isIndexing = !isWhole || this.#isQueued;
    });
  }

  async close(): Promise<void> {
    clearInterval(this.#sweep);
    this.#stop.abort();
    await Promise.all([this.#passes, this.embedder.close?.()]);
  }

  get #space(): string {
    return `${this.model} ${this.settings.text_prefix}`;
  }

  readonly #noted = (error: unknown): [] => {
    if (!this.#stop.signal.aborted) this.parts.log.warn(`Embedding failed: ${this.parts.redact(messageOf(error))}`);
    return [];
  };

  async #requestVectors(texts: string[], signal: AbortSignal, origin?: SpendOrigin): Promise<number[][]> {
    const { parts, embedder, billedModel: model } = this;
    if (!model) return (await embedder.embed(texts, signal)).vectors;
    const max_usage = { input: Buffer.byteLength(texts.join('')), output: 0 };
    return callWithinBudget(parts, { model, max_usage, origin }, async () => {
      const { vectors, token_count } = await embedder.embed(texts, signal);
      return { result: vectors, usage: token_count === undefined ? undefined : { input: token_count, output: 0 } };
    });
  }

  async #embed(texts: string[], limit: AbortSignal, origin?: SpendOrigin): Promise<number[][]> {
    const cut = texts.map((text) => text.slice(0, EMBEDDED_CHARACTERS).replace(/\p{Cs}/gu, ''));
    const vectors = await this.#requestVectors(cut, AbortSignal.any([limit, this.#stop.signal]), origin);
    const length = vectors[0]?.length ?? 0;
    const isSound = (vector: number[]): boolean =>
      vector.length === length && vector.every((n) => Number.isFinite(Math.fround(n))) && vector.some(Boolean);
    if (vectors.length !== texts.length || length > MOST_DIMENSIONS || !vectors.every(isSound))
      throw new Error(
        `The model must give each text one vector, of up to ${MOST_DIMENSIONS} numbers and not all zero.`,
      );
    if (this.#dimensions > 0 && this.#dimensions !== length) this.wake();
    this.#dimensions = length;
    return vectors.map((vector) => vector.map(Math.fround));
  }

  /** Says whether nothing is left. */
  async #catchUp(): Promise<boolean> {
    const { store } = this.parts;
    if (this.#dimensions === 0) await this.probe();
    const dimensions = this.#dimensions;
    const isNew = dimensions !== this.#done.dimensions;
    // As a write, this comes after the commit that woke us.
    const last = await store.write(async ({ memory }) => {
      if (isNew) await memory.vectors(this.#space, dimensions).prepare();
      return memory.lastPosition();
    });
    if (isNew) this.#done = { dimensions, position: 0 };
    let isWhole = true;
    for (let after = this.#done.position; after < last;) {
      const batch = await store.read.memory.vectors(this.#space, dimensions).lacking(after, BATCH);
      const vectors = await this.#embedAll(batch.map(({ note }) => `${note.title ?? ''}\n${note.text}`.trim()));
      if (this.#dimensions !== dimensions) return false;
      const embedded = batch.flatMap(({ position }, i) => (vectors[i] ? { position, vector: vectors[i] } : []));
      await store.write(({ memory }) => memory.vectors(this.#space, dimensions).save(embedded));
      isWhole &&= embedded.length === batch.length;
      after = batch.at(-1)?.position ?? last;
      if (isWhole) this.#done.position = after;
    }
    return isWhole;
  }

  /**
   * A text that the model refuses must not hold back the rest. It is tried again on the next pass. If no text fits
   * under the day's cap, this throws BudgetExceededError, which ends the pass.
   */
  async #embedAll(texts: string[]): Promise<(number[] | undefined)[]> {
    const attempt = (some: string[]) =>
      this.#embed(
        some.map((text) => this.settings.text_prefix + text),
        AbortSignal.timeout(BATCH_MS),
      );
    if (texts.length === 0) return [];
    return attempt(texts).catch(async (batchError: unknown) => {
      const isOverBudget = batchError instanceof BudgetExceededError;
      if (!isOverBudget) await this.probe();
      const vectors = [];
      for (const text of texts) {
        const [vector] = await attempt([text]).catch((error: unknown) =>
          error instanceof BudgetExceededError ? [] : this.#noted(error),
        );
        vectors.push(vector);
      }
      if (isOverBudget && !vectors.some(Boolean)) throw batchError;
      return vectors;
    });
  }
}
