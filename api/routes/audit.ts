import { once } from 'node:events';
import { pipeline } from 'node:stream/promises';
import { Event, EventQuery, StreamQuery } from '../../core/audit/events.ts';
import { PublicKey, Receipt, ReceiptQuery } from '../../core/audit/receipts.ts';
import { Verification } from '../../core/audit/verify.ts';
import { parseShape } from '../../core/documents/shape.ts';
import { Cursor, pageOf } from '../../core/pages.ts';
import { followEvents, listEvents } from '../../services/audit/events.ts';
import { exportReceipts, listPublicKeys, listReceipts, verifyReceipts } from '../../services/audit/receipts.ts';
import { closingOf } from '../closing.ts';
import { route } from '../route.ts';
import type { Call } from '../route.ts';

async function streamEvents({
  tenant,
  caller,
  query,
  response,
  reauthenticate,
}: Call<unknown, StreamQuery, unknown>): Promise<void> {
  const signal = closingOf(response);
  const resumed = response.req.get('last-event-id');
  const cursor = resumed ? parseShape('Last-Event-ID', Cursor, resumed) : query.cursor;
  const { from, batches } = await followEvents(tenant, caller, { ...query, cursor }, signal);
  response.writeHead(200, { 'content-type': 'text/event-stream', 'x-accel-buffering': 'no', 'tollgate-cursor': from });
  response.write(': ready\n\n');
  for await (const events of batches) {
    await reauthenticate();
    const frames = events.map((event) => `id: ${event.seq}\ndata: ${JSON.stringify(event)}\n\n`).join('');
    if (!response.write(frames || ': alive\n\n')) await once(response, 'drain', { signal });
  }
}

export const auditRoutes = [
  route({
    id: 'listEvents',
    method: 'get',
    path: '/events',
    summary: 'List events, oldest first',
    query: EventQuery,
    answer: pageOf(Event),
    handle: ({ tenant, caller, query }) => listEvents(tenant, caller, query),
  }),
  route({
    id: 'streamEvents',
    method: 'get',
    path: '/events/stream',
    summary: 'Follow events from now, or after Last-Event-ID or `cursor`',
    query: StreamQuery,
    answer: 'text/event-stream',
    handle: streamEvents,
  }),
  route({
    id: 'listReceipts',
    method: 'get',
    path: '/receipts',
    summary: 'List receipts',
    query: ReceiptQuery,
    answer: pageOf(Receipt),
    handle: ({ tenant, caller, query }) => listReceipts(tenant, caller, query),
  }),
  route({
    id: 'exportReceipts',
    method: 'get',
    path: '/receipts/export',
    summary: 'Export every receipt as JSON lines, with a signed trailer',
    answer: 'application/jsonl',
    async handle({ tenant, caller, response }) {
      await pipeline(await exportReceipts(tenant, caller), response.type('application/jsonl'));
    },
  }),
  route({
    id: 'verifyReceipts',
    method: 'get',
    path: '/receipts/verification',
    summary: 'Check every hash, link and signature of the stored chain',
    answer: Verification,
    handle: ({ tenant, caller, response }) => verifyReceipts(tenant, caller, closingOf(response)),
  }),
  route({
    id: 'listReceiptKeys',
    method: 'get',
    path: '/receipts/keys',
    summary: 'List the public keys that verify receipts',
    answer: pageOf(PublicKey),
    handle: ({ tenant, caller }) => listPublicKeys(tenant, caller),
  }),
];
