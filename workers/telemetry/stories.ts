import { context, propagation, ROOT_CONTEXT, trace } from '@opentelemetry/api';
import type { Context, Tracer } from '@opentelemetry/api';
import { LRUCache } from 'lru-cache';
import type { Event } from '../../core/audit/events.ts';
import type { Attributes, Story } from '../../services/spans.ts';
import type { Tenant } from '../../services/tenant.ts';
import { beginningOf, BEGINNINGS } from '../../store/origins.ts';
import type { Kind } from '../../store/origins.ts';
import type { Transaction } from '../../store/transaction.ts';

// The event that begins a run, a goal or an approval keeps the `traceparent` of whatever began it.
// So any process can join that trace, days later and after any restart.

const KINDS = Object.keys(BEGINNINGS) as Kind[];
const TOLD = /^(run|goal|step|wait|approval)\./;

/** An empty text stands for work that began with traces off. */
const origins = new LRUCache<string, string>({ max: 10_000 });
const keyOf = ({ store, id }: Omit<Story, 'kind'>): string => `${store.tenant_id} ${id}`;

export const contextOf = (traceparent: unknown, tracestate?: unknown): Context =>
  propagation.extract(ROOT_CONTEXT, { traceparent, tracestate });

function traceparentOf(of: Context): string | undefined {
  const carrier: { traceparent?: string } = {};
  propagation.inject(of, carrier);
  return carrier.traceparent;
}

/** Never fails: work matters more than its trace. */
export async function originOf(story: Story): Promise<string> {
  const known = origins.get(keyOf(story));
  if (known !== undefined) return known;
  const beginning = await beginningOf(story.store, story.kind, story.id).catch(() => undefined);
  const { traceparent } = beginning?.data ?? {};
  const origin = typeof traceparent === 'string' ? traceparent : '';
  if (beginning) origins.set(keyOf(story), origin);
  return origin;
}

const idsOf = ({ run_id, goal_id, approval_id, data }: Event): Attributes => ({
  'tollgate.run_id': run_id,
  'tollgate.goal_id': goal_id,
  'tollgate.approval_id': approval_id,
  'tollgate.step_id': typeof data.step_id === 'string' ? data.step_id : undefined,
});

/** Marks where each story begins. Gives what to do with each committed write. */
export function followStories(tracer: Tracer, { store }: Tenant): (tx: Transaction) => void {
  const tenant = { 'tollgate.tenant': store.tenant_name };

  /** What no request or activity began, such as a run asked for over a chat's socket, gets a trace of its own. */
  function ownTrace(event: Event): Context {
    const span = tracer.startSpan(event.type, { attributes: { ...tenant, ...idsOf(event) } }, ROOT_CONTEXT);
    span.end();
    return trace.setSpan(ROOT_CONTEXT, span);
  }

  store.followers.push(({ emitted }) => {
    for (const event of emitted) {
      const kind = KINDS.find((one) => BEGINNINGS[one] === event.type);
      const traceparent = kind && (traceparentOf(context.active()) ?? traceparentOf(ownTrace(event)));
      if (!traceparent) continue;
      event.data.traceparent = traceparent;
      origins.set(keyOf({ store, id: event[`${kind}_id`] ?? '' }), traceparent);
    }
    return Promise.resolve();
  });

  /** The wait for people is a span in the trace that waited, with a link to the request that ended it. */
  async function traceWait(event: Event, waited_ms: number): Promise<void> {
    const decider = trace.getActiveSpan()?.spanContext();
    let origin = '';
    for (const kind of KINDS) {
      const id = event[`${kind}_id`];
      if (id) origin ||= await originOf({ store, kind, id });
    }
    const { tool, decision, source } = event.data as Attributes;
    const facts = { 'gen_ai.tool.name': tool, 'tollgate.decision': decision, 'tollgate.source': source };
    const ended = Date.parse(event.at);
    const options = {
      startTime: new Date(ended - waited_ms),
      attributes: { ...tenant, ...idsOf(event), ...facts },
      links: decider && [{ context: decider }],
    };
    tracer.startSpan(event.type.replace('.', ' '), options, contextOf(origin)).end(new Date(ended));
  }

  return ({ emitted }) => {
    const span = trace.getActiveSpan();
    for (const event of emitted) {
      if (span?.isRecording() && TOLD.test(event.type)) span.addEvent(event.type, idsOf(event));
      if (typeof event.data.waited_ms === 'number') void traceWait(event, event.data.waited_ms);
    }
  };
}
