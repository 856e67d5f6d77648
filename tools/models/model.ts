import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { APICallError, generateText, jsonSchema, streamText, wrapLanguageModel } from 'ai';
import type { JSONSchema7, ModelMessage, StepResult, ToolSet } from 'ai';
import type { Reply } from '../../core/agents/journal.ts';
import { baseUrlOf } from '../../core/agents/providers.ts';
import type { Model } from '../../core/agents/schema.ts';
import { messageOf } from '../../core/errors.ts';
import { NumberMask } from '../../core/exact-json.ts';
import type { Json, JsonObject } from '../../core/json.ts';
import { retryAfter } from '../../core/network.ts';
import type { Egress } from '../egress/egress.ts';
import { withMaskedNumbers } from '../egress/masked-response.ts';
import { ToolFailure } from '../tool.ts';
import { createArgumentMasker } from './exact-arguments.ts';

export interface ModelRequest {
  system?: string;
  messages: ModelMessage[];
  tools: { name: string; description: string; input_schema: JsonObject }[];
  max_output_tokens: number;
  streams: boolean;
}

/** `broken` says why a stream that had begun did not end properly. */
export type ModelAnswer = Reply | { broken: string };

// The library would print them among the log's JSON lines.
globalThis.AI_SDK_LOG_WARNINGS = false;

/** A 429 with one of these will not pass by waiting. */
const OUT_OF_CREDIT = /insufficient_quota|credit_balance_exhausted|enforced_spend_limit_reached/;

type ProviderModel = Parameters<typeof wrapLanguageModel>[0]['model'];

function clientFor(settings: Model, egress: Egress, numbers: NumberMask): ProviderModel {
  const { provider, model, api_key, headers } = settings;
  const access = { baseURL: baseUrlOf(settings), headers, fetch: egress.fetchFor('model') };
  // Anthropic sends a call's arguments as part of the response's own JSON, where others send a string.
  if (provider === 'anthropic')
    return createAnthropic({ ...access, fetch: withMaskedNumbers(access.fetch, numbers), apiKey: api_key ?? '' })(
      model,
    );
  return createOpenAICompatible({
    ...access,
    name: provider,
    apiKey: api_key,
    includeUsage: true,
    // OpenAI's reasoning models refuse the older name, and many other servers know no other.
    transformRequestBody: ({ max_tokens, ...body }: Record<string, unknown>) => ({
      ...body,
      [provider === 'openai' ? 'max_completion_tokens' : 'max_tokens']: max_tokens,
    }),
  })(model);
}

/** One request, with no retry and no tool run: both are the engine's to decide. */
export async function callModel(
  egress: Egress,
  model: Model,
  asked: ModelRequest,
  abortSignal: AbortSignal,
): Promise<ModelAnswer> {
  const request = egress.withoutSecrets(asked);
  const { system, messages, max_output_tokens: maxOutputTokens } = request;
  const tools: ToolSet = Object.fromEntries(
    request.tools.map(({ name, description, input_schema }) => [
      name,
      { description, inputSchema: jsonSchema(input_schema as JSONSchema7) },
    ]),
  );
  const numbers = new NumberMask();
  const options = {
    model: wrapLanguageModel({ model: clientFor(model, egress, numbers), middleware: createArgumentMasker(numbers) }),
    instructions: system,
    messages,
    tools,
    maxOutputTokens,
    abortSignal,
    maxRetries: 0,
  };
  if (!request.streams) {
    const result = await generateText(options).catch((error: unknown) => {
      throw refusalIn(error) ?? error;
    });
    return numbers.unmask(replyOf(result.finalStep));
  }
  let fault: unknown;
  const onError = ({ error }: { error: unknown }): void => void (fault ??= error);
  const [step] = await streamText({ ...options, onError }).steps.then(
    undefined,
    (error: unknown) => (onError({ error }), []),
  );
  if (step?.rawFinishReason !== undefined && fault === undefined) return numbers.unmask(replyOf(step));
  const refusal = refusalIn(fault);
  if (refusal) throw refusal;
  return { broken: fault === undefined ? 'It ended early.' : messageOf(fault) };
}

/** The errors with which no model ran, and nothing was billed. */
function refusalIn(error: unknown): ToolFailure | undefined {
  if (error instanceof ToolFailure)
    return new ToolFailure(error.kind, `The model's server did not answer. ${error.message}`);
  if (!APICallError.isInstance(error)) return undefined;
  const { statusCode: status, responseHeaders = {}, responseBody = '', message } = error;
  if (status === undefined || status < 300) return undefined;
  const passes =
    error.isRetryable && !OUT_OF_CREDIT.test(responseBody) && responseHeaders['x-should-retry'] !== 'false';
  const wait = Number(responseHeaders['retry-after-ms']) || retryAfter(responseHeaders['retry-after'], Date.now());
  return new ToolFailure(passes ? 'busy' : 'invalid', `The model's server answered ${status}: ${message}`, wait);
}

type Step = Pick<StepResult<ToolSet>, 'text' | 'toolCalls' | 'finishReason' | 'usage' | 'response'>;

function replyOf({ text, toolCalls, finishReason, usage: { inputTokens, outputTokens = 0 }, response }: Step): Reply {
  return {
    content: response.messages.find((message) => message.role === 'assistant')?.content ?? [],
    text,
    calls: toolCalls.map(({ toolCallId, toolName, input, invalid, error }) => ({
      call_id: toolCallId,
      name: toolName,
      input: input as Json,
      error: invalid ? messageOf(error) : undefined,
    })),
    finish: finishReason === 'length' ? 'cut_off' : finishReason === 'content-filter' ? 'refused' : 'complete',
    usage: inputTokens ? { input: inputTokens, output: outputTokens } : undefined,
  };
}
