import { Activity } from 'lucide-react';
import { useState } from 'react';
import { Route, Switch } from 'wouter';
import type { RunStatus } from '../../../core/runs/schema.ts';
import { NoSuchPage, Page } from '../ui/page.tsx';
import { Empty } from '../ui/states.tsx';
import { sentence } from '../ui/text.tsx';
import { RunPage } from './run.tsx';
import { RunTable } from './table.tsx';

const STATUSES: RunStatus[] = [
  'running',
  'waiting',
  'paused',
  'succeeded',
  'failed',
  'rejected',
  'expired',
  'cancelled',
];

function AllRuns() {
  const [status, setStatus] = useState<RunStatus>();
  const filter = (
    <select
      aria-label="Status"
      value={status ?? ''}
      onChange={({ target }) => setStatus(STATUSES.find((one) => one === target.value))}
    >
      <option value="">Any status</option>
      {STATUSES.map((one) => (
        <option key={one} value={one}>
          {sentence(one)}
        </option>
      ))}
    </select>
  );
  const empty = (
    <Empty icon={Activity} title={status ? `No ${status} runs` : 'No runs yet'}>
      {status ? (
        'Try another status.'
      ) : (
        <>
          Start one from <a href="#/automations">Automations</a>.
        </>
      )}
    </Empty>
  );
  return (
    <Page title="Runs" lead="Every run of every automation, newest first." actions={filter}>
      <RunTable status={status} empty={empty} />
    </Page>
  );
}

export default function Runs() {
  return (
    <Switch>
      <Route path="/runs" component={AllRuns} />
      <Route path="/runs/:id">{({ id }) => <RunPage key={id} id={id} />}</Route>
      <Route component={NoSuchPage} />
    </Switch>
  );
}
