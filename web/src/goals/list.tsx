import { Play, Target } from 'lucide-react';
import { useState } from 'react';
import type { Goal } from '../../../sdk/typescript/goals.ts';
import { tollgate } from '../api/client.ts';
import { anyOf, useLiveList } from '../api/queries.ts';
import { studioLink, useOrchestrations } from '../orchestrations/queries.ts';
import { Status } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Page } from '../ui/page.tsx';
import { Empty } from '../ui/states.tsx';
import { PagedTable } from '../ui/table.tsx';
import { formatSpend, sentence, Text } from '../ui/text.tsx';
import { Time } from '../ui/time.tsx';
import { headline, StartGoal, useMayStart } from './start.tsx';

const STATUSES: Goal['status'][] = [
  'active',
  'waiting',
  'awaiting_transition',
  'paused',
  'completed',
  'failed',
  'cancelled',
  'expired',
];

export function GoalList() {
  const [filter, setFilter] = useState<{ status?: Goal['status']; orchestration?: string }>({});
  const [isStarting, setStarting] = useState(false);
  const goals = useLiveList(
    ['goals', filter],
    (cursor) => tollgate.goals.list({ ...filter, cursor, limit: 50 }),
    anyOf('goal', 'budget.spent'),
  );
  const names = useOrchestrations().data?.flatMap(({ name, version }) => (version ? name : [])) ?? [];
  const start = useMayStart() && (
    <Button variant="primary" icon={Play} onClick={() => setStarting(true)}>
      Start a goal
    </Button>
  );
  const picker = (key: keyof typeof filter, options: string[], caption: (option: string) => string) => (
    <select
      aria-label={sentence(key)}
      value={filter[key] ?? ''}
      onChange={({ target }) => setFilter({ ...filter, [key]: target.value || undefined })}
    >
      <option value="">Any {key}</option>
      {options.map((option) => (
        <option key={option} value={option}>
          {caption(option)}
        </option>
      ))}
    </select>
  );
  const empty =
    (filter.status ?? filter.orchestration) ? (
      <Empty icon={Target} title="No goal matches">
        Try another status or orchestration.
      </Empty>
    ) : (
      <Empty icon={Target} title="No goals yet">
        A goal follows a published <a href="#/orchestrations">orchestration</a>. Once one is started, you can watch it
        here.
      </Empty>
    );
  return (
    <Page title="Goals" lead="Each follows one version of an orchestration towards an objective." actions={start}>
      <div className="row wrap">
        {picker('status', STATUSES, sentence)}
        {picker('orchestration', names, String)}
      </div>
      <PagedTable
        label="Goals"
        query={goals}
        empty={empty}
        keyOf={({ id }) => id}
        columns={{
          Objective: ({ id, objective }) => (
            <a href={`#/goals/${id}`}>
              <Text>{headline(objective)}</Text>
            </a>
          ),
          Status: ({ status }) => <Status status={status} />,
          Follows: ({ orchestration, version }) => (
            <>
              <a href={studioLink(orchestration)}>{orchestration}</a> <span className="muted">v{version}</span>
            </>
          ),
          At: ({ node, hops }) => (
            <>
              {node} <span className="muted">hop {hops}</span>
            </>
          ),
          Spend: ({ spend }) => spend.tokens > 0 && formatSpend(spend),
          Started: ({ started_at, created_by }) => (
            <>
              <Time at={started_at} /> <span className="muted">by {created_by}</span>
            </>
          ),
        }}
      />
      {isStarting && <StartGoal orchestration={filter.orchestration} onClose={() => setStarting(false)} />}
    </Page>
  );
}
