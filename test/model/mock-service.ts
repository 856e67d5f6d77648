import type { ServerResponse } from 'node:http';
import { dice as createRandom } from '../chaos/dice.ts';
import { serveMcpRequest } from '../support/mcp-endpoint.ts';
import { startWorld } from '../support/world.ts';
import { getRunName } from './history.ts';
import type { HistoryEntry, Payment, ResponseKind, ToolName } from './history.ts';

const SUCCESSES: ResponseKind[] = ['ok', 'ok', 'ok', 'ok', 'ok', 'ok', 'held'];
const RESPONSES: Record<ToolName, ResponseKind[]> = {
  'http.post': [...SUCCESSES, 'false_check', 'false_check', '302', '307', '422', '422', '500', 'reset'],
  'bank.pay': [...SUCCESSES, 'is_error', 'is_error', 'is_error', 'reset'],
};

/** An HTTP and MCP service that appends each write to `history`. Its response depends only on `seed`, ref and count. */
export async function startMockService(seed: number, history: HistoryEntry[]) {
  const server = await startWorld();
  const requestCounts = new Map<string, number>();
  /** By ref, the function that lets a held request succeed. */
  const heldRequests = new Map<string, () => void>();

  async function receiveWrite(tool: ToolName, payment: Payment, idempotency_key: string, response: ServerResponse) {
    const { ref } = payment;
    requestCounts.set(ref, (requestCounts.get(ref) ?? 0) + 1);
    const kind = createRandom(seed, 'response', ref, requestCounts.get(ref)).pick(RESPONSES[tool]);
    history.push({ type: 'request', run: getRunName(ref), tool, payment, idempotency_key, response: kind });
    if (kind === 'reset') response.socket.resetAndDestroy();
    if (kind === 'held') await new Promise<void>((resolve) => heldRequests.set(ref, resolve));
    return kind;
  }

  server.on('/payments', async ({ json, headers }, response) => {
    const kind = await receiveWrite('http.post', json, headers['idempotency-key'], response);
    if (kind === 'reset') return;
    response.statusCode = Number(kind) || 200;
    response.setHeader('location', '/receipt');
    return { is_paid: kind !== 'false_check' };
  });
  server.on('/mcp', ({ json }, response) =>
    serveMcpRequest(
      response.req,
      response,
      json,
      async (payment, key) => (await receiveWrite('bank.pay', payment, key, response)) === 'is_error',
    ),
  );

  return {
    ...server,
    listHeldRefs: () => [...heldRequests.keys()].sort(),
    releaseRequest(ref: string) {
      heldRequests.get(ref)();
      heldRequests.delete(ref);
    },
  };
}
export type MockService = Awaited<ReturnType<typeof startMockService>>;
