import { deserializeMessage, ProtocolErrorCode } from '@modelcontextprotocol/client';
import type { JSONRPCMessage } from '@modelcontextprotocol/client';
import type { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { messageOf } from '../../core/errors.ts';
import type { NumberMask } from '../../core/exact-json.ts';
import { tooLarge } from '../../core/json.ts';
import { requireBoundedResult } from '../../core/json-size.ts';
import { LIMITS } from '../../core/limits.ts';

const NEWLINE = 0x0a;
/** How much of each end of an oversized message is kept, to find its id. */
const EDGE_BYTES = 200;
const LEADING_ID =
  /^\s*\{\s*(?:"jsonrpc"\s*:\s*"2\.0"\s*,\s*)?"id"\s*:\s*(\d+)\s*,\s*(?:"jsonrpc"\s*:\s*"2\.0"\s*,\s*)?"(?:result|error)"/;
const TRAILING_ID = /,\s*"id"\s*:\s*(\d+)\s*(?:,\s*"jsonrpc"\s*:\s*"2\.0"\s*)?\}\s*$/;

/** An error response in place of the message with these ends. With no id, its call is left to time out. */
function createErrorLine(head: string, tail: string, error: unknown): string {
  const id = (LEADING_ID.exec(head) ?? TRAILING_ID.exec(tail))?.[1];
  if (id === undefined) return '';
  return JSON.stringify({
    jsonrpc: '2.0',
    id: Number(id),
    error: { code: ProtocolErrorCode.InternalError, message: messageOf(error) },
  });
}

/**
 * The SDK's `ReadBuffer`, except that it masks the numbers which `JSON.parse` would round, and that an oversized message
 * fails its own call. The SDK would close the transport, and fail every call in flight.
 */
class StdioReader {
  #lines: string[] = [];
  #chunks: Buffer[] = [];
  #byteCount = 0;

  constructor(private readonly numbers: NumberMask) {}

  append(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.#appendPart(chunk.subarray(start, end));
      this.#lines.push(this.#takeLine());
      start = end + 1;
    }
    this.#appendPart(chunk.subarray(start));
  }

  #appendPart(part: Buffer): void {
    this.#chunks.push(part);
    this.#byteCount += part.length;
    if (this.#byteCount <= LIMITS.mcp_message_bytes) return;
    const bytes = Buffer.concat(this.#chunks);
    this.#chunks = [bytes.subarray(0, EDGE_BYTES), bytes.subarray(-EDGE_BYTES)];
  }

  #takeLine(): string {
    const line = Buffer.concat(this.#chunks.splice(0)).toString();
    const isOversized = this.#byteCount > LIMITS.mcp_message_bytes;
    this.#byteCount = 0;
    try {
      if (isOversized) throw tooLarge('The response', LIMITS.mcp_message_bytes);
      requireBoundedResult('The response', line);
      return line;
    } catch (error) {
      return createErrorLine(line.slice(0, EDGE_BYTES), line.slice(-EDGE_BYTES), error);
    }
  }

  readMessage(): JSONRPCMessage | null {
    for (let line = this.#lines.shift(); line !== undefined; line = this.#lines.shift()) {
      try {
        return deserializeMessage(this.numbers.mask(line));
      } catch (error) {
        // Some servers also log to stdout.
        if (!(error instanceof SyntaxError)) throw error;
      }
    }
    return null;
  }

  clear(): void {
    this.#lines = [];
    this.#chunks = [];
    this.#byteCount = 0;
  }
}

/**
 * The SDK has no option for this, and it probes the protocol version differently for a subclass of its transport. So
 * this replaces a private field, and fails if a new release has none by that name.
 */
export function installStdioReader(transport: StdioClientTransport, numbers: NumberMask): StdioClientTransport {
  if (!Object.hasOwn(transport, '_readBuffer')) throw new Error('StdioClientTransport has no _readBuffer to replace.');
  return Object.assign(transport, { _readBuffer: new StdioReader(numbers) });
}
