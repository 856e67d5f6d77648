import { z } from 'zod';
import type { Event } from '../audit/events.ts';
import { NOTHING, sum } from '../budgets/rules.ts';
import { Spend } from '../budgets/schema.ts';
import { own } from '../json.ts';
import { Id } from '../names.ts';
import { Orchestration, Pins } from '../orchestrations/schema.ts';
import { Timestamp } from '../time.ts';
import { GoalStatus } from './schema.ts';

export const NodeState = z.enum([
  'running',
  'waiting',
  'timer_wait',
  'approval',
  'external_wait',
  'paused',
  'completed',
  'failed',
  'cancelled',
]);
export type NodeState = z.infer<typeof NodeState>;

export const GoalProjection = z
  .object({
    cursor: z.int().describe('The last event that it reflects'),
    at: Timestamp.nullable(),
    status: GoalStatus,
    node: z.string().nullable(),
    hops: z.int(),
    spend: Spend,
    nodes: z
      .record(
        z.string(),
        z.object({ state: NodeState, visits: z.int(), run_id: Id.nullable(), wait_id: Id.nullable() }),
      )
      .describe('Each node that it has reached, as of its latest visit'),
    edges: z.record(z.string(), z.int()).describe('How often each edge was crossed, by its position in `edges`'),
  })
  .meta({ id: 'GoalProjection' });
export type GoalProjection = z.infer<typeof GoalProjection>;

export const GoalGraph = z
  .object({ definition: Orchestration, pins: Pins, state: GoalProjection })
  .meta({ id: 'GoalGraph' });
export type GoalGraph = z.infer<typeof GoalGraph>;

/** The only events that change a projection. */
export const PROJECTED = 'goal.*,run.*,budget.spent';

export const blankProjection = (): GoalProjection => ({
  cursor: 0,
  at: null,
  status: 'active',
  node: null,
  hops: 0,
  spend: NOTHING,
  nodes: {},
  edges: {},
});

const NODE_STATE_AFTER: Record<string, NodeState> = {
  'run.running': 'running',
  'run.resumed': 'running',
  'run.retried': 'running',
  'run.waiting': 'waiting',
  'run.paused': 'paused',
  'run.succeeded': 'completed',
  'goal.awaiting_transition': 'completed',
  'goal.handoff_pending_approval': 'approval',
  'goal.transitioned': 'completed',
  'goal.failed': 'failed',
  'goal.expired': 'failed',
  'goal.cancelled': 'cancelled',
};

/** Applies one of a goal's events, in place, as a long replay would otherwise copy every node for every event. */
export function project(state: GoalProjection, { seq, at, type, data }: Event): void {
  Object.assign(state, { cursor: seq, at });
  const current = own(state.nodes, state.node ?? '');
  if (current) current.state = NODE_STATE_AFTER[type] ?? current.state;
  state.status = GoalStatus.options.find((status) => type === `goal.${status}`) ?? state.status;

  if (type === 'budget.spent') state.spend = sum(state.spend, data as Spend);
  else if (type === 'goal.transitioned') {
    const edge = JSON.stringify(data.edge);
    state.edges[edge] = (state.edges[edge] ?? 0) + 1;
  } else if (type === 'goal.returned') state.node = data.node as string;
  else if (type === 'goal.entered') {
    const { node, hop, ...visit } = data as { node: string; hop: number } & GoalProjection['nodes'][string];
    const { state: entered, run_id, wait_id } = visit;
    Object.assign(state, { node, hops: hop });
    state.nodes[node] = { state: entered, visits: (own(state.nodes, node)?.visits ?? 0) + 1, run_id, wait_id };
  }
}
