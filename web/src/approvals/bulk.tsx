import { useState } from 'react';
import { LIMITS } from '../../../core/limits.ts';
import { visibleJson } from '../../../core/visible.ts';
import type { Approval, DecisionResult } from '../../../sdk/typescript/index.ts';
import { tollgate } from '../api/client.ts';
import { Button } from '../ui/button.tsx';
import { Dialog, FormDialog } from '../ui/dialog.tsx';
import { Disclosure } from '../ui/disclosure.tsx';
import { Checkbox, Field } from '../ui/field.tsx';
import { Json } from '../ui/json.tsx';
import { Notice } from '../ui/states.tsx';
import { count, sentence, Text } from '../ui/text.tsx';
import { toast } from '../ui/toast.tsx';
import { takesPlainYes } from './kinds.ts';

const PREVIEW_CHARACTERS = 120;

interface Batch {
  decision: 'approve' | 'reject';
  /** As they were when the dialog opened. Nothing that arrives later joins them. */
  approvals: Approval[];
}

function Item({ approval: { title, tool, args } }: { approval: Approval }) {
  const line = visibleJson(args).replace(/\n */g, ' ');
  const summary = (
    <span className="grow preview">
      <strong className="clip">
        <Text>{title}</Text>
      </strong>
      <code className="muted clip">
        <Text>{tool}</Text> {line.slice(0, PREVIEW_CHARACTERS)}
        {line.length > PREVIEW_CHARACTERS && '…'}
      </code>
    </span>
  );
  return (
    <Disclosure summary={summary}>
      <Json label="Exact arguments" value={args} />
    </Disclosure>
  );
}

function Confirm({
  decision,
  approvals,
  onDecided,
  onClose,
}: Batch & { onDecided: (ids: string[]) => void; onClose: () => void }) {
  const [reason, setReason] = useState('');
  const [refused, setRefused] = useState<DecisionResult[]>();
  const included = approvals.filter((one) => decision === 'reject' || (takesPlainYes(one) && one.risk !== 'high'));
  const ids = included.map(({ id }) => id);

  function report({ items }: { items: DecisionResult[] }): void {
    const problems = items.filter(({ problem }) => problem);
    onDecided(ids);
    if (problems.length > 0) return void setRefused(problems);
    toast(`Your decision on ${count(items.length, 'request')} is recorded.`);
    onClose();
  }

  if (refused) {
    return (
      <Dialog title={`${ids.length - refused.length} of ${ids.length} recorded`} onClose={onClose}>
        {refused.map(({ id, problem }) => (
          <Notice key={id} tone="waiting">
            <strong>
              <Text>{approvals.find((one) => one.id === id)?.title ?? id}</Text>
            </strong>
            <br />
            <Text>{problem?.detail ?? ''}</Text>
          </Notice>
        ))}
      </Dialog>
    );
  }
  return (
    <FormDialog
      wide
      title={`${sentence(decision)} ${count(ids.length, 'request')}?`}
      submit={`${sentence(decision)} ${ids.length}`}
      variant={decision === 'approve' ? 'approve' : 'destroy'}
      disabled={ids.length === 0}
      action={() => tollgate.approvals.decideMany({ ids, decision, reason: reason.trim() || undefined })}
      onDone={report}
      onClose={onClose}
    >
      {ids.length < approvals.length && (
        <Notice tone="waiting">
          Left out: {count(approvals.length - ids.length, 'request')}. One that is high risk, or needs an answer, must
          be approved separately.
        </Notice>
      )}
      <div className="disclosures batch">
        {included.map((one) => (
          <Item key={one.id} approval={one} />
        ))}
      </div>
      <Field label="Reason (optional)">
        <input value={reason} onChange={({ target }) => setReason(target.value)} />
      </Field>
    </FormDialog>
  );
}

interface Props {
  shown: Approval[];
  selected: ReadonlySet<string>;
  onSelect: (ids: ReadonlySet<string>) => void;
}

export function Bulk({ shown, selected, onSelect }: Props) {
  const [batch, setBatch] = useState<Batch>();
  const approvals = shown.filter(({ id }) => selected.has(id)).slice(0, LIMITS.decisions_at_once);
  const all = shown.slice(0, LIMITS.decisions_at_once);
  const isSome = approvals.length > 0;
  return (
    <>
      {shown.length > 0 && (
        <div className="bulk row">
          <Checkbox
            ref={(box) => void (box && (box.indeterminate = isSome && approvals.length < all.length))}
            checked={isSome}
            onChange={() => onSelect(new Set(isSome ? [] : all.map(({ id }) => id)))}
          >
            <small className="muted">{isSome ? `${approvals.length} selected` : 'Select all'}</small>
          </Checkbox>
          <span className="grow" />
          {isSome && (
            <>
              <Button small onClick={() => setBatch({ decision: 'approve', approvals })}>
                Approve selected
              </Button>
              <Button
                small
                variant="danger"
                aria-label="Reject selected"
                onClick={() => setBatch({ decision: 'reject', approvals })}
              >
                Reject
              </Button>
            </>
          )}
        </div>
      )}
      {batch && (
        <Confirm
          {...batch}
          onDecided={(ids) => onSelect(new Set([...selected].filter((id) => !ids.includes(id))))}
          onClose={() => setBatch(undefined)}
        />
      )}
    </>
  );
}
