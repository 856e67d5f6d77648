import type { Request, Response } from 'express';
import { bytesOf, createBodyReader } from '../channels/raw-body.ts';
import { decodeText } from '../core/documents/text.ts';
import { invalid, messageOf, Refusal } from '../core/errors.ts';
import { inexactValues, parseJson } from '../core/json.ts';
import { requireBoundedRequest } from '../core/json-size.ts';
import { LIMITS } from '../core/limits.ts';
import { yieldToPendingIo } from '../store/time-slice.ts';
import { UNMETERED_BYTES } from '../tools/buffer-budget.ts';

/** For a handler to call once the request is admitted, so that a stranger's body is never read. */
export function textReader(
  limit: number = LIMITS.request_bytes,
): (request: Request, response: Response) => Promise<string> {
  const read = createBodyReader(limit);
  return async (request, response) => {
    await read(request, response, response.locals.tenant as string);
    return decodeText('The request', bytesOf(request));
  };
}

export function jsonOf(text: string): unknown {
  requireBoundedRequest(text);
  try {
    return parseJson(text.trim() || '{}');
  } catch (error) {
    throw new Refusal('malformed', `The request is not valid JSON: ${messageOf(error)}.`);
  }
}

/** Refuses a value that would not be stored as it was sent. */
export async function exactJsonOf(text: string): Promise<unknown> {
  const json = jsonOf(text);
  if (text.length > UNMETERED_BYTES) await yieldToPendingIo();
  const problems = inexactValues(json);
  if (problems.length > 0) throw invalid('The request', problems.slice(0, LIMITS.problems));
  return json;
}
