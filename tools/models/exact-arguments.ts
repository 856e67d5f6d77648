import type { LanguageModelMiddleware } from 'ai';
import type { NumberMask } from '../../core/exact-json.ts';

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Masks the long numbers in each tool call's arguments, which the library is about to read with `JSON.parse`. */
export function createArgumentMasker(numbers: NumberMask): LanguageModelMiddleware {
  // Malformed arguments go back to the model in an error, as it wrote them.
  const maskPart = <Part extends { type: string; input?: unknown }>(part: Part): Part =>
    part.type === 'tool-call' && typeof part.input === 'string' && isJson(part.input)
      ? { ...part, input: numbers.mask(part.input) }
      : part;
  return {
    specificationVersion: 'v4',
    async wrapGenerate({ doGenerate }) {
      const result = await doGenerate();
      return { ...result, content: result.content.map(maskPart) };
    },
    async wrapStream({ doStream }) {
      const result = await doStream();
      type Part = typeof result.stream extends ReadableStream<infer Item> ? Item : never;
      const masker = new TransformStream<Part, Part>({ transform: (part, to) => to.enqueue(maskPart(part)) });
      return { ...result, stream: result.stream.pipeThrough(masker) };
    },
  };
}
