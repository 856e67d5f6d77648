import './live.css';
import { useQuery } from '@tanstack/react-query';
import { useMemo, useState } from 'react';
import type { Goal, GoalGraph } from '../../../sdk/typescript/goals.ts';
import type { Event } from '../../../sdk/typescript/index.ts';
import { tollgate } from '../api/client.ts';
import { Canvas } from '../canvas/canvas.tsx';
import type { Part } from '../canvas/graph.ts';
import { positionsOf } from '../canvas/layout.ts';
import { studioLink } from '../orchestrations/queries.ts';
import { Badge, Status } from '../ui/badge.tsx';
import { Segments } from '../ui/field.tsx';
import { Page } from '../ui/page.tsx';
import { Failure, Loaded, Notice } from '../ui/states.tsx';
import { count, Prose } from '../ui/text.tsx';
import { Time } from '../ui/time.tsx';
import { ActionDialog, Controls, NextSteps } from './actions.tsx';
import type { Action } from './actions.tsx';
import { Budgets } from './budgets.tsx';
import { Handoffs, Heading, NodeDetails } from './details.tsx';
import { useCatchUp, useGoalPart, useLog, usePastState } from './feed.ts';
import { Scrubber, Timeline } from './replay.tsx';
import { headline } from './start.tsx';
import { marksOf } from './story.ts';

const PANES = { overview: 'Overview', events: 'Events', handoffs: 'Handoffs' };
const NO_EVENTS: Event[] = [];

function Watched({ goal, graph, missed }: { goal: Goal; graph: GoalGraph; missed: number }) {
  const [{ id }, { definition }] = [goal, graph];
  const [moment, setMoment] = useState<number>();
  const [selection, setSelection] = useState<Part>();
  const [pane, setPane] = useState<keyof typeof PANES>('overview');
  // The goal as it stood when the action was picked, so that it is refused if the goal has moved on since.
  const [picked, setPicked] = useState<{ action: Action; goal: Goal }>();

  const present = useGoalPart(id, 'state', tollgate.goals.state);
  const budgets = useGoalPart(id, 'budgets', tollgate.goals.budgets);
  const recovery = useGoalPart(id, 'recovery', tollgate.goals.recovery);
  const history = useLog(id);
  const log = history.data ?? NO_EVENTS;
  const past = usePastState(id, log[moment ?? -1]?.seq);
  const isPast = moment !== undefined;
  const state = (isPast ? past.data : undefined) ?? present.data ?? graph.state;

  const positions = useMemo(() => positionsOf(definition), [definition]);
  const marks = useMemo(() => marksOf([...positions.keys()], state), [positions, state]);
  const offer = {
    actions: (!isPast && recovery.data?.actions) || [],
    onPick: (action: Action) => setPicked({ action, goal }),
  };
  const replay = { log, moment, onMoment: setMoment };
  const edge = definition.edges[selection?.edge ?? -1];
  const deselect = (): void => setSelection(undefined);

  const badge = (
    <span className="row" role="status" aria-label="Status">
      <Status status={state.status} />
      {isPast && <Badge tone="accent">Replay</Badge>}
    </span>
  );
  const lead = (
    <>
      <a href={studioLink(goal.orchestration)}>{goal.orchestration}</a> version {goal.version} · started by{' '}
      {goal.created_by} <Time at={goal.started_at} />
    </>
  );
  const overview = (
    <>
      {headline(goal.objective) !== goal.objective && <Prose>{goal.objective}</Prose>}
      {isPast && <Notice tone="accent">You are looking at the past. Go back to now to act.</Notice>}
      {!isPast && goal.reason && (
        <Notice tone={goal.status === 'failed' ? 'bad' : 'waiting'}>
          <Prose>{goal.reason}</Prose>
        </Notice>
      )}
      <NextSteps {...offer} />
      <Loaded query={budgets}>{(limits) => <Budgets budgets={limits} {...{ goal, state, log, isPast }} />}</Loaded>
    </>
  );
  return (
    <Page
      full
      title={headline(goal.objective)}
      back={{ href: '#/goals', label: 'Goals' }}
      {...{ badge, lead }}
      actions={<Controls {...offer} />}
    >
      <div className="workbench live-goal">
        <div className="stage">
          <Canvas {...{ definition, positions, marks, selection }} onSelect={setSelection} following={state.node} />
          <Scrubber {...replay} />
        </div>
        <aside className="side" aria-label="Details">
          <header>
            <Segments
              label="Pane"
              options={PANES}
              value={selection ? ('' as typeof pane) : pane}
              onChange={(next) => {
                setPane(next);
                deselect();
              }}
            />
          </header>
          <div className="pane stack" tabIndex={0} role="group" aria-label={selection ? 'Selection' : PANES[pane]}>
            {missed > 0 && (
              <Notice role="status">The stream skipped {count(missed, 'event')}, so this page was read afresh.</Notice>
            )}
            <Failure
              error={(isPast && past.error) || (!history.data && history.error) || (!recovery.data && recovery.error)}
            />
            {selection?.node !== undefined && (
              <NodeDetails
                key={selection.node}
                goal={id}
                id={selection.node}
                {...{ graph, state, log, isPast }}
                onClose={deselect}
              />
            )}
            {edge && <Heading title={`${edge.from} on ${edge.transition}`} onClose={deselect} />}
            {(edge ?? (!selection && pane === 'handoffs')) && <Handoffs goal={id} edge={selection?.edge} />}
            {!selection && pane === 'overview' && overview}
            {!selection && pane === 'events' && <Timeline {...replay} />}
          </div>
        </aside>
      </div>
      {picked && <ActionDialog {...picked} onClose={() => setPicked(undefined)} />}
    </Page>
  );
}

export default function LiveGoal({ id }: { id: string }) {
  const missed = useCatchUp(id);
  const goal = useGoalPart(id, 'goal', tollgate.goals.get);
  // A goal's version never changes.
  const graph = useQuery({
    queryKey: ['goal-graph', id],
    queryFn: () => tollgate.goals.graph(id),
    staleTime: Infinity,
  });
  return (
    <Loaded query={goal}>
      {(one) => <Loaded query={graph}>{(its) => <Watched goal={one} graph={its} missed={missed} />}</Loaded>}
    </Loaded>
  );
}
