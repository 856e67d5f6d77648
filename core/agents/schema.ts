import { z } from 'zod';
import { Budget, Spend } from '../budgets/schema.ts';
import { WebAddress } from '../chat/schema.ts';
import { Headers, HeaderValue } from '../headers.ts';
import { Json, JsonObject } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { Id, Name } from '../names.ts';
import { Timestamp } from '../time.ts';

export const Model = z.strictObject({
  provider: z.enum(['openai-compatible', 'openai', 'anthropic']).describe('The API that it speaks'),
  model: z.string().min(1).describe('The provider’s name for it'),
  base_url: WebAddress.optional().describe('Required for openai-compatible'),
  api_key: HeaderValue.optional().describe('The provider’s key'),
  headers: Headers.optional().describe('Sent with each request'),
  price: z
    .strictObject({
      input: z.number().min(0).describe('Cached input too'),
      output: z.number().min(0).describe('What the model writes'),
    })
    .optional()
    .describe('Per million tokens. Cost caps need it'),
  max_output_tokens: z.int().min(1).default(4096).describe('The longest reply'),
});
export type Model = z.infer<typeof Model>;

export const DEFAULT_MODEL = 'default';
export const DEFAULT_TURNS = 25;
/** The tool with which an agent puts a question to a person. */
export const ASK = 'ask';

export const AgentSpec = z.strictObject({
  prompt: z.string().min(1).describe('The task'),
  system: z.string().optional().describe('Standing instructions'),
  model: Name.optional().describe('One of `models` in tollgate.yaml. Default: `default`'),
  tools: z
    .array(z.string().min(1).max(200))
    .max(LIMITS.agent_tools)
    .optional()
    .describe('All that it may call. `*` stands for any text, and `ask` asks a person. Default: none'),
  output: JsonObject.optional().describe('A JSON Schema. With it the result is { json }, and without it { text }'),
  max_turns: z
    .int()
    .min(1)
    .max(LIMITS.agent_turns)
    .optional()
    .describe('Model calls at most, after which the step fails. Default: 25'),
  budget: Budget.optional().describe('Caps this step’s model spend'),
});
export type AgentSpec = z.infer<typeof AgentSpec>;

export const TranscriptEntry = z
  .object({
    index: z.int(),
    kind: z
      .enum(['prompt', 'reply', 'call'])
      .describe('What the model was told, what it said, or a call that it proposed'),
    status: z.string(),
    text: z.string().optional().describe('For a call: what the model was told of it'),
    tool: z.string().optional(),
    args: Json.optional().describe('After any edit'),
    approval_id: Id.optional(),
    error: z.string().optional(),
    spend: Spend.optional(),
    started_at: Timestamp.optional(),
    ended_at: Timestamp.optional(),
  })
  .meta({ id: 'TranscriptEntry' });
export type TranscriptEntry = z.infer<typeof TranscriptEntry>;
