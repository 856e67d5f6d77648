import { hostname } from 'node:os';
import { context, ROOT_CONTEXT, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import type { Span, Tracer as OtelTracer } from '@opentelemetry/api';
import { setGlobalErrorHandler } from '@opentelemetry/core';
import {
  defaultResource,
  detectResources,
  resourceAttributesEnvDetector,
  resourceFromAttributes,
  serviceNameEnvDetector,
} from '@opentelemetry/resources';
import type { Logger } from 'pino';
import { codeOf, messageOf, Refusal } from '../../core/errors.ts';
import { tracing } from '../../services/spans.ts';
import type { Attributes, Tracer } from '../../services/spans.ts';
import { ToolFailure } from '../../tools/tool.ts';
import { atMost } from '../chores.ts';
import { VERSION } from '../package.ts';
import type { OnStop } from '../shutdown.ts';
import { logContext } from './log.ts';
import { exchangeOf, isProbe } from './requests.ts';
import type { Protocol } from './settings.ts';
import { contextOf, followStories, originOf } from './stories.ts';
import type { Observer } from './telemetry.ts';
import { startTracerProvider } from './tracer-provider.ts';

/** A collector that is down must not hold up a shutdown. */
const FLUSH_MS = 2000;

/** The exporter reads its own `OTEL_EXPORTER_OTLP_*` variables: endpoint, headers and timeout. */
export async function exportTraces(
  protocol: Protocol,
  log: Logger,
  roles: readonly string[],
  onStop: OnStop,
): Promise<Observer> {
  const { OTLPTraceExporter } = await (protocol === 'http/json'
    ? import('@opentelemetry/exporter-trace-otlp-http')
    : import('@opentelemetry/exporter-trace-otlp-proto'));
  const own = resourceFromAttributes({
    'service.name': 'tollgate',
    'service.version': VERSION,
    'service.instance.id': `${hostname()}:${process.pid}`,
    'tollgate.role': roles.join(),
  });
  const detected = detectResources({ detectors: [resourceAttributesEnvDetector, serviceNameEnvDetector] });
  const provider = startTracerProvider(defaultResource().merge(own).merge(detected), new OTLPTraceExporter());
  const complain = (error: unknown): void =>
    context.with(ROOT_CONTEXT, () =>
      log.warn(`Traces could not be sent: ${messageOf(error) || String(codeOf(error))}`),
    );
  setGlobalErrorHandler(complain);
  onStop(() => atMost(FLUSH_MS, provider.shutdown().catch(complain)));

  const tracer = provider.getTracer('tollgate', VERSION);
  tracing.span = spansBy(tracer);
  logContext.fields = () => {
    const { traceId: trace_id, spanId: span_id } = trace.getActiveSpan()?.spanContext() ?? {};
    return { trace_id, span_id };
  };
  return { observe: requestSpans(tracer), watch: (tenant) => followStories(tracer, tenant) };
}

function end(span: Span, attributes: Attributes = {}): void {
  if (attributes['error.type']) span.setStatus({ code: SpanStatusCode.ERROR });
  span.setAttributes(attributes).end();
}

/** Only the kind of an error is told, as its message may quote arguments. */
const kindOf = (error: unknown): string =>
  error instanceof ToolFailure ? error.kind : error instanceof Refusal ? error.type : '_OTHER';

const spansBy =
  (tracer: OtelTracer): Tracer =>
  async ({ name, attributes, story, is_call, ending }, work) => {
    const parent = is_call ? context.active() : contextOf(story && (await originOf(story)));
    const kind = is_call ? SpanKind.CLIENT : SpanKind.INTERNAL;
    return tracer.startActiveSpan(name, { attributes, kind }, parent, async (span) => {
      try {
        const result = await work();
        end(span, ending?.(result));
        return result;
      } catch (error) {
        end(span, { 'error.type': kindOf(error) });
        throw error;
      }
    });
  };

const requestSpans =
  (tracer: OtelTracer): Observer['observe'] =>
  (app) =>
  (request, response) => {
    if (isProbe(request)) return context.with(ROOT_CONTEXT, app, null, request, response);
    const { traceparent, tracestate } = request.headers;
    tracer.startActiveSpan('HTTP', { kind: SpanKind.SERVER }, contextOf(traceparent, tracestate), (span) => {
      response.on('close', () => {
        const { tenant, method, route, status } = exchangeOf(request, response);
        end(span.updateName(`${method} ${route}`), {
          'tollgate.tenant': tenant,
          'http.request.method': method,
          'http.route': route,
          'http.response.status_code': status,
          'error.type': status >= 500 ? String(status) : undefined,
        });
      });
      app(request, response);
    });
  };
