import type { Event, EventQuery } from '../../core/audit/events.ts';
import type { GoalGraph, GoalProjection } from '../../core/goals/projection.ts';
import type {
  Emission,
  Goal,
  GoalAction,
  GoalArtifact,
  GoalBudgets,
  GoalQuery,
  GoalRun,
  Handoff,
  Recovery,
  StartGoal,
} from '../../core/goals/schema.ts';
import type { Page, PageQuery } from '../../core/pages.ts';
import type { WaitQuery, WaitSummary } from '../../core/waits/wait.ts';
import { streamEvents } from './events.ts';
import { path } from './transport.ts';
import type { RequestOptions, Transport } from './transport.ts';

export type { Artifact } from '../../core/goals/artifacts.ts';
export type { NodeState } from '../../core/goals/projection.ts';
export type { Emission, Goal, GoalArtifact, GoalBudgets, GoalGraph, GoalProjection, GoalRun, Handoff, Recovery };

export interface GoalWatch {
  /** Default: the statuses that end a goal. */
  until?: Goal['status'][];
  signal?: AbortSignal;
  /** Sees each of its events and its runs' events, from now on. */
  onEvent?: (event: Event) => unknown;
}

export function goalsApi(http: Transport) {
  const part =
    <Answer, Query = never>(name: string) =>
    (id: string, query?: Partial<Query>): Promise<Answer> =>
      http.json('GET', path`/goals/${id}` + name, { query });
  const control =
    (action: GoalAction) =>
    (id: string, { reason, ...options }: RequestOptions & { reason?: string } = {}): Promise<Goal> =>
      http.json('POST', path`/goals/${id}/${action}`, { body: { reason }, ...options });
  const emitter =
    (name: string) =>
    (id: string, body: Emission = {}, options?: RequestOptions): Promise<Handoff> =>
      http.json('POST', path`/goals/${id}/${name}`, { body, ...options });
  const [get, state] = [part<Goal>(''), part<GoalProjection, { cursor: string | number }>('/state')];

  return {
    start: (body: Omit<StartGoal, 'input'> & Partial<StartGoal>, options?: RequestOptions): Promise<Goal> =>
      http.json('POST', '/goals', { body, ...options }),
    list: (query?: Partial<GoalQuery>): Promise<Page<Goal>> => http.json('GET', '/goals', { query }),
    get,
    state,
    graph: part<GoalGraph>('/graph'),
    budgets: part<GoalBudgets>('/budgets'),
    recovery: part<Recovery>('/recovery'),
    runs: part<Page<GoalRun>, PageQuery>('/runs'),
    handoffs: part<Page<Handoff>, PageQuery>('/handoffs'),
    artifacts: part<Page<GoalArtifact>, PageQuery>('/artifacts'),
    waits: part<Page<WaitSummary>, WaitQuery>('/waits'),
    events: part<Page<Event>, EventQuery>('/events'),
    pause: control('pause'),
    resume: control('resume'),
    cancel: control('cancel'),
    retry: (
      id: string,
      { reason, from_step, ...options }: RequestOptions & { reason?: string; from_step?: string } = {},
    ): Promise<Goal> => http.json('POST', path`/goals/${id}/retry`, { body: { reason, from_step }, ...options }),
    rerun: control('rerun'),
    emitHandoff: emitter('transitions'),
    complete: emitter('completion'),
    /** Resolves with the goal once it has one of the statuses, or has ended. */
    async wait(id: string, { until = [], signal, onEvent }: GoalWatch = {}): Promise<Goal> {
      const isThere = ({ status, ended_at }: Goal): boolean => ended_at !== null || until.includes(status);
      const cursor = String((await state(id)).cursor);
      let goal = await get(id);
      if (isThere(goal)) return goal;
      for await (const event of streamEvents(http, { goal_id: id, cursor }, signal)) {
        await onEvent?.(event);
        if (!/^goal\.(active|waiting|awaiting_transition|paused|completed|failed|cancelled|expired)$/.test(event.type))
          continue;
        if (isThere((goal = await get(id)))) return goal;
      }
      throw signal?.reason;
    },
  };
}
