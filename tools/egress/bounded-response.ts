import { tooLarge } from '../../core/json.ts';
import { LIMITS } from '../../core/limits.ts';
import { currentLease } from '../buffer-budget.ts';
import type { Purpose } from './destinations.ts';

/** A model's stream wraps each token in an event of up to this size, of which only the token is kept. */
const EVENT_OVERHEAD_BYTES = 512;

const countEvents = (chunk: Uint8Array): number =>
  Buffer.from(chunk)
    .toString('latin1')
    .match(/\n\r?\n/g)?.length ?? 0;

const estimateRetainedBytes = (chunk: Uint8Array): number =>
  Math.max(Math.ceil(chunk.length / 32), chunk.length - EVENT_OVERHEAD_BYTES * countEvents(chunk));

/** Applies the size limit and the result budget to a body that a client library reads. Bytes count after decompression. */
export function boundResponse(response: Response, purpose: Purpose, method: string): Response {
  if (!response.body) return response;
  // An MCP session's notification stream has no end, and its reader keeps one event at a time.
  const isSessionStream = purpose === 'mcp' && method === 'GET';
  const lease = isSessionStream ? undefined : currentLease.getStore();
  const max_bytes = purpose === 'mcp' ? LIMITS.mcp_message_bytes : LIMITS.provider_response_bytes;
  let byteCount = 0;
  const meter = new TransformStream<Uint8Array, Uint8Array>({
    async transform(chunk, controller) {
      byteCount = (isSessionStream && countEvents(chunk) > 0 ? 0 : byteCount) + chunk.length;
      if (byteCount > max_bytes) {
        const error = tooLarge('The response', max_bytes);
        lease?.failCall?.(error);
        // Not the Refusal itself, which would mean that the request had no effect.
        throw new Error(error.message);
      }
      await lease?.reserve(purpose === 'model' ? estimateRetainedBytes(chunk) : chunk.length);
      controller.enqueue(chunk);
    },
  });
  const { status, statusText, headers, url } = response;
  const bounded = new Response(response.body.pipeThrough(meter), { status, statusText, headers });
  return Object.defineProperty(bounded, 'url', { value: url });
}
