import { randomUUID } from 'node:crypto';
import type { Server } from '../support/server.ts';
import { eventually } from '../support/wait.ts';

export const SECRET = 'a-secret-for-tests';
export const PAYMENTS = { scheme: 'bearer', secret: SECRET, key: '${{ body.order }}' };

export const unique = () => `k-${randomUUID()}`;

export const deliver = (server: Server, body: unknown, { id = undefined as string, webhook = 'payments' } = {}) =>
  server.request('POST', `/webhooks/${webhook}`, { body, token: SECRET, headers: id ? { 'idempotency-key': id } : {} });

/** The run's open wait, once it has one. */
export const waitOf = (server: Server, run_id: string, step_id?: string) =>
  eventually(async () =>
    (await server.admin.waits.list({ run_id, status: 'waiting' })).items.find(
      (wait) => wait.step_id === (step_id ?? wait.step_id),
    ),
  );

export const eventsOf = async (server: Server, type: string, run_id?: string) =>
  (await server.admin.events.list({ type, run_id, limit: 500 })).items.sort((a, b) => a.seq - b.seq);

export const refusalOf = (request: Promise<unknown>) =>
  request.then(
    () => undefined,
    (error) => error.problem,
  );
