import type { Node, WaitSpec } from '../../../sdk/typescript/index.ts';
import { waitKindOf, WAITS } from '../canvas/graph.ts';
import type { WaitKind } from '../canvas/graph.ts';
import { Field } from '../ui/field.tsx';
import { Choice, Flag, Group, Input, Options, Schema, useValue } from './fields.tsx';
import type { Path } from './values.ts';

/** How a wait of each kind begins. A wait on the outside world needs a timeout. */
export const NEW_WAITS: Record<WaitKind, WaitSpec> = {
  timer: { timer: '1d' },
  until: { until: '' },
  approval: { approval: {} },
  webhook: { webhook: '', key: '', timeout: '7d' },
  condition: { condition: 'ready', timeout: '7d' },
};

const ON_TIMEOUT = {
  expire: 'Expire the goal',
  cancel: 'Cancel the goal',
  resume: 'Go on by timed_out',
  escalate: 'Escalate, and keep waiting',
  remind: 'Remind, and keep waiting',
};

/** Who decides, for an edge's approval and a wait's alike. Only a wait may name them by an expression. */
export const ApprovalFields = ({ path, approvers }: { path: Path; approvers: 'list' | 'people' }) => (
  <>
    <Input path={[...path, 'title']} label="Title" placeholder="Go ahead with ${{ goal.objective }}?" />
    <Input
      path={[...path, 'approvers']}
      as={approvers}
      label="Approvers"
      placeholder="All who may decide"
      hint="Members and group: names, with commas."
    />
    <div className="pair">
      <Input path={[...path, 'quorum']} as="number" label="Quorum" placeholder="1" />
      <Input path={[...path, 'expires_after']} label="Expires after" placeholder="3d" />
    </div>
    <Flag path={[...path, 'exclude_requester']} label="Whoever started the goal may not decide" />
    <details>
      <summary>Reminders and escalation</summary>
      <div className="stack">
        <div className="pair">
          <Input path={[...path, 'remind_every']} label="Remind every" placeholder="Never" />
          <Input path={[...path, 'escalate_after']} label="Escalate after" placeholder="Never" />
        </div>
        <Input path={[...path, 'escalate_to']} as="list" label="Escalate to" hint="They are told, and get no vote." />
      </div>
    </details>
  </>
);

export function WaitFields({ id, node }: { id: string; node: Node }) {
  const path = ['nodes', id, 'wait'];
  const { set } = useValue(path);
  const kind = waitKindOf(node);
  const { timeout, on_timeout, escalate_to, remind_every } = node.wait ?? {};
  const isTimed = (one?: string): boolean => one === 'timer' || one === 'until';
  const kept = Object.fromEntries(
    Object.entries({ timeout, on_timeout, escalate_to, remind_every }).filter(([, value]) => value !== undefined),
  );
  return (
    <>
      <Field label="Waits for">
        <select
          value={kind ?? ''}
          onChange={({ target: { value } }) => set({ ...NEW_WAITS[value as WaitKind], ...(!isTimed(value) && kept) })}
        >
          <Options of={WAITS} value={kind ?? ''} />
        </select>
      </Field>
      {kind === 'timer' && (
        <Input
          path={[...path, 'timer']}
          as="required"
          label="Duration"
          hint="Such as 90s, 4h or 2d, or an expression."
        />
      )}
      {kind === 'until' && (
        <Input
          path={[...path, 'until']}
          as="required"
          label="Moment"
          hint="Such as 2027-01-31T09:00:00+01:00, or an expression."
        />
      )}
      {kind === 'approval' && (
        <>
          <Input
            path={[...path, 'approval', 'decisions']}
            as="list"
            label="Decisions"
            placeholder="Approve or reject"
            hint="Each is a transition. With none, it leaves by woken."
          />
          <ApprovalFields path={[...path, 'approval']} approvers="people" />
        </>
      )}
      {kind === 'webhook' && (
        <>
          <Input
            path={[...path, 'webhook']}
            as="required"
            label="Webhook"
            hint="One of the webhooks in tollgate.yaml."
          />
          <Input
            path={[...path, 'key']}
            label="Key"
            placeholder="${{ input.order }}"
            hint="What the webhook’s own key must give."
          />
          <Input path={[...path, 'if']} label="Only if" placeholder="Every delivery" />
        </>
      )}
      {kind === 'condition' && (
        <>
          <Input
            path={[...path, 'condition']}
            as="required"
            label="Condition"
            hint="The key by which it is found and resolved."
          />
          <Schema path={[...path, 'schema']} label="Payload schema" hint="A JSON Schema. Empty takes any payload." />
        </>
      )}
      {(!isTimed(kind) || Object.keys(kept).length > 0) && (
        <Group title="If it takes too long">
          <Input path={[...path, 'timeout']} label="Timeout" />
          <Choice path={[...path, 'on_timeout']} label="On timeout" options={ON_TIMEOUT} fallback="expire" />
          {(on_timeout === 'escalate' || escalate_to !== undefined) && (
            <Input path={[...path, 'escalate_to']} as="people" label="Tell" />
          )}
          {(on_timeout === 'escalate' || on_timeout === 'remind' || remind_every !== undefined) && (
            <Input path={[...path, 'remind_every']} label="Tell again every" />
          )}
        </Group>
      )}
    </>
  );
}
