import { ArrowRightLeft, X } from 'lucide-react';
import { useMemo, useState } from 'react';
import type { ReactNode } from 'react';
import type { GoalGraph, GoalProjection } from '../../../sdk/typescript/goals.ts';
import type { Event } from '../../../sdk/typescript/index.ts';
import { tollgate } from '../api/client.ts';
import { useLive, useLiveList } from '../api/queries.ts';
import { nodeOf, summaryOf } from '../canvas/graph.ts';
import { NodeIcon } from '../canvas/shapes.tsx';
import { Badge, Status } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Field } from '../ui/field.tsx';
import { Json } from '../ui/json.tsx';
import { Facts, Section } from '../ui/page.tsx';
import { Empty, Loaded, Notice } from '../ui/states.tsx';
import { More } from '../ui/table.tsx';
import { formatSpend, Prose, Text } from '../ui/text.tsx';
import { Elapsed, Time } from '../ui/time.tsx';
import { NODE_STATES, NOT_STARTED } from './story.ts';

const MOST_VISITS = 200;

function RunDetails({ goal, id }: { goal: string; id: string }) {
  const run = useLive(
    ['goal', goal, 'run', id],
    () => tollgate.runs.get(id),
    ({ run_id }) => run_id === id,
  );
  return (
    <Loaded query={run}>
      {({ status, started_at, ended_at, spend, error, steps, output }) => (
        <Section title="Run" actions={<a href={`#/runs/${id}`}>Open the run</a>}>
          <Facts
            of={{
              Status: <Status status={status} />,
              Started: <Time at={started_at} />,
              Took: <Elapsed from={started_at} to={ended_at} />,
              Spend: spend.tokens > 0 && formatSpend(spend),
            }}
          />
          {error && (
            <Notice tone="bad">
              <Prose>{error.message}</Prose>
            </Notice>
          )}
          <ol className="entries-list" aria-label="Steps">
            {steps.map((step) => (
              <li key={step.id} className="row">
                <span className="grow clip">
                  {step.id} <small className="muted">{step.tool}</small>
                </span>
                <Status status={step.status} />
              </li>
            ))}
          </ol>
          {output !== null && <Json label="Output" value={output} />}
        </Section>
      )}
    </Loaded>
  );
}

function WaitDetails({ goal, id }: { goal: string; id: string }) {
  const wait = useLive(
    ['goal', goal, 'wait', id],
    () => tollgate.waits.get(id),
    ({ data }) => data.wait_id === id,
  );
  const time = (at: string | null): ReactNode => at && <Time at={at} />;
  return (
    <Loaded query={wait}>
      {({ status, key, started_at, wake_at, timeout_at, ended_at, ended_by, approval_id, result }) => (
        <Section title="Wait" actions={approval_id && <a href={`#/approvals/${approval_id}`}>Open the request</a>}>
          <Facts
            of={{
              Status: <Status status={status} />,
              Key: key && <Text>{key}</Text>,
              Began: time(started_at),
              Wakes: !ended_at && time(wake_at),
              'Times out': !ended_at && time(timeout_at),
              Ended: time(ended_at),
              By: ended_by,
            }}
          />
          {result && <Json label="Result" value={result} />}
        </Section>
      )}
    </Loaded>
  );
}

export const Heading = ({ icon, title, onClose }: { icon?: ReactNode; title: string; onClose: () => void }) => (
  <div className="row">
    {icon}
    <h2 className="grow clip">
      <Text>{title}</Text>
    </h2>
    <Button small variant="ghost" icon={X} aria-label="Close the details" onClick={onClose} />
  </div>
);

interface NodeProps {
  goal: string;
  id: string;
  graph: GoalGraph;
  state: GoalProjection;
  log: Event[];
  isPast: boolean;
  onClose: () => void;
}

/** A node, with the run or the wait of each of its visits. */
export function NodeDetails({ goal, id, graph, state, log, isPast, onClose }: NodeProps) {
  const node = nodeOf(graph.definition, id) ?? {};
  const visits = useMemo(
    () => log.filter(({ type, data, seq }) => type === 'goal.entered' && data.node === id && seq <= state.cursor),
    [log, id, state.cursor],
  );
  const [chosen, setChosen] = useState<number>();
  const visit = visits.find(({ seq }) => seq === chosen) ?? visits.at(-1);
  const { run_id, wait_id } = (visit?.data ?? {}) as Record<string, string | null | undefined>;
  const reached = Object.hasOwn(state.nodes, id) ? state.nodes[id] : undefined;
  const { tone, text } = reached ? NODE_STATES[reached.state] : NOT_STARTED;
  const options = visits.map(({ seq, data }, index) => (
    <option key={seq} value={seq}>{`Visit ${index + 1}, at hop ${Number(data.hop)}`}</option>
  ));
  return (
    <>
      <Heading icon={<NodeIcon node={node} />} title={id} onClose={onClose} />
      {node.description && <Prose>{node.description}</Prose>}
      <Facts
        of={{
          State: <Badge tone={tone}>{text}</Badge>,
          Does: <Text>{summaryOf(node)}</Text>,
          Version: node.automation && graph.pins[node.automation],
        }}
      />
      {visits.length > 1 && (
        <Field label="Visit">
          <select value={visit?.seq} onChange={({ target }) => setChosen(Number(target.value))}>
            {options.slice(-MOST_VISITS).reverse()}
          </select>
        </Field>
      )}
      {isPast && (run_id ?? wait_id) && <small className="muted">What follows is as it stands now.</small>}
      {run_id && <RunDetails goal={goal} id={run_id} />}
      {wait_id && <WaitDetails goal={goal} id={wait_id} />}
    </>
  );
}

/** Each crossing with the artifact that it carried: all of them, or those of one edge. */
export function Handoffs({ goal, edge }: { goal: string; edge?: number }) {
  const list = useLiveList(
    ['goal', goal, 'handoffs'],
    (cursor) => tollgate.goals.handoffs(goal, { cursor }),
    ({ goal_id, type }) => goal_id === goal && type.startsWith('goal.'),
  );
  return (
    <Loaded query={list}>
      {(all) => {
        const shown = all.filter((one) => edge === undefined || one.edge === edge);
        return (
          <>
            {shown.length === 0 && !list.hasNextPage && (
              <Empty icon={ArrowRightLeft} title="No handoffs yet">
                Each crossing appears here, with the artifact that it carried.
              </Empty>
            )}
            {shown.map(({ id, from, to, transition, status, emitted_at, emitted_by, approval_id, artifact }) => (
              <article key={id} className="stack tight handoff">
                <div className="row">
                  <strong className="grow clip">
                    {from} → {to}
                  </strong>
                  {status === 'consumed' ? (
                    <Badge tone="good">Crossed</Badge>
                  ) : (
                    <Status status={status === 'pending_approval' ? 'needs_approval' : status} />
                  )}
                </div>
                <small className="muted">
                  On <Text>{transition}</Text>, <Time at={emitted_at} />
                  {emitted_by && `, by ${emitted_by}`}.{' '}
                  {approval_id && <a href={`#/approvals/${approval_id}`}>Its approval</a>}
                </small>
                {artifact && (
                  <details open={edge !== undefined}>
                    <summary>
                      Artifact: <Text>{artifact.type}</Text>
                    </summary>
                    <Json label="Artifact" value={artifact} />
                  </details>
                )}
              </article>
            ))}
            <More query={list} />
          </>
        );
      }}
    </Loaded>
  );
}
