import type { IncomingHttpHeaders } from 'node:http';
import type { Dispatcher } from 'undici';
import { tooLarge } from '../../core/json.ts';
import { LIMITS } from '../../core/limits.ts';
import { currentLease } from '../buffer-budget.ts';

export interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  bytes: Buffer;
}

export type Outgoing = Pick<Dispatcher.DispatchOptions, 'method' | 'headers' | 'body'>;

/** One request and its whole answer. It uses undici's handler interface, as streams would double the cost of a small read. */
export function exchange(agent: Dispatcher, url: URL, request: Outgoing, signal: AbortSignal): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const lease = currentLease.getStore();
    let head: Omit<Answer, 'bytes'>;
    agent.dispatch(
      // `idempotent: false` keeps undici from ever sending a request again by itself.
      { ...request, origin: url.origin, path: url.pathname + url.search, idempotent: false },
      {
        onRequestStart(controller) {
          const abort = (): void => {
            controller.abort(signal.reason as Error);
          };
          if (signal.aborted) abort();
          else signal.addEventListener('abort', abort, { once: true });
        },
        onResponseStart(_, status, headers) {
          head = { status, headers };
        },
        onResponseData(controller, chunk) {
          size += chunk.length;
          if (size > LIMITS.value_bytes) return void controller.abort(tooLarge('The answer', LIMITS.value_bytes));
          chunks.push(chunk);
          const reserved = lease?.reserve(chunk.length);
          if (!reserved) return;
          controller.pause();
          void reserved.then(() => void controller.resume());
        },
        onResponseEnd() {
          resolve({ ...head, bytes: Buffer.concat(chunks.splice(0)) });
        },
        onResponseError(_, error) {
          reject(error);
        },
      },
    );
  });
}
