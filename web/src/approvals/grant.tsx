import type { GrantScope } from '../../../core/grants/schema.ts';
import { plain } from '../../../core/visible.ts';
import type { Approval } from '../../../sdk/typescript/index.ts';
import { explain, tollgate } from '../api/client.ts';
import { FormDialog } from '../ui/dialog.tsx';
import { Field, useForm } from '../ui/field.tsx';
import { toast } from '../ui/toast.tsx';
import { Subject } from './subject.tsx';

const LASTS = { '15m': '15 minutes', '1h': '1 hour', '8h': '8 hours', '1d': '1 day', '7d': '7 days', '30d': '30 days' };
const COVERS = { same: 'Only these exact arguments', when: 'Arguments that meet a condition', any: 'Any arguments' };

const options = (captions: Record<string, string | null>) =>
  Object.entries(captions).map(
    ([value, caption]) =>
      caption && (
        <option key={value} value={value}>
          {plain(caption)}
        </option>
      ),
  );

export function GrantDialog({ approval, onClose }: { approval: Approval; onClose: () => void }) {
  const { id, run_id, automation, agent, requested_by } = approval;
  const scopes: Record<GrantScope, string | null> = {
    run: run_id && 'This run',
    agent: automation ? `Every run of ${automation} by ${requested_by}` : `${agent ?? 'This agent'} of ${requested_by}`,
    member: `Anything of ${requested_by}`,
    anyone: 'Anyone',
  };
  const [form, bind] = useForm({
    covers: 'same',
    when: '',
    scope: run_id ? 'run' : 'agent',
    lasts: '1h',
    uses: '50',
    reason: '',
  });

  async function grant(): Promise<void> {
    await tollgate.grants
      .create({
        approval_id: id,
        when: { when: form.when, any: 'true' }[form.covers],
        scope: form.scope as GrantScope,
        expires_after: form.lasts,
        max_uses: Number(form.uses),
        reason: form.reason.trim() || undefined,
      })
      .catch((error: unknown) => {
        // Approving closes this dialog, and the grant may still be refused after that.
        toast(`Not granted. ${explain(error)}`, 'bad');
        throw error;
      });
    toast('Granted. You can revoke it under Grants.');
  }

  return (
    <FormDialog
      title="Approve this and calls like it"
      submit="Approve and grant"
      variant="approve"
      action={grant}
      onClose={onClose}
    >
      <Subject approval={approval}>Later calls that match go ahead without asking, each with a receipt.</Subject>
      <Field label="Covers">
        <select {...bind('covers')}>{options(COVERS)}</select>
      </Field>
      {form.covers === 'when' && (
        <Field label="Condition" hint="A CEL expression on args.">
          <input required className="mono" placeholder="args.amount < 50" {...bind('when')} />
        </Field>
      )}
      <Field label="Whose calls">
        <select {...bind('scope')}>{options(scopes)}</select>
      </Field>
      <div className="columns">
        <Field label="Lasts">
          <select {...bind('lasts')}>{options(LASTS)}</select>
        </Field>
        <Field label="Uses at most">
          <input required type="number" min={1} {...bind('uses')} />
        </Field>
      </div>
      <Field label="Reason (optional)">
        <input {...bind('reason')} />
      </Field>
    </FormDialog>
  );
}
