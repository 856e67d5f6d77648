import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { serveMcpRequest } from '../support/mcp-endpoint.ts';
import { dice } from './dice.ts';
import type { Payment } from './evidence.ts';

type Failure = [response: Payment['response'], state: Payment['state']];

const SERVER_ERRORS: Failure[] = [
  ['500', 'made'],
  ['500', 'declined'],
];
const HTTP_FAILURES: Failure[] = [
  ['422', 'declined'],
  ['302', 'made'],
  ['false_check', 'made'],
];
const MCP_FAILURES: Failure[] = [
  ['is_error', 'made'],
  ['is_error', 'declined'],
];

/** The probability that request `number` of a payment fails, and the ways in which it may. */
function getFailureModes(path: string, ref: string, number: number): [number, Failure[]] {
  // These steps' first requests always fail, so that even a short run has operator retries.
  const isFirstOfRetriedStep = number === 1 && /\.(mcp|retried)$/.test(ref);
  if (path === '/mcp') return [isFirstOfRetriedStep ? 1 : 0.35, MCP_FAILURES];
  return isFirstOfRetriedStep ? [1, HTTP_FAILURES] : [0.04, SERVER_ERRORS];
}

/**
 * The outside service. It ignores idempotency keys, so a payment that is sent twice is made twice, and it finishes a
 * payment whose sender has gone. Each quote differs, so arguments that were rendered again would show.
 */
export async function startBank(seed: number) {
  const payments: Payment[] = [];
  const byRef = new Map<string, Payment[]>();
  const news = new EventEmitter();
  let quotes = 0;
  let tellersAway: Promise<unknown> | undefined;

  async function pay(path: string, json: any): Promise<Payment['response']> {
    const payment: Payment = { path, json, at: Date.now(), state: 'under_way' };
    const tries = [...(byRef.get(json.ref) ?? []), payment];
    byRef.set(json.ref, tries);
    payments.push(payment);
    news.emit('payment');
    const { chance, between, pick } = dice(seed, 'bank', json.ref, tries.length);
    // A slow one outlasts its stretch, and is then watched from whichever process Temporal chooses.
    await Promise.all([sleep(chance(0.2) ? between(300, 2500) : between(0, 20)), tellersAway]);
    const [failureRate, failures] = getFailureModes(path, json.ref, tries.length);
    [payment.response, payment.state] = chance(failureRate) ? pick(failures) : ['ok', 'made'];
    return payment.response;
  }

  const server = createServer(async (request, response) => {
    const answer = (status: number, json: object) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(json));
    const { pathname, searchParams } = new URL(request.url, 'http://bank');
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    if (pathname === '/mcp') {
      const payByMcp = async (json: object) => (await pay(pathname, json)) === 'is_error';
      await serveMcpRequest(request, response, body && JSON.parse(body), payByMcp);
    } else if (request.method === 'POST') {
      const kind = await pay(request.url, JSON.parse(body));
      answer(Number(kind) || 200, { is_paid: kind === 'ok' });
    } else if (pathname === '/quote') answer(200, { amount: ++quotes });
    else
      answer(
        200,
        (byRef.get(searchParams.get('ref')) ?? []).map(({ state }) => state),
      );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;

  return {
    port,
    payments,
    /** What became of each try of a payment, as a person would ask it. */
    statement: async (ref: string): Promise<Payment['state'][]> =>
      (await fetch(`http://127.0.0.1:${port}/payments?ref=${ref}`)).json() as any,
    /** Does `strike` while a payment is under way, or after a while if none comes. */
    async midPayment(strike: () => unknown): Promise<void> {
      await (tellersAway = once(news, 'payment', { signal: AbortSignal.timeout(2000) })
        .catch(() => undefined)
        .then(strike));
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
export type Bank = Awaited<ReturnType<typeof startBank>>;
