import { useState } from 'react';
import { isObject, parseJson } from '../../../core/exact-json.ts';
import type { Json, JsonObject } from '../../../core/json.ts';
import { LIMITS } from '../../../core/limits.ts';
import { visibleJson } from '../../../core/visible.ts';
import type { Approval, Decision } from '../../../sdk/typescript/index.ts';
import { explain } from '../api/client.ts';
import { FormDialog } from '../ui/dialog.tsx';
import { Diff, Editor } from '../ui/editor.tsx';
import { Field } from '../ui/field.tsx';
import { Notice } from '../ui/states.tsx';
import { sentence } from '../ui/text.tsx';
import { GrantDialog } from './grant.tsx';
import { Subject } from './subject.tsx';

export interface Intent {
  verb: Decision['decision'] | 'edit' | 'grant';
  choice?: string;
}

export type Decide = (decision: Decision) => Promise<void>;

interface Props {
  approval: Approval;
  decide: Decide;
  onClose: () => void;
}

const CONSEQUENCES: Record<string, string> = {
  reject: 'It will not go ahead. This cannot be undone.',
  rework: 'The work runs again with your feedback, and then asks anew.',
  run_again: 'The call is sent again. If the first one took effect, it happens twice.',
  mark_done: 'The run carries on as if the call had succeeded.',
  fail: 'The step fails, and the call is not sent again.',
  raise: 'The work carries on under the new limits.',
  stop: 'The limit stays, and the work stops.',
};

function Raise({ approval, decide, onClose }: Props) {
  const proposed = Object.entries(approval.args ?? {}).filter(([key]) => /^(max_\w+|deadline)$/.test(key));
  const [limits, setLimits] = useState<JsonObject>(Object.fromEntries(proposed));
  const [isChanged, setChanged] = useState(false);
  // Votes agree only if their values do, so the proposal itself is approved without one.
  const action = () => decide({ decision: 'approve', choice: 'raise', value: isChanged ? limits : undefined });
  return (
    <FormDialog title="Raise the limit?" submit="Raise" variant="approve" action={action} onClose={onClose}>
      <Subject approval={approval}>{CONSEQUENCES.raise}</Subject>
      {proposed.map(([key, value]) => (
        <Field key={key} label={sentence(key)}>
          <input
            required
            {...(typeof value === 'number' && { type: 'number', min: 0, step: 'any' })}
            defaultValue={value as number | string}
            onChange={({ target }) => {
              const next = { ...limits, [key]: typeof value === 'number' ? target.valueAsNumber : target.value };
              setLimits(next);
              setChanged(proposed.some(([name, original]) => next[name] !== original));
            }}
          />
        </Field>
      ))}
    </FormDialog>
  );
}

function Vote({ approval, decide, onClose, decision, choice }: Props & Pick<Decision, 'decision' | 'choice'>) {
  const [reason, setReason] = useState('');
  const [value, setValue] = useState('');
  const { source } = approval;
  const isAnswer = source === 'question' && decision === 'approve';
  const needed = isAnswer ? 'Your answer' : decision === 'rework' ? 'What should change?' : undefined;
  const verb = isAnswer ? 'Answer' : decision === 'rework' ? 'Send back' : sentence(choice ?? decision);
  const isOurs = choice === undefined || source !== 'wait';
  const takesValue = source === 'wait' ? decision === 'approve' : choice === 'mark_done';
  const refuses = decision === 'reject' || (isOurs && ['fail', 'stop'].includes(choice ?? ''));
  const input = {
    value: reason,
    maxLength: LIMITS.reason_characters,
    onChange: ({ target }: { target: { value: string } }) => setReason(target.value),
  };
  const action = () =>
    decide({
      decision,
      choice,
      reason: reason.trim() || undefined,
      value: value.trim() ? (parseJson(value) as Json) : undefined,
    });

  return (
    <FormDialog
      title={needed ? verb : `${verb}?`}
      submit={verb}
      variant={refuses ? 'destroy' : decision === 'rework' ? 'primary' : 'approve'}
      action={action}
      onClose={onClose}
    >
      <Subject approval={approval}>{isOurs && CONSEQUENCES[choice ?? decision]}</Subject>
      <Field label={needed ?? 'Reason (optional)'}>
        {needed ? <textarea required {...input} /> : <input {...input} />}
      </Field>
      {takesValue && (
        <Field
          label={source === 'wait' ? 'Value (optional)' : 'The call’s result (optional)'}
          hint="JSON that later steps can read."
        >
          <textarea className="mono" value={value} onChange={({ target }) => setValue(target.value)} />
        </Field>
      )}
    </FormDialog>
  );
}

function readArgs(text: string): { args?: JsonObject; problem?: string } {
  try {
    const value = parseJson(text);
    return isObject(value) ? { args: value } : { problem: 'The arguments must be a JSON object.' };
  } catch (error) {
    return { problem: explain(error) };
  }
}

function Edit({ approval, decide, onClose }: Props) {
  const [before] = useState(() => visibleJson(approval.args));
  const [text, setText] = useState(before);
  const [reason, setReason] = useState('');
  const { args, problem } = readArgs(text);
  const after = args ? visibleJson(args) : before;
  const action = () => decide({ decision: 'approve', args, reason: reason.trim() || undefined });
  return (
    <FormDialog
      wide
      title="Edit the arguments"
      submit="Approve the edit"
      variant="approve"
      disabled={after === before}
      action={action}
      onClose={onClose}
    >
      <Subject approval={approval}>
        The edit replaces this request. It is checked against policy again, and yours is its first vote.
      </Subject>
      <div className="columns edit">
        <Editor label="Arguments" language="json" value={text} onChange={setText} maxHeight="45vh" />
        {problem ? (
          <Notice tone="bad" role="status">
            {problem}
          </Notice>
        ) : after === before ? (
          <Notice>Change the arguments, and the difference shows here.</Notice>
        ) : (
          <Diff label="Your changes" before={before} after={after} />
        )}
      </div>
      <Field label="Reason (optional)">
        <input value={reason} onChange={({ target }) => setReason(target.value)} />
      </Field>
    </FormDialog>
  );
}

export function DecisionDialog({ intent: { verb, choice }, ...props }: Props & { intent: Intent }) {
  if (verb === 'edit') return <Edit {...props} />;
  if (verb === 'grant') return <GrantDialog approval={props.approval} onClose={props.onClose} />;
  if (props.approval.source === 'budget' && choice === 'raise') return <Raise {...props} />;
  return <Vote {...props} decision={verb} choice={choice} />;
}
