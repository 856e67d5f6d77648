import type { Model } from '../core/agents/schema.ts';
import type { Config } from '../core/config/schema.ts';
import type { Kind } from '../store/origins.ts';
import type { Store } from '../store/store.ts';
import { egressOf } from '../tools/egress/egress.ts';
import type { ModelAnswer, ModelRequest } from '../tools/models/model.ts';
import type { CallContext } from '../tools/tool.ts';

/** Names, ids and counts. Never an argument, a result or an error's message. */
export type Attributes = Record<string, string | number | undefined>;

/** A run, a goal or an approval. All that is done for it joins the trace in which it began. */
export interface Story {
  store: Store;
  kind: Kind;
  id: string;
}

export interface SpanFacts<T> {
  name: string;
  attributes: Attributes;
  story?: Story;
  /** A call is a child of the present span. Anything else joins its story, or begins a trace. */
  is_call?: true;
  ending?: (result: T) => Attributes;
}

export type Tracer = <T>(facts: SpanFacts<T>, work: () => Promise<T>) => Promise<T>;

/** One for the process, as OpenTelemetry's is. Until a server sets it, a span is only its work. */
export const tracing: { span: Tracer } = { span: (_facts, work) => work() };

export const inToolSpan = <T>(name: string, { run_id, step_id }: CallContext, call: () => Promise<T>): Promise<T> =>
  tracing.span(
    {
      name: `execute_tool ${name}`,
      is_call: true,
      attributes: {
        'gen_ai.operation.name': 'execute_tool',
        'gen_ai.tool.name': name,
        'tollgate.run_id': run_id,
        'tollgate.step_id': step_id,
      },
    },
    call,
  );

export async function askModelInSpan(
  config: Config,
  model: Model,
  request: ModelRequest,
  signal: AbortSignal,
): Promise<ModelAnswer> {
  // The providers' libraries load only in a server that uses them.
  const { callModel } = await import('../tools/models/model.ts');
  const facts: SpanFacts<ModelAnswer> = {
    name: `chat ${model.model}`,
    is_call: true,
    attributes: {
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': model.provider,
      'gen_ai.request.model': model.model,
    },
    ending: (answer) =>
      'broken' in answer
        ? { 'error.type': 'broken_stream' }
        : { 'gen_ai.usage.input_tokens': answer.usage?.input, 'gen_ai.usage.output_tokens': answer.usage?.output },
  };
  return tracing.span(facts, () => callModel(egressOf(config), model, request, signal));
}
