import { AsyncResource } from 'node:async_hooks';
import type { RequestListener } from 'node:http';
import type { Logger } from 'pino';
import type { Tenant } from '../../services/tenant.ts';
import type { Transaction } from '../../store/transaction.ts';
import type { OnStop } from '../shutdown.ts';
import { exchangeOf, isProbe } from './requests.ts';
import { metricsAddress, traceProtocol } from './settings.ts';

/** Metrics, traces and the log of requests each watch the server in these two ways. */
export interface Observer {
  /** Gives what to do with each of the tenant's committed writes. */
  watch?: (tenant: Tenant) => (tx: Transaction) => void;
  observe: (app: RequestListener) => RequestListener;
}

export interface Telemetry {
  watch: (tenant: Tenant) => void;
  observe: (app: RequestListener) => RequestListener;
  /** Those watched, by id. */
  tenants: ReadonlyMap<string, Tenant>;
  /** Where Temporal's SDK is to serve its own metrics, for ours to fetch. */
  sdk_metrics_address?: string;
}

/** What is off is not loaded, and adds nothing to a request or a commit. */
export async function openTelemetry(log: Logger, roles: readonly string[], onStop: OnStop): Promise<Telemetry> {
  const [address, protocol] = [metricsAddress(), traceProtocol()];
  const metrics = address && (await (await import('./metrics.ts')).serveMetrics(address, log, roles, onStop));
  const traces = protocol && (await (await import('./traces.ts')).exportTraces(protocol, log, roles, onStop));
  const requests = log.isLevelEnabled('debug') ? requestLog(log) : undefined;
  const observers: Observer[] = [requests, metrics, traces].filter((observer) => observer !== undefined);
  const tenants = new Map<string, Tenant>();

  return {
    tenants,
    sdk_metrics_address: metrics?.sdk_address,
    observe: (app) => observers.reduce((inner, { observe }) => observe(inner), app),
    watch(tenant) {
      tenants.set(tenant.store.tenant_id, tenant);
      for (const witness of observers.flatMap(({ watch }) => watch?.(tenant) ?? [])) {
        tenant.store.witnesses.push((tx) => {
          try {
            witness(tx);
          } catch (err) {
            tenant.log.warn({ err }, 'A write is missing from the metrics or the traces');
          }
        });
      }
    },
  };
}

const requestLog = (log: Logger): Observer => ({
  observe: (app) => (request, response) => {
    const began = performance.now();
    const report = (): void =>
      log.debug({ ...exchangeOf(request, response), ms: Math.round(performance.now() - began) }, 'A request ended');
    if (!isProbe(request)) response.on('close', AsyncResource.bind(report));
    app(request, response);
  },
});
