import { useMemo, useState } from 'react';
import type { Event } from '../../../sdk/typescript/index.ts';
import type { Goal, GoalBudgets, GoalProjection } from '../../../sdk/typescript/goals.ts';
import { Meter } from '../ui/badge.tsx';
import { Segments } from '../ui/field.tsx';
import { Section } from '../ui/page.tsx';
import { count, formatCost } from '../ui/text.tsx';
import { formatSpan, useNow } from '../ui/time.tsx';

const [WIDTH, HEIGHT] = [300, 88];
const whole = (amount: number): string => amount.toLocaleString('en');

function Gauge({
  label,
  used,
  limit,
  show = whole,
}: {
  label: string;
  used: number;
  limit?: number;
  show?: (amount: number) => string;
}) {
  return (
    <div className="gauge">
      <div className="row">
        <span className="grow muted">{label}</span>
        <span>
          {show(used)} <span className="muted">{limit === undefined ? 'with no limit' : `of ${show(limit)}`}</span>
        </span>
      </div>
      {limit !== undefined && <Meter {...{ label, used, limit }} />}
    </div>
  );
}

/** What has been spent in all, over the goal's life so far. A replay draws it up to its own moment. */
function SpendChart({ log, cursor, budgets }: { log: Event[]; cursor: number; budgets: GoalBudgets }) {
  const [measure, setMeasure] = useState<'tokens' | 'cost'>('tokens');
  const { steps, total, span, xOf } = useMemo(() => {
    const [start, end] = [Date.parse(log[0]?.at ?? ''), Date.parse(log.at(-1)?.at ?? '')];
    const xOf = (at: string): number => Math.round(((Date.parse(at) - start) / Math.max(1, end - start)) * WIDTH);
    let total = 0;
    const steps = log
      .filter(({ type }) => type === 'budget.spent')
      .map(({ seq, at, data }) => ({ seq, x: xOf(at), sum: (total += Number(data[measure])) }));
    return { steps, total, span: end - start, xOf };
  }, [log, measure]);
  if (steps.length === 0)
    return (
      <Section title="Spend">
        <p className="muted">No run has called a model yet.</p>
      </Section>
    );

  const cap = measure === 'tokens' ? budgets.max_tokens : budgets.max_cost;
  // A cap far above what is spent would flatten the line.
  const top = (cap !== undefined && cap < total * 4 ? Math.max(cap, total) : total) * 1.1 || 1;
  const yOf = (sum: number): string => (HEIGHT - (sum / top) * HEIGHT).toFixed(1);
  const shown = steps.filter(({ seq }) => seq <= cursor);
  const edge = xOf(log.findLast(({ seq }) => seq <= cursor)?.at ?? log[0]?.at ?? '');
  // One step for each column of the chart is enough, whatever the number of calls.
  const line = `M0 ${HEIGHT}${[...new Map(shown.map(({ x, sum }) => [x, sum]))].map(([x, sum]) => `H${x}V${yOf(sum)}`).join('')}H${edge}`;
  const sum = shown.at(-1)?.sum ?? 0;
  const amount = measure === 'tokens' ? count(sum, 'token') : `cost ${formatCost(sum)}`;
  return (
    <Section
      title="Spend"
      actions={
        <Segments label="Measure" options={{ tokens: 'Tokens', cost: 'Cost' }} value={measure} onChange={setMeasure} />
      }
    >
      <svg
        className="spend-chart"
        role="img"
        aria-label={`Spend over time: ${amount}`}
        viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
        preserveAspectRatio="none"
      >
        <path className="area" d={`${line}V${HEIGHT}z`} />
        {cap !== undefined && cap < top && <path className="cap" d={`M0 ${yOf(cap)}H${WIDTH}`} />}
        <path className="line" d={line} />
      </svg>
      <small className="row muted">
        <span className="grow">
          {amount}
          {cap !== undefined && cap < top && '. The dashes are the limit'}
        </span>
        <span>over {formatSpan(span)}</span>
      </small>
    </Section>
  );
}

export function Budgets({
  goal,
  budgets,
  state,
  log,
  isPast,
}: {
  goal: Goal;
  budgets: GoalBudgets;
  state: GoalProjection;
  log: Event[];
  isPast: boolean;
}) {
  const [start, now] = [Date.parse(goal.started_at), useNow()];
  const until = isPast ? state.at : goal.ended_at;
  return (
    <>
      <Section title="Budgets">
        <Gauge label="Hops" used={state.hops} limit={budgets.max_hops} />
        <Gauge label="Tokens" used={state.spend.tokens} limit={budgets.max_tokens} />
        <Gauge label="Cost" used={state.spend.cost} limit={budgets.max_cost} show={formatCost} />
        <Gauge
          label="Time"
          used={Math.max(0, (until ? Date.parse(until) : now) - start)}
          limit={budgets.deadline_at ? Date.parse(budgets.deadline_at) - start : undefined}
          show={formatSpan}
        />
        <small className="muted">
          At a limit it {budgets.on_limit === 'fail' ? 'fails' : 'pauses for review'}.
          {isPast && ' These are today’s limits.'}
        </small>
      </Section>
      <SpendChart {...{ log, budgets }} cursor={isPast ? state.cursor : Infinity} />
    </>
  );
}
