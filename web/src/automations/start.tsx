import { useMutation } from '@tanstack/react-query';
import { Play } from 'lucide-react';
import { useLocation } from 'wouter';
import type { AutomationVersion } from '../../../core/automations/schema.ts';
import { explain, tollgate } from '../api/client.ts';
import { useIdempotencyKey } from '../api/idempotency.ts';
import { useMe } from '../session/abilities.ts';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Prose } from '../ui/text.tsx';
import { toast } from '../ui/toast.tsx';
import { useInputsForm } from './inputs.tsx';

function StartDialog({
  saved: { name, version, definition },
  onClose,
}: {
  saved: AutomationVersion;
  onClose: () => void;
}) {
  const [, navigate] = useLocation();
  const { fields, read } = useInputsForm(definition.inputs ?? {});
  const idempotency_key = useIdempotencyKey();
  return (
    <FormDialog
      title={`Start ${name}`}
      submit="Start the run"
      action={() => tollgate.runs.start(name, { input: read(), version }, { idempotency_key })}
      onDone={({ id }) => navigate(`/runs/${id}`)}
      onClose={onClose}
    >
      <div className="muted">
        {definition.description && <Prose>{definition.description}</Prose>}
        This starts version {version}, as it was saved.
      </div>
      {fields}
    </FormDialog>
  );
}

export function StartButton({ name, small }: { name: string; small?: boolean }) {
  const { capabilities, may_run } = useMe();
  const latest = useMutation({
    mutationFn: () => tollgate.automations.get(name),
    onError: (error) => toast(explain(error), 'bad'),
  });
  if (!capabilities.includes('run.start') && !may_run.includes(name)) return null;
  return (
    <>
      <Button
        small={small}
        icon={Play}
        aria-label={`Start ${name}`}
        busy={latest.isPending}
        onClick={() => latest.mutate()}
      >
        Start
      </Button>
      {latest.data && <StartDialog saved={latest.data} onClose={latest.reset} />}
    </>
  );
}
