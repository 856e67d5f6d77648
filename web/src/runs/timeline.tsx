import './timeline.css';
import type { Run, RunItem, RunStep } from '../../../sdk/typescript/index.ts';
import { tollgate } from '../api/client.ts';
import { useLiveList } from '../api/queries.ts';
import { useApproval } from '../approvals/panel.tsx';
import { Badge, Status, toneOf } from '../ui/badge.tsx';
import { Disclosure } from '../ui/disclosure.tsx';
import { Json } from '../ui/json.tsx';
import { Loaded, Notice } from '../ui/states.tsx';
import { More } from '../ui/table.tsx';
import { Prose, Text } from '../ui/text.tsx';
import { Elapsed, useNow } from '../ui/time.tsx';
import { describeOutcome } from '../../../core/approvals/wording.ts';
import { WriteAttemptTable } from './attempts.tsx';
import { Transcript } from './transcript.tsx';
import { WaitNote } from './wait.tsx';

interface Place {
  run: Run;
  step: RunStep;
}

function Gate({ id }: { id: string }) {
  const { data: approval } = useApproval(id);
  if (!approval) return null;
  const isPending = approval.status === 'pending';
  return (
    <Notice tone={toneOf(approval.status)}>
      <Text>
        {isPending
          ? `${approval.title} waits for a decision.`
          : `It was ${describeOutcome(approval).replace(/\.$/, '')}.`}
      </Text>{' '}
      <a href={`#/approvals/${id}`}>{isPending ? 'Review it' : 'See the request'}</a>
    </Notice>
  );
}

/** What a step, or one item of it, was given and gave. */
function Work({ run, step, item }: Place & { item?: RunItem }) {
  const { status, error, approval_id, wait_id, args, result, started_at, write_attempts } = item ?? step;
  const isLoop = !item && step.items !== undefined;
  return (
    <>
      {error && (
        <Notice tone="bad">
          <Prose>{error}</Prose>
        </Notice>
      )}
      {approval_id && <Gate id={approval_id} />}
      {write_attempts && <WriteAttemptTable attempts={write_attempts} />}
      {wait_id && !approval_id && <WaitNote id={wait_id} />}
      {isLoop && !step.discarded && <Items run={run} step={step} />}
      {step.tool === 'agent' && !isLoop && started_at && (
        <Transcript run_id={run.id} step_id={step.id} item={item?.index} />
      )}
      {args !== undefined && step.tool !== 'agent' && <Json label="Arguments" value={args} />}
      {result !== undefined && <Json label="Result" value={result} />}
      {!started_at && !error && !approval_id && !write_attempts && (
        <p className="muted">{status === 'pending' ? 'It has not begun.' : 'It did not run.'}</p>
      )}
    </>
  );
}

function Items({ run, step }: Place) {
  const list = useLiveList(
    ['items', run.id, step.id],
    (cursor) => tollgate.runs.items(run.id, step.id, { cursor, limit: 50 }),
    ({ run_id }) => run_id === run.id,
  );
  return (
    <Loaded query={list}>
      {(items) => (
        <>
          <div className="disclosures">
            {items.map((item) => (
              <Disclosure
                key={item.index}
                summary={
                  <>
                    <span className="grow">Item {item.index}</span>
                    <Status status={item.status} />
                  </>
                }
              >
                <Work run={run} step={step} item={item} />
              </Disclosure>
            ))}
          </div>
          <More query={list} />
        </>
      )}
    </Loaded>
  );
}

/** Where the step lies within the run's whole time. */
function Span({ run, step: { started_at, ended_at, status } }: Place) {
  const now = useNow();
  const from = Date.parse(run.started_at);
  const length = Math.max(1, (run.ended_at ? Date.parse(run.ended_at) : now) - from);
  const percent = (at?: string): number =>
    Math.max(0, Math.min(100, (((at ? Date.parse(at) : now) - from) / length) * 100));
  return (
    <span className={`span tone-${toneOf(status)}`} aria-hidden>
      {started_at && (
        <span style={{ left: `${percent(started_at)}%`, width: `${percent(ended_at) - percent(started_at)}%` }} />
      )}
    </span>
  );
}

export function RunTimeline({ run }: { run: Run }) {
  return (
    <div className="disclosures timeline">
      {run.steps.map((step) => {
        const { id, tool, status, items, attempts, started_at, ended_at } = step;
        const summary = (
          <>
            <strong className="clip">{id}</strong>
            <code className="muted grow clip">
              <Text>{tool}</Text>
            </code>
            {items && <Badge>{`${items.ended} of ${items.total}`}</Badge>}
            {step.discarded && <Badge>Before the retry</Badge>}
            {attempts > 1 && <Badge>{attempts} tries</Badge>}
            <Span run={run} step={step} />
            <small className="muted took">
              {started_at && <Elapsed from={started_at} to={ended_at ?? run.ended_at} />}
            </small>
            <span className="outcome">
              {status === 'pending' ? <Badge>Not begun</Badge> : <Status status={status} />}
            </span>
          </>
        );
        return (
          <Disclosure key={id} summary={summary} startsOpen={['waiting', 'failed'].includes(status)}>
            <Work run={run} step={step} />
          </Disclosure>
        );
      })}
    </div>
  );
}
