import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import type { Run } from '../../../sdk/typescript/index.ts';
import { tollgate } from '../api/client.ts';
import { FormDialog } from '../ui/dialog.tsx';
import { Checkbox, Field } from '../ui/field.tsx';

export function RetryDialog({ run, onClose }: { run: Run; onClose: () => void }) {
  const [usesLatest, setUsesLatest] = useState(false);
  const [fromStep, setFromStep] = useState('');
  const useVersion = (version?: number) =>
    useQuery({
      queryKey: ['retry-version', run.automation, version],
      queryFn: () => tollgate.automations.get(run.automation, version),
      gcTime: 0,
    }).data;
  const [current, latest] = [useVersion(run.version), useVersion()];
  const stepIds = (usesLatest ? latest : current)?.definition.steps.map(({ id }) => id) ?? [];
  const from_step = stepIds.includes(fromStep) ? fromStep : undefined;
  return (
    <FormDialog
      title="Retry this run?"
      submit="Retry the run"
      action={() => tollgate.runs.retry(run.id, { version: usesLatest ? 'latest' : undefined, from_step })}
      onClose={onClose}
    >
      <p>Steps that succeeded keep their results. A write that may have taken effect is not sent again unasked.</p>
      {latest && latest.version !== run.version && (
        <Checkbox checked={usesLatest} onChange={({ target }) => setUsesLatest(target.checked)}>
          Continue on version {latest.version}, the latest, instead of version {run.version}
        </Checkbox>
      )}
      <Field label="Start from" hint="After a rollback, choose the first step that was undone.">
        <select value={from_step ?? ''} onChange={({ target }) => setFromStep(target.value)}>
          <option value="">Where it stopped</option>
          {stepIds.map((id) => (
            <option key={id}>{id}</option>
          ))}
        </select>
      </Field>
    </FormDialog>
  );
}
