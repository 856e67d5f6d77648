import { subscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { createServer } from 'node:http';
import getPort from 'get-port';
import type { Logger } from 'pino';
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import { messageOf, Refusal } from '../../core/errors.ts';
import { outcomeStoreFailures } from '../../services/calls/store-outcome.ts';
import type { OutcomeStoreFailure } from '../../services/calls/store-outcome.ts';
import type { Tenant } from '../../services/tenant.ts';
import type { OutboundCall } from '../../tools/egress/egress.ts';
import { VERSION } from '../package.ts';
import type { OnStop } from '../shutdown.ts';
import { commitCounters } from './counters.ts';
import { storeGauges } from './gauges.ts';
import { exchangeOf } from './requests.ts';
import type { Address } from './settings.ts';
import type { Observer } from './telemetry.ts';

const SDK_PATIENCE_MS = 2000;

/** Serves `/metrics` on a port of its own, as it has no token and names every tenant. */
export async function serveMetrics(
  { host, port }: Address,
  log: Logger,
  roles: readonly string[],
  onStop: OnStop,
): Promise<Observer & { sdk_address: string }> {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  // Prometheus keeps `_total` for counters. These three are gauges, and each is the sum of another.
  for (const kind of ['handles', 'requests', 'resources']) registry.removeSingleMetric(`nodejs_active_${kind}_total`);
  const help = 'Always 1, once for each role of this process';
  const info = new Gauge({ name: 'tollgate_info', help, labelNames: ['version', 'role'], registers });
  for (const role of roles) info.set({ version: VERSION, role }, 1);

  const tenants: Tenant[] = [];
  const [countFor, readStores] = [commitCounters(registry), storeGauges(registry, tenants)];
  // The SDK's metrics live in its Rust core, which serves them itself at no cost to the event loop.
  const sdk_address = `127.0.0.1:${await getPort({ host: '127.0.0.1' })}`;

  async function scrape(): Promise<string> {
    const sdk = fetch(`http://${sdk_address}/metrics`, { signal: AbortSignal.timeout(SDK_PATIENCE_MS) })
      .then((answer) => answer.text())
      // It is not there until the process has connected to Temporal.
      .catch(() => '');
    await readStores();
    return `${await registry.metrics()}\n${await sdk}`;
  }

  const server = createServer(({ url = '' }, response) => {
    if (url.split('?')[0] !== '/metrics') return void response.writeHead(404).end('Metrics are at /metrics.\n');
    scrape().then(
      (text) => response.setHeader('content-type', registry.contentType).end(text),
      (err: unknown) => {
        log.error({ err }, 'A scrape failed');
        response.writeHead(500).end();
      },
    );
  });
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    throw new Refusal('conflict', `Tollgate cannot listen at TOLLGATE_METRICS_ADDRESS: ${messageOf(error)}.`);
  });
  onStop(() => server.close().closeAllConnections());
  countOutboundRequests(registry);
  countOutcomeStoreFailures(registry);

  return {
    sdk_address,
    observe: requestMetrics(registry),
    watch(tenant) {
      tenants.push(tenant);
      // The port stays open through a drain, and the store closes before it.
      onStop(() => tenants.splice(tenants.indexOf(tenant), 1));
      return countFor(tenant.store.tenant_name);
    },
  };
}

function requestMetrics(registry: Registry): Observer['observe'] {
  const requests = new Counter({
    name: 'tollgate_http_requests_total',
    help: 'HTTP requests that have ended. Status 499 means that the caller left first',
    labelNames: ['tenant', 'method', 'route', 'status'],
    registers: [registry],
  });
  const durations = new Histogram({
    name: 'tollgate_http_request_duration_seconds',
    help: 'The time to the end of the answer, with any time for which the caller asked to wait',
    labelNames: ['tenant', 'method', 'route'],
    buckets: [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30],
    registers: [registry],
  });
  return (app) => (request, response) => {
    const began = performance.now();
    response.on('close', () => {
      const exchange = exchangeOf(request, response);
      const { tenant, method, route } = exchange;
      requests.inc(exchange);
      durations.observe({ tenant, method, route }, (performance.now() - began) / 1000);
    });
    app(request, response);
  };
}

function countOutboundRequests(registry: Registry): void {
  const requests = new Counter({
    name: 'tollgate_outbound_requests_total',
    help: 'Requests to tools, models, relays and callbacks',
    labelNames: ['tenant', 'purpose', 'outcome'],
    registers: [registry],
  });
  subscribe('tollgate:egress', (call) => {
    const { tenant, purpose, outcome } = call as OutboundCall;
    requests.inc({ tenant, purpose, outcome });
  });
}

function countOutcomeStoreFailures(registry: Registry): void {
  const failures = new Counter({
    name: 'tollgate_outcome_store_failures_total',
    help: 'Failed attempts to store the outcome of a call',
    labelNames: ['tenant', 'kind'],
    registers: [registry],
  });
  outcomeStoreFailures.subscribe((failure) => failures.inc({ ...(failure as OutcomeStoreFailure) }));
}
