import { Counter, Histogram } from 'prom-client';
import type { Registry } from 'prom-client';
import { ApprovalSource, ApprovalStatus } from '../../core/approvals/schema.ts';
import type { Event } from '../../core/audit/events.ts';
import { GOAL_ENDINGS } from '../../core/goals/schema.ts';
import { POLICY } from '../../core/members/roles.ts';
import { RunStatus } from '../../core/runs/schema.ts';
import type { Transaction } from '../../store/transaction.ts';

const RUN_ENDINGS = RunStatus.exclude(['running', 'waiting', 'paused']).options;
const APPROVAL_ENDINGS = ApprovalStatus.exclude(['pending']).options;
const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];

/**
 * Counts what this process has committed. One process commits each event, once,
 * so sums over processes are exact however often an activity or a request is repeated.
 */
export function commitCounters(registry: Registry): (tenant: string) => (tx: Transaction) => void {
  const registers = [registry];
  const counter = (name: string, help: string, ...labels: string[]): Counter =>
    new Counter({ name: `tollgate_${name}_total`, help, labelNames: ['tenant', ...labels], registers });
  const runsStarted = counter('runs_started', 'Runs started');
  const runsEnded = counter('runs_ended', 'Runs ended', 'outcome');
  const goalsStarted = counter('goals_started', 'Goals started');
  const goalsEnded = counter('goals_ended', 'Goals ended', 'outcome');
  const requested = counter('approvals_requested', 'Approvals that people were asked for', 'source');
  const settled = counter('approvals_settled', 'Approvals that people were asked for, and that have ended', 'outcome');
  const byPolicy = counter('policy_decisions', 'Calls that a rule or a grant decided', 'decision');
  const undelivered = counter('delivery_failures', 'Cards, messages and callbacks that were given up');
  const quorumsLost = counter('quorums_lost', 'Changes of members that left an approval without enough approvers');
  const reloads = counter('config_reloads', 'Changes of tollgate.yaml that this process has seen', 'outcome');
  const tokens = counter('model_tokens', 'Model tokens charged to runs');
  const cost = counter('model_cost', 'Model cost charged to runs, in the unit of the configured prices');
  const latency = new Histogram({
    name: 'tollgate_decision_latency_seconds',
    help: 'The time from asking people to their decision',
    labelNames: ['tenant'],
    buckets: [1, 5, 15, MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 4 * HOUR, 12 * HOUR, DAY, 3 * DAY, 7 * DAY],
    registers,
  });

  return (tenant) => {
    // Each series starts at zero, or Prometheus would miss its first increase.
    const series = (of: Counter, labels = {}): ((by?: number) => void) => {
      of.inc({ tenant, ...labels }, 0);
      return (by) => of.inc({ tenant, ...labels }, by);
    };
    const onEvent = new Map<string, (data: Event['data']) => void>();
    const count = (type: string, add: () => void): void => void onEvent.set(type, () => add());

    count('run.started', series(runsStarted));
    count('goal.started', series(goalsStarted));
    for (const outcome of RUN_ENDINGS) count(`run.${outcome}`, series(runsEnded, { outcome }));
    for (const outcome of GOAL_ENDINGS) count(`goal.${outcome}`, series(goalsEnded, { outcome }));
    for (const subject of ['approval', 'chat']) count(`${subject}.delivery_failed`, series(undelivered));
    count('members.quorum_lost', series(quorumsLost));
    for (const outcome of ['reloaded', 'refused']) count(`config.${outcome}`, series(reloads, { outcome }));

    const asked = new Map(ApprovalSource.options.map((source) => [source as unknown, series(requested, { source })]));
    onEvent.set('approval.requested', ({ source }) => asked.get(source)?.());

    latency.zero({ tenant });
    for (const outcome of APPROVAL_ENDINGS) {
      const add = series(settled, { outcome });
      const isDecision = outcome !== 'expired' && outcome !== 'cancelled';
      onEvent.set(`approval.${outcome}`, ({ waited_ms }) => {
        if (typeof waited_ms !== 'number') return;
        add();
        if (isDecision) latency.observe({ tenant }, waited_ms / 1000);
      });
    }

    const [addTokens, addCost] = [series(tokens), series(cost)];
    onEvent.set('budget.spent', (spent) => {
      addTokens(Number(spent.tokens));
      addCost(Math.max(0, Number(spent.cost)));
    });

    const [allow, deny] = [series(byPolicy, { decision: 'allow' }), series(byPolicy, { decision: 'deny' })];
    return ({ emitted, recorded }) => {
      for (const { type, data } of emitted) onEvent.get(type)?.(data);
      const verdicts = recorded.filter(({ actor }) => actor === POLICY);
      if (verdicts.length === 0) return;
      const allowed = verdicts.filter(({ status }) => status === 'approved').length;
      allow(allowed);
      deny(verdicts.length - allowed);
    };
  };
}
