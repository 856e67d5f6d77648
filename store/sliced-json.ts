import { parseJson } from '../core/json.ts';
import { yieldIfBusy } from './time-slice.ts';

/** In characters. The slowest text, which has only long numbers, takes about 20 ms per chunk. */
const CHUNK_LENGTH = 256 * 1024;
/** Each level scans its text again, so values nested deeper than this are parsed whole. */
const MAX_SPLIT_DEPTH = 8;

const [QUOTE, BACKSLASH, COMMA, OPEN_BRACKET, CLOSE_BRACKET, OPEN_BRACE, CLOSE_BRACE] = Buffer.from('"\\,[]{}');
const LEADING_KEY = /^[ \t\r\n]*("[^"\\]*(?:\\.[^"\\]*)*")[ \t\r\n]*:/;
const CONTAINER_START = /^[ \t\r\n]*[[{]/;

/** The indexes of the commas between the members in `body`, with a yield after each `chunk_length` characters. */
function* scanSeparators(body: string, chunk_length: number): Generator<number[]> {
  let [index, depth, isInString] = [0, 0, false];
  while (index < body.length) {
    const separators: number[] = [];
    for (const end = Math.min(index + chunk_length, body.length); index < end; index++) {
      const code = body.charCodeAt(index);
      if (code === QUOTE) isInString = !isInString;
      else if (isInString) index += code === BACKSLASH ? 1 : 0;
      else if (code === OPEN_BRACKET || code === OPEN_BRACE) depth++;
      else if (code === CLOSE_BRACKET || code === CLOSE_BRACE) depth--;
      else if (code === COMMA && depth === 0) separators.push(index);
    }
    yield separators;
  }
}

/** Splits a container's `body` between members. A part longer than `chunk_length` is a single member. */
async function splitMembers(body: string, chunk_length: number): Promise<string[]> {
  const parts: string[] = [];
  let [start, previous] = [0, -1];
  const addBoundary = (index: number): void => {
    if (index - start > chunk_length && previous >= start) {
      parts.push(body.slice(start, previous));
      start = previous + 1;
    }
    previous = index;
  };
  for (const separators of scanSeparators(body, chunk_length)) {
    separators.forEach(addBoundary);
    await yieldIfBusy();
  }
  addBoundary(body.length);
  return [...parts, body.slice(start)];
}

async function parseValue(text: string, chunk_length: number, depth: number): Promise<unknown> {
  await yieldIfBusy();
  const opening = text.length > chunk_length && depth < MAX_SPLIT_DEPTH ? CONTAINER_START.exec(text)?.[0] : undefined;
  if (!opening) return parseJson(text);
  const isArray = opening.endsWith('[');
  const end = text.lastIndexOf(isArray ? ']' : '}');
  if (end < 0 || /[^ \t\r\n]/.test(text.slice(end + 1))) throw new SyntaxError('The container is not closed.');

  // The items of an array, or the entries of an object.
  const members: unknown[] = [];
  for (const part of await splitMembers(text.slice(opening.length, end), chunk_length)) {
    await yieldIfBusy();
    if (part.trim() === '') throw new SyntaxError('A member is missing.');
    if (part.length <= chunk_length) {
      const parsed = isArray ? (parseJson(`[${part}]`) as unknown[]) : Object.entries(parseJson(`{${part}}`) as object);
      for (const member of parsed) members.push(member);
    } else {
      const [prefix = '', key = ''] = isArray ? [] : (LEADING_KEY.exec(part) ?? []);
      const value = await parseValue(part.slice(prefix.length), chunk_length, depth + 1);
      members.push(isArray ? value : [JSON.parse(key), value]);
    }
  }
  return isArray ? members : Object.fromEntries(members as [string, unknown][]);
}

/** `parseJson` for text that may be megabytes long. It yields to the event loop between chunks of `chunk_length`. */
export async function parseJsonInSlices(text: string, chunk_length = CHUNK_LENGTH): Promise<unknown> {
  if (text.length <= chunk_length) return parseJson(text);
  // For invalid text, `parseJson` throws the error with its position in `text`.
  const value = await parseValue(text, chunk_length, 0).catch(() => parseJson(text));
  await yieldIfBusy();
  return value;
}
