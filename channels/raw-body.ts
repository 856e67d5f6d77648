import { promisify } from 'node:util';
import express from 'express';
import type { NextFunction, Request, Response } from 'express';
import { LIMITS } from '../core/limits.ts';
import { yieldIfBusy } from '../store/time-slice.ts';
import { Lease, BufferBudget, UNMETERED_BYTES } from '../tools/buffer-budget.ts';

type BodyReader = (request: Request, response: Response, tenant?: string) => Promise<void>;

/** How long a sender that has shown no credential may hold a share of the budget. */
const UNAUTHENTICATED_READ_TIMEOUT_MS = 30_000;

/** For the request bodies that the process buffers at once. Those without a credential share one quarter. */
const bodyBudget = new BufferBudget({ total_bytes: 32 * 2 ** 20, group_bytes: 8 * 2 ** 20 });

/** The reader resolves when the event loop has time for the body. Give it `tenant` once the sender is authenticated. */
export function createBodyReader(limit: number): BodyReader {
  const read: BodyReader = promisify(express.raw({ type: () => true, limit }));
  return async (request, response, tenant) => {
    const { 'content-encoding': encoding, 'content-length': length } = request.headers;
    if (!encoding && Number(length) <= UNMETERED_BYTES) return read(request, response);

    const lease = new Lease(bodyBudget, { tenant_id: tenant ?? '', group_id: tenant ?? '' });
    const timer = tenant ? undefined : setTimeout(() => request.destroy(), UNAUTHENTICATED_READ_TIMEOUT_MS);
    const release = (): void => void lease.release();
    response.once('close', release);
    try {
      // The size after decompression is unknown until the end.
      if (encoding) await lease.reserve(limit);
      else {
        request.on('data', (chunk: Buffer) => {
          const reserved = lease.bytes < limit ? lease.reserve(chunk.length) : undefined;
          if (!reserved) return;
          request.pause();
          void reserved.then(() => request.resume());
        });
      }
      await read(request, response);
      await yieldIfBusy();
    } finally {
      clearTimeout(timer);
      release();
    }
  };
}

/** For a route that takes no token: reads a body of any type as it was sent, which is what a signature covers. */
export function rawBody(): <Params>(request: Request<Params>, response: Response, next: NextFunction) => void {
  const read = createBodyReader(LIMITS.request_bytes);
  return (request, response, next) => void read(request as Request, response).then(() => void next(), next);
}

/** What `rawBody` has read. */
export const bytesOf = ({ body }: Pick<Request, 'body'>): Buffer => (body as Buffer | undefined) ?? Buffer.alloc(0);
