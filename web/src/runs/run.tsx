import { useMutation } from '@tanstack/react-query';
import { Ban, Pause, Play, RotateCcw } from 'lucide-react';
import { useState } from 'react';
import type { Run } from '../../../sdk/typescript/index.ts';
import { explain, tollgate } from '../api/client.ts';
import { useLive } from '../api/queries.ts';
import { useCan } from '../session/abilities.ts';
import { Status } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Json } from '../ui/json.tsx';
import { Facts, Page, Section } from '../ui/page.tsx';
import { Loaded, Notice } from '../ui/states.tsx';
import { formatSpend, Prose, Text } from '../ui/text.tsx';
import { Elapsed, formatMoment } from '../ui/time.tsx';
import { toast } from '../ui/toast.tsx';
import { RetryDialog } from './retry.tsx';
import { RunTimeline } from './timeline.tsx';

function Controls({ run }: { run: Run }) {
  const { id, status, goal_id, ended_at } = run;
  const [isRetrying, setRetrying] = useState(false);
  const [isCancelling, setCancelling] = useState(false);
  const act = useMutation({
    mutationFn: (action: 'pause' | 'resume') => tollgate.runs[action](id),
    onError: (error) => toast(explain(error), 'bad'),
  });
  const mayRetry = ['failed', 'rejected', 'expired'].includes(status);
  // A goal pauses, resumes and retries its own run.
  const isOwn = goal_id === null;
  return (
    <>
      {isOwn && !ended_at && (
        <Button
          icon={status === 'paused' ? Play : Pause}
          busy={act.isPending}
          onClick={() => act.mutate(status === 'paused' ? 'resume' : 'pause')}
        >
          {status === 'paused' ? 'Resume' : 'Pause'}
        </Button>
      )}
      {isOwn && mayRetry && (
        <Button icon={RotateCcw} onClick={() => setRetrying(true)}>
          Retry
        </Button>
      )}
      {!ended_at && (
        <Button variant="danger" icon={Ban} onClick={() => setCancelling(true)}>
          Cancel the run
        </Button>
      )}
      {isRetrying && <RetryDialog run={run} onClose={() => setRetrying(false)} />}
      {isCancelling && (
        <FormDialog
          title="Cancel this run?"
          submit="Cancel the run"
          variant="destroy"
          action={() => tollgate.runs.cancel(id)}
          onClose={() => setCancelling(false)}
        >
          <p>Its pending approvals are withdrawn. A write that has already been released still finishes.</p>
        </FormDialog>
      )}
    </>
  );
}

export function RunPage({ id }: { id: string }) {
  const query = useLive(
    ['run', id],
    () => tollgate.runs.get(id),
    ({ run_id }) => run_id === id,
  );
  const mayControl = useCan('run.control');
  return (
    <Loaded query={query}>
      {(run) => (
        <Page
          title={run.automation}
          back={{ href: '#/runs', label: 'Runs' }}
          badge={
            <span role="status">
              <Status status={run.queued ? 'queued' : run.status} />
            </span>
          }
          lead={<code>{id}</code>}
          actions={mayControl && <Controls run={run} />}
        >
          {run.content_hidden && (
            <Notice>
              This run is private. Only {run.requested_by} and admins see its input, arguments, results and errors.
            </Notice>
          )}
          {run.error && (
            <Notice tone="bad">
              <Prose>{run.error.step ? `${run.error.step}: ${run.error.message}` : run.error.message}</Prose>
            </Notice>
          )}
          <div className="split run">
            <Section title="Timeline">
              <RunTimeline run={run} />
            </Section>
            <Section title="Details">
              <div className="card">
                <Facts
                  of={{
                    Automation: (
                      <>
                        <a href={`#/automations/${run.automation}`}>{run.automation}</a>, version {run.version}
                      </>
                    ),
                    Goal: run.goal_id && <a href={`#/goals/${run.goal_id}`}>{run.goal_id}</a>,
                    'Started by': run.requested_by,
                    Trigger: run.trigger && <Text>{run.trigger}</Text>,
                    Started: formatMoment(run.started_at),
                    Duration: <Elapsed from={run.started_at} to={run.ended_at} />,
                    Spend: run.spend.tokens > 0 ? formatSpend(run.spend) : 'None',
                    Receipts: <a href={`#/receipts/run/${id}`}>This run’s receipts</a>,
                  }}
                />
              </div>
              {Object.keys(run.input).length > 0 && <Json label="Input" value={run.input} />}
              {run.output !== null && <Json label="Output" value={run.output} />}
            </Section>
          </div>
        </Page>
      )}
    </Loaded>
  );
}
