import { useQuery } from '@tanstack/react-query';
import type { Approval } from '../../../sdk/typescript/index.ts';
import { tollgate } from '../api/client.ts';
import { Transcript } from '../runs/transcript.tsx';
import { useMe } from '../session/abilities.ts';
import { Status } from '../ui/badge.tsx';
import { Disclosure } from '../ui/disclosure.tsx';
import { Json } from '../ui/json.tsx';
import { Failure } from '../ui/states.tsx';
import { count, Text } from '../ui/text.tsx';

const STEPS_SHOWN = 8;

function EarlierSteps({ run_id, approval }: { run_id: string; approval: Approval }) {
  const { data: run, error } = useQuery({ queryKey: ['lead', approval.id], queryFn: () => tollgate.runs.get(run_id) });
  if (!run) return <Failure error={error} />;
  const earlier = run.steps.filter(
    ({ id, ended_at }) => id !== approval.step_id && ended_at && ended_at <= approval.requested_at,
  );
  const hasInput = Object.keys(run.input).length > 0;
  return (
    <>
      {run.trigger && (
        <p className="muted">
          The trigger <Text>{run.trigger}</Text> started it.
        </p>
      )}
      {earlier.length > STEPS_SHOWN && (
        <p className="muted">The run has {count(earlier.length - STEPS_SHOWN, 'earlier step')}.</p>
      )}
      <div className="disclosures">
        {hasInput && (
          <Disclosure summary={<strong>Input</strong>}>
            <Json label="Input" value={run.input} />
          </Disclosure>
        )}
        {earlier.slice(-STEPS_SHOWN).map(({ id, tool, status, result, error }) => (
          <Disclosure
            key={id}
            summary={
              <>
                <strong>{id}</strong>
                <code className="muted grow clip">
                  <Text>{tool}</Text>
                </code>
                <Status status={status} />
              </>
            }
          >
            <Json label={error ? 'Error' : 'Result'} value={error ?? result} />
          </Disclosure>
        ))}
        {run.steps.some(({ id, tool }) => id === approval.step_id && tool === 'agent') && (
          <Disclosure summary={<strong>The agent’s transcript</strong>}>
            <Transcript run_id={run_id} step_id={approval.step_id ?? ''} item={approval.item ?? undefined} />
          </Disclosure>
        )}
      </div>
    </>
  );
}

/** Where a request comes from. An outside caller's `run_id` is only its own label, so it leads nowhere. */
export function Lead({ approval }: { approval: Approval }) {
  const { run_id, goal_id, automation, step_id, item } = approval;
  const { member, role } = useMe();
  const isTheirs = role === 'admin' || member === approval.requested_by;
  const plan_id = approval.source === 'blocked_capability' && approval.args?.plan_id;
  if (typeof plan_id === 'string') return <a href={`#/planner/${plan_id}`}>Review the plan that asks for this</a>;
  if (!run_id && !goal_id) return null;
  // Tollgate's own automations answer conversations, which only their member and admins may read.
  if (automation?.startsWith('tollgate.') && !isTheirs)
    return <p className="muted">It comes from a conversation with {approval.requested_by}.</p>;
  return (
    <section className="stack tight">
      <h3>What led to it</h3>
      <p className="muted">
        {step_id && (
          <>
            {automation ? 'Step' : 'Node'} <code>{item === null ? step_id : `${step_id}[${item}]`}</code> of{' '}
          </>
        )}
        {run_id &&
          (automation ? (
            <a href={`#/runs/${run_id}`}>a run of {automation}</a>
          ) : (
            <Text>{`The caller’s own run “${run_id}”`}</Text>
          ))}
        {run_id && goal_id && ', in '}
        {goal_id && <a href={`#/goals/${goal_id}`}>a goal</a>}.
      </p>
      {run_id && automation && <EarlierSteps run_id={run_id} approval={approval} />}
    </section>
  );
}
