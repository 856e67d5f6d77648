import { Refusal } from '../../core/errors.ts';
import { setting } from '../config/places.ts';

export interface Address {
  host: string;
  port: number;
}

/** Undefined means that metrics are off. A port alone stays on this machine. */
export function metricsAddress(): Address | undefined {
  const given = setting('TOLLGATE_METRICS_ADDRESS');
  if (given === undefined) return undefined;
  const [, bracketed, plain, digits] = /^(?:\[([\da-f:.]+)\]:|([\w.-]+):)?(\d+)$/i.exec(given) ?? [];
  const port = Number(digits);
  if (port > 0 && port < 65_536) return { host: bracketed ?? plain ?? '127.0.0.1', port };
  throw new Refusal('invalid', `TOLLGATE_METRICS_ADDRESS is ${given}. Give a host and a port, such as 0.0.0.0:9464.`);
}

export type Protocol = 'http/protobuf' | 'http/json';

const otlp = (name: string): string | undefined =>
  setting(`OTEL_EXPORTER_OTLP_TRACES_${name}`) ?? setting(`OTEL_EXPORTER_OTLP_${name}`);

/** Undefined means that traces are off, as they are until an endpoint or the exporter is named. */
export function traceProtocol(): Protocol | undefined {
  const endpoint = otlp('ENDPOINT');
  const exporter = setting('OTEL_TRACES_EXPORTER') ?? (endpoint ? 'otlp' : 'none');
  if (exporter === 'none' || setting('OTEL_SDK_DISABLED')?.toLowerCase() === 'true') return undefined;
  if (exporter !== 'otlp') throw new Refusal('invalid', `OTEL_TRACES_EXPORTER must be otlp or none, not ${exporter}.`);
  // The exporter would pass over a mistyped endpoint in silence, and send to its default one.
  if (endpoint !== undefined && !(/^https?:\/\//i.test(endpoint) && URL.canParse(endpoint)))
    throw new Refusal('invalid', 'The OTLP endpoint must be a URL, such as http://collector:4318.');
  const protocol = otlp('PROTOCOL') ?? 'http/protobuf';
  if (protocol === 'http/protobuf' || protocol === 'http/json') return protocol;
  throw new Refusal(
    'invalid',
    `Tollgate sends traces as http/protobuf or http/json, not ${protocol}. Set OTEL_EXPORTER_OTLP_TRACES_PROTOCOL.`,
  );
}
