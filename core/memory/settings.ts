import { z } from 'zod';
import type { Config } from '../config/schema.ts';
import type { Salvaged } from '../documents/shape.ts';
import { own } from '../json.ts';
import { Name } from '../names.ts';
import { unknownName } from '../problems.ts';
import type { Problem } from '../problems.ts';

export const EmbeddingSettings = z.strictObject({
  model: Name.optional().describe('One of `models` that serves OpenAI’s /embeddings'),
  local: z
    .string()
    .regex(/^(\.{0,2}\/.+|\w[\w.-]*\/\w[\w.-]*)$/, {
      error: 'Name a model such as Xenova/all-MiniLM-L6-v2, or a folder such as ./model.',
    })
    .optional()
    .describe('In place of `model`: an ONNX model on Hugging Face, or a folder that holds one'),
  query_prefix: z.string().default('').describe('What the model wants before a query, such as "query: "'),
  text_prefix: z.string().default('').describe('What it wants before stored text, such as "passage: "'),
  min_similarity: z.number().min(-1).max(1).default(0.2).describe('Text less like the query needs a keyword to match'),
});
export type EmbeddingSettings = z.infer<typeof EmbeddingSettings>;

export const MemorySettings = z.strictObject({
  embeddings: EmbeddingSettings.optional().describe('Without it, memory and the knowledge base search by keyword'),
});

export function* memoryProblems({ memory, models = {} }: Salvaged<Config>): Generator<Problem> {
  if (!memory?.embeddings) return;
  const { model, local } = memory.embeddings;
  const path = ['memory', 'embeddings'];
  if ((model === undefined) === (local === undefined)) yield { path, message: 'Give either `model` or `local`.' };
  if (model === undefined) return;
  if (!Object.hasOwn(models, model)) yield unknownName('model', model, Object.keys(models), [...path, 'model']);
  if (own(models, model)?.provider === 'anthropic')
    yield { path: [...path, 'model'], message: 'Anthropic serves no embedding model.' };
}
