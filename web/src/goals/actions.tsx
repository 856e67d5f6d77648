import { Ban, Pause, Play, RotateCcw, RotateCw } from 'lucide-react';
import { useState } from 'react';
import type { Goal, Recovery } from '../../../sdk/typescript/goals.ts';
import { tollgate } from '../api/client.ts';
import { ApprovalPanel } from '../approvals/panel.tsx';
import { WaitNote } from '../runs/wait.tsx';
import { Button } from '../ui/button.tsx';
import { Dialog, FormDialog } from '../ui/dialog.tsx';
import { Field } from '../ui/field.tsx';
import { Section } from '../ui/page.tsx';
import { sentence, Text } from '../ui/text.tsx';
import { ArtifactFields, artifactOf, NO_ARTIFACT } from './artifact-fields.tsx';

export type Action = Recovery['actions'][number];
interface Props {
  goal: Goal;
  action: Action;
  onClose: () => void;
}

const CONTROLS = { pause: Pause, resume: Play, retry: RotateCw, rerun: RotateCcw, cancel: Ban };
type Control = keyof typeof CONTROLS;
const isControl = (action: string): action is Control => action in CONTROLS;

function ControlDialog({ goal, action: { description }, control, onClose }: Props & { control: Control }) {
  const [reason, setReason] = useState('');
  const send = () => tollgate.goals[control](goal.id, { reason: reason.trim() || undefined });
  return (
    <FormDialog
      title={`${sentence(control)} this goal?`}
      submit={`${sentence(control)} the goal`}
      variant={control === 'cancel' ? 'destroy' : 'primary'}
      action={send}
      onClose={onClose}
    >
      <p>{description}.</p>
      {(control === 'pause' || control === 'cancel') && (
        <Field label="Reason" hint="Optional. It is shown with the goal.">
          <input value={reason} onChange={({ target }) => setReason(target.value)} />
        </Field>
      )}
    </FormDialog>
  );
}

function DecideDialog({ action, onClose }: Props) {
  const [id, setId] = useState(action.approval_id ?? '');
  return (
    <Dialog wide title="Decide" onClose={onClose}>
      <div className="deciding">
        <ApprovalPanel key={id} id={id} onReplaced={setId} />
      </div>
    </Dialog>
  );
}

function TransitionDialog({ goal, action: { description, transition }, onClose }: Props) {
  const [artifact, setArtifact] = useState(NO_ARTIFACT);
  const send = () =>
    tollgate.goals.emitHandoff(goal.id, {
      transition,
      artifact: artifactOf(artifact),
      source_run_id: goal.run_id ?? undefined,
    });
  return (
    <FormDialog title={`${description}?`} submit="Go on" action={send} onClose={onClose}>
      <p>
        The goal leaves {goal.node} on{' '}
        <strong>
          <Text>{transition ?? ''}</Text>
        </strong>
        . The edge’s contract and approval still apply.
      </p>
      <ArtifactFields value={artifact} placeholder="What the node gave" onChange={setArtifact} />
    </FormDialog>
  );
}

/** None of these changes the page. The events that they cause do. */
export function ActionDialog(props: Props) {
  const { action } = props.action;
  if (isControl(action)) return <ControlDialog {...props} control={action} />;
  return action === 'decide' ? <DecideDialog {...props} /> : <TransitionDialog {...props} />;
}

interface Offer {
  actions: Action[];
  onPick: (action: Action) => void;
}

export const Controls = ({ actions, onPick }: Offer) =>
  actions.map(
    (one) =>
      isControl(one.action) &&
      one.allowed && (
        <Button
          key={one.action}
          icon={CONTROLS[one.action]}
          variant={one.action === 'cancel' ? 'danger' : undefined}
          title={one.description}
          onClick={() => onPick(one)}
        >
          {sentence(one.action)}
        </Button>
      ),
  );

/** The server's recovery plan: what would move the goal on, and whether this member may do it. */
export function NextSteps({ actions, onPick }: Offer) {
  const steps = actions.filter(({ action }) => !['pause', 'cancel', 'resolve'].includes(action));
  const waits = actions.flatMap(({ wait_id }) => wait_id ?? []);
  if (steps.length + waits.length === 0) return null;
  return (
    <Section title="What moves it on">
      {waits.map((id) => (
        <WaitNote key={id} id={id} />
      ))}
      <ul className="entries-list" hidden={steps.length === 0}>
        {steps.map((one) => (
          <li key={[one.action, one.approval_id, one.transition].join()} className="row">
            <span className="grow">
              <Text>{one.transition ? `${one.description}, on ${one.transition}` : one.description}</Text>
              {!one.allowed && <small className="muted"> · Not yours to do</small>}
            </span>
            {(one.allowed || one.action === 'decide') && (
              <Button
                small
                variant={one.action === 'decide' && one.allowed ? 'primary' : undefined}
                onClick={() => onPick(one)}
              >
                {!one.allowed ? 'View' : one.action === 'transition' ? 'Go on' : sentence(one.action)}
              </Button>
            )}
          </li>
        ))}
      </ul>
    </Section>
  );
}
