import { EventSourceParserStream } from 'eventsource-parser/stream';
import type { Event, StreamQuery } from '../../core/audit/events.ts';
import { parseJson } from '../../core/exact-json.ts';
import { TollgateError } from './transport.ts';
import type { Transport } from './transport.ts';

const RECONNECT_MS = 500;

/** Once connected, it reconnects after any outage and resumes where it was, so it misses and repeats nothing. */
export async function* streamEvents(
  transport: Transport,
  query: StreamQuery,
  signal?: AbortSignal,
  onConnection?: (isConnected: boolean) => void,
): AsyncGenerator<Event> {
  let { cursor } = query;
  let hasConnected = false;
  while (!signal?.aborted) {
    try {
      const response = await transport.send('GET', '/events/stream', { query: { ...query, cursor }, signal });
      hasConnected = true;
      cursor ??= response.headers.get('tollgate-cursor') ?? undefined;
      onConnection?.(true);
      const messages = response.body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
      for await (const { id, data } of messages ?? []) {
        cursor = id;
        yield parseJson(data) as Event;
      }
    } catch (error) {
      if (signal?.aborted) return;
      const refused =
        error instanceof TollgateError && error.status >= 400 && error.status < 500 && error.status !== 429;
      if (refused || !hasConnected) throw error;
    }
    onConnection?.(false);
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
  }
}
