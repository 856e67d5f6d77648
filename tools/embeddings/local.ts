import { EventEmitter, once } from 'node:events';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Worker } from 'node:worker_threads';
import { Refusal } from '../../core/errors.ts';
import type { Embedder } from './embedder.ts';
import type { ModelPlace } from './local-thread.ts';

const RUNTIME = ['onnxruntime-web', '@huggingface/tokenizers'];

export interface LocalPlaces {
  /** Where a relative folder starts. */
  config_folder: string;
  cache: string;
  hub?: string;
}

function placeOf(name: string, { config_folder, cache, hub = 'https://huggingface.co' }: LocalPlaces): ModelPlace {
  if (!/^[./]/.test(name)) return { folder: join(cache, 'models', name), hub: `${hub}/${name}/resolve/main` };
  const folder = resolve(config_folder, name);
  if (existsSync(folder)) return { folder };
  throw new Refusal('invalid', `memory.embeddings.local names ${folder}, which does not exist.`);
}

export function localEmbedder(name: string, places: LocalPlaces): Embedder {
  try {
    for (const runtime of RUNTIME) import.meta.resolve(runtime);
  } catch {
    throw new Refusal(
      'invalid',
      `memory.embeddings.local needs two optional packages: npm install ${RUNTIME.join(' ')}`,
    );
  }
  const workerData = placeOf(name, places);
  const waiting: EventEmitter[] = [];
  let thread: Worker | undefined;
  const start = (): Worker =>
    new Worker(new URL('local-thread.js', import.meta.url), { workerData })
      .on('message', (vector) => waiting.shift()?.emit('answer', vector))
      .on('error', (error) => {
        thread = undefined;
        for (const asker of waiting.splice(0)) if (asker.listenerCount('error') > 0) asker.emit('error', error);
      });
  return {
    // One text at a time, so that a query never waits behind a whole batch.
    async embed(texts, signal) {
      const vectors: number[][] = [];
      for (const text of texts) {
        signal.throwIfAborted();
        const asker = new EventEmitter();
        waiting.push(asker);
        (thread ??= start()).postMessage(text);
        vectors.push((await once(asker, 'answer', { signal }))[0] as number[]);
      }
      return { vectors };
    },
    close: async () => thread?.terminate(),
  };
}
