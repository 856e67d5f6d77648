import { Check, MessageSquare } from 'lucide-react';
import { useState } from 'react';
import type { PlannerSession } from '../../../core/planner/schema.ts';
import { tollgate } from '../api/client.ts';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Field } from '../ui/field.tsx';
import { Prose } from '../ui/text.tsx';

interface Props {
  plan: PlannerSession;
  onClose: () => void;
}

function Apply({ plan, onClose }: Props) {
  // The revision that was on screen. If the planner has made another since, the server refuses.
  const [revision] = useState(plan.revision);
  const [name, setName] = useState(plan.automation?.name ?? '');
  return (
    <FormDialog
      title="Apply this plan?"
      submit="Apply"
      action={() => tollgate.planner.apply(plan.id, { revision, name })}
      onClose={onClose}
    >
      <p className="muted">
        It is saved as an automation of yours, and any triggers begin. Its writes still meet the gates in the preview.
      </p>
      <Field label="Name">
        <input required value={name} onChange={({ target }) => setName(target.value)} />
      </Field>
    </FormDialog>
  );
}

function Tell({ plan: { id, questions }, onClose }: Props) {
  const [text, setText] = useState('');
  return (
    <FormDialog
      title="Tell the planner"
      submit="Send"
      action={() => tollgate.planner.answer(id, text)}
      onClose={onClose}
    >
      {questions.length > 0 && <Prose>{questions.join('\n')}</Prose>}
      <Field label={questions.length > 0 ? 'Your answers' : 'What should change?'}>
        <textarea required rows={4} value={text} onChange={({ target }) => setText(target.value)} />
      </Field>
    </FormDialog>
  );
}

const Drop = ({ plan, onClose }: Props) => (
  <FormDialog
    title="Discard this plan?"
    submit="Discard"
    variant="destroy"
    action={() => tollgate.planner.cancel(plan.id)}
    onClose={onClose}
  >
    <p>It can then no longer be changed or applied.</p>
  </FormDialog>
);

const DIALOGS = { Apply, Tell, Drop };

export function PlanActions({ plan }: { plan: PlannerSession }) {
  const [open, setOpen] = useState<keyof typeof DIALOGS>();
  const { status, validation_state, questions } = plan;
  if (status === 'applied' || status === 'cancelled') return null;
  const Shown = open && DIALOGS[open];
  return (
    <>
      <Button variant="danger" onClick={() => setOpen('Drop')}>
        Discard
      </Button>
      <Button icon={MessageSquare} disabled={status === 'planning'} onClick={() => setOpen('Tell')}>
        {questions.length > 0 ? 'Answer' : 'Ask for a change'}
      </Button>
      <Button variant="primary" icon={Check} disabled={validation_state !== 'valid'} onClick={() => setOpen('Apply')}>
        Apply
      </Button>
      {Shown && <Shown plan={plan} onClose={() => setOpen(undefined)} />}
    </>
  );
}
