import type { ServerResponse } from 'node:http';
import { Unavailable } from '../core/errors.ts';

const held = new Set<AbortController>();
let draining: Unavailable | undefined;

/** Fires once the client has gone, has had its answer, or must be let go because the server is stopping. */
export function closingOf(response: ServerResponse): AbortSignal {
  if (response.closed || draining) return AbortSignal.abort(draining);
  const closing = new AbortController();
  held.add(closing);
  response.once('close', () => {
    held.delete(closing);
    closing.abort();
  });
  return closing.signal;
}

/** Ends streams, and has held requests answer with what they know. Their clients carry on with another process. */
export function releaseHeldRequests(): void {
  draining = new Unavailable('This process is stopping. Send the request again.');
  for (const closing of held) closing.abort(draining);
}
