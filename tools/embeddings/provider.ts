import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { APICallError, embedMany } from 'ai';
import { baseUrlOf } from '../../core/agents/providers.ts';
import type { Model } from '../../core/agents/schema.ts';
import type { Config } from '../../core/config/schema.ts';
import { egressOf } from '../egress/egress.ts';
import { ToolFailure } from '../tool.ts';
import type { Embedder } from './embedder.ts';

export function providerEmbedder(settings: Model, config: Config): Embedder {
  const { provider, model, api_key, headers } = settings;
  const egress = egressOf(config);
  const client = createOpenAICompatible({
    name: provider,
    baseURL: baseUrlOf(settings),
    apiKey: api_key,
    headers,
    fetch: egress.fetchFor('embedding'),
  }).embeddingModel(model);
  return {
    async embed(texts, abortSignal) {
      try {
        const values = egress.withoutSecrets(texts);
        const { embeddings, usage } = await embedMany({ model: client, values, abortSignal, maxRetries: 0 });
        // `usage.tokens` is NaN if the response has no usage.
        return { vectors: embeddings, token_count: usage.tokens > 0 ? usage.tokens : undefined };
      } catch (error) {
        // A request that is answered with an error status is not billed.
        const isRefused = APICallError.isInstance(error) && (error.statusCode ?? 0) >= 300;
        throw isRefused ? new ToolFailure('refused', error.message) : error;
      }
    },
  };
}
