import { useState } from 'react';
import { parseJson } from '../../../core/exact-json.ts';
import type { Json as Value, Wait } from '../../../sdk/typescript/index.ts';
import { tollgate } from '../api/client.ts';
import { anyOf, useLive } from '../api/queries.ts';
import { useCan } from '../session/abilities.ts';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Field } from '../ui/field.tsx';
import { Json } from '../ui/json.tsx';
import { Notice } from '../ui/states.tsx';
import { Text } from '../ui/text.tsx';
import { Time } from '../ui/time.tsx';

function Resolve({ wait: { id, kind, schema }, onClose }: { wait: Wait; onClose: () => void }) {
  const [text, setText] = useState('');
  const action = () => tollgate.waits.resolve(id, { payload: text.trim() ? (parseJson(text) as Value) : undefined });
  return (
    <FormDialog title="End this wait?" submit="Resolve" action={action} onClose={onClose}>
      <p className="muted">The work carries on now, as if what it waits for had happened.</p>
      {schema && <Json label="The payload must match" value={schema} />}
      {kind !== 'timer' && (
        <Field label="Payload" hint="JSON that later steps can read.">
          <textarea className="mono" value={text} onChange={({ target }) => setText(target.value)} />
        </Field>
      )}
    </FormDialog>
  );
}

/** What a timer, webhook or condition still waits for. */
export function WaitNote({ id }: { id: string }) {
  const { data: wait } = useLive(['wait', id], () => tollgate.waits.get(id), anyOf('wait'));
  const [isResolving, setResolving] = useState(false);
  const [mayResolve, mayOverrule] = [useCan('orchestration.resolve_wait'), useCan('run.control')];
  if (wait?.status !== 'waiting') return null;
  const { kind, wake_at, webhook, key, timeout_at } = wait;
  return (
    <Notice tone="waiting">
      <div className="row wrap">
        <span className="grow">
          {wake_at ? (
            <>
              It wakes <Time at={wake_at} />.
            </>
          ) : (
            <Text>{`It waits for ${webhook ? `the webhook ${webhook}, with the key` : 'the condition'} “${key ?? ''}”.`}</Text>
          )}
          {timeout_at && (
            <>
              {' '}
              It times out <Time at={timeout_at} />.
            </>
          )}
        </span>
        {mayResolve && (kind === 'condition' || mayOverrule) && (
          <Button small onClick={() => setResolving(true)}>
            Resolve
          </Button>
        )}
      </div>
      {isResolving && <Resolve wait={wait} onClose={() => setResolving(false)} />}
    </Notice>
  );
}
