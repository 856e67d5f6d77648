import type { NumberMask } from '../../core/exact-json.ts';

/** Applies `maskText` to each run of whole lines. A JSON string has no line break, so none is split. */
function createLineMasker(maskText: (text: string) => string): TransformStream<string, string> {
  let partialLine = '';
  return new TransformStream({
    transform(chunk, controller) {
      const end = Math.max(chunk.lastIndexOf('\n'), chunk.lastIndexOf('\r')) + 1;
      if (end > 0) controller.enqueue(maskText(partialLine + chunk.slice(0, end)));
      partialLine = end > 0 ? chunk.slice(end) : partialLine + chunk;
    },
    flush: (controller) => controller.enqueue(maskText(partialLine)),
  });
}

// Not `^` and `.`, which also treat U+2028 as a line break.
const EVENT_DATA = /(?<![^\r\n])data:[^\r\n]*/g;

/** A `fetch` for a client library that calls `JSON.parse` itself. It masks the numbers of JSON and event-stream bodies. */
export const withMaskedNumbers =
  (send: typeof fetch, numbers: NumberMask): typeof fetch =>
  async (target, options) => {
    const response = await send(target, options);
    if (!response.ok || !response.body) return response;
    const { status, statusText, headers, url } = response;
    const maskJson = (text: string): string => numbers.mask(text);
    const isEventStream = /^\s*text\/event-stream/i.test(headers.get('content-type') ?? '');
    const body = response.body
      .pipeThrough(new TextDecoderStream())
      .pipeThrough(createLineMasker(isEventStream ? (text) => text.replace(EVENT_DATA, maskJson) : maskJson))
      .pipeThrough(new TransformStream<string, Uint8Array>({ transform: (text, to) => to.enqueue(Buffer.from(text)) }));
    return Object.defineProperty(new Response(body, { status, statusText, headers }), 'url', { value: url });
  };
