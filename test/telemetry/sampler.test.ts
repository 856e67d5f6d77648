import { ROOT_CONTEXT, SpanKind, trace, TraceFlags } from '@opentelemetry/api';
import { SamplingDecision } from '@opentelemetry/sdk-trace';
import { createSampler } from '../../workers/telemetry/tracer-provider.ts';

const TRACE_ID = '0af7651916cd43dd8448eb211c80319c';
const createParentContext = (traceFlags: number) =>
  trace.setSpanContext(ROOT_CONTEXT, { traceId: TRACE_ID, spanId: 'b7ad6b7169203331', traceFlags, isRemote: true });
const CONTEXTS = [ROOT_CONTEXT, createParentContext(TraceFlags.SAMPLED), createParentContext(TraceFlags.NONE)];

// Each expected list is for a root span, a child of a sampled span and a child of an unsampled span.
it.each([
  ['', '', [true, true, false]],
  ['unknown', '0', [true, true, false]],
  ['always_on', '', [true, true, true]],
  ['always_off', '', [false, false, false]],
  ['traceidratio', '0', [false, false, false]],
  ['traceidratio', '-1', [true, true, true]],
  ['traceidratio', 'half', [true, true, true]],
  ['parentbased_always_off', '', [false, true, false]],
  ['parentbased_traceidratio', '0', [false, true, false]],
  ['parentbased_traceidratio', '', [true, true, false]],
])('samples with OTEL_TRACES_SAMPLER=%j and OTEL_TRACES_SAMPLER_ARG=%j', (name, argument, expected) => {
  Object.assign(process.env, { OTEL_TRACES_SAMPLER: name, OTEL_TRACES_SAMPLER_ARG: argument });
  const sampler = createSampler();
  const results = CONTEXTS.map((parent) => sampler.shouldSample(parent, TRACE_ID, 'span', SpanKind.INTERNAL, {}, []));
  expect(results.map(({ decision }) => decision === SamplingDecision.RECORD_AND_SAMPLED)).toEqual(expected);
});
