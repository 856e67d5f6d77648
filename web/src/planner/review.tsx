import type { PlannerSession } from '../../../core/planner/schema.ts';
import { tollgate } from '../api/client.ts';
import { useLive } from '../api/queries.ts';
import { PlanSteps, Problems } from '../automations/plan.tsx';
import { useCan } from '../session/abilities.ts';
import { Status } from '../ui/badge.tsx';
import { Editor } from '../ui/editor.tsx';
import { Facts, Page, Section } from '../ui/page.tsx';
import { Loaded, Notice } from '../ui/states.tsx';
import { Chips, platformName, Prose, Text } from '../ui/text.tsx';
import { Time } from '../ui/time.tsx';
import { PlanActions } from './actions.tsx';

const lines = (texts: string[]) => texts.length > 0 && texts.map((text, index) => <Prose key={index}>{text}</Prose>);

/** What stands between the plan and its use, and who can do something about it. */
function NextStep({ status, validation_state, questions, error, applied, approval_id }: PlannerSession) {
  if (applied) {
    return (
      <Notice tone="good" role="status">
        Applied by {applied.by} as <a href={`#/automations/${applied.name}`}>{applied.name}</a>,{' '}
        <Time at={applied.at} />.
      </Notice>
    );
  }
  if (status === 'cancelled') return <Notice>This plan was discarded. Start a new one if you still need it.</Notice>;
  if (status === 'planning')
    return (
      <Notice tone="accent" role="status">
        The planner is at work. Its draft or questions will show here.
      </Notice>
    );
  if (error)
    return (
      <Notice tone="bad">
        <Prose>{error}</Prose> Ask for a change to try again.
      </Notice>
    );
  if (questions.length > 0)
    return (
      <Notice tone="waiting">
        <strong>The planner needs answers.</strong>
        {lines(questions)}
      </Notice>
    );
  if (validation_state === 'needs_approval' && approval_id) {
    return (
      <Notice tone="waiting">
        It needs tools that its requester may not use, and cannot be applied until{' '}
        <a href={`#/approvals/${approval_id}`}>the request for them</a> is approved.
      </Notice>
    );
  }
  return (
    validation_state === 'blocked' && (
      <Notice tone="bad">It needs tools that are blocked. Ask for a change that does without them.</Notice>
    )
  );
}

function About(plan: PlannerSession) {
  const {
    requesting_actor,
    source_platform,
    source_channel,
    blocked_capabilities,
    approval_id,
    approval_status,
    preview,
  } = plan;
  const asking = preview?.steps.filter(({ gate }) => gate === 'ask').map(({ id }) => id);
  return (
    <Facts
      of={{
        Source: <Text>{[platformName(source_platform), source_channel].filter(Boolean).join(', ')}</Text>,
        'Asked by': (
          <>
            {requesting_actor}
            {plan.created_by_agent && ', through the chat agent'}, <Time at={plan.created_at} />
          </>
        ),
        Draft: plan.draft_id ? `Revision ${plan.revision}` : 'None yet',
        Validation: <Status status={plan.validation_state} />,
        'Required tools': <Chips of={plan.required_tools} />,
        'Blocked tools':
          blocked_capabilities.length === 0 ? (
            <Chips of={[]} />
          ) : (
            blocked_capabilities.map(({ tool, reason }) => (
              <div key={tool}>
                <Chips of={[tool]} />
                <small className="muted">
                  <Text>{reason}</Text>
                </small>
              </div>
            ))
          ),
        'Allowed for this plan': plan.granted_tools.length > 0 && <Chips of={plan.granted_tools} />,
        'Approval of tools': approval_id ? (
          <a href={`#/approvals/${approval_id}`}>{approval_status}</a>
        ) : (
          <span className="muted">Not required</span>
        ),
        'Steps that will ask': asking && <Chips of={asking} />,
        Known: lines(plan.known_requirements),
        Missing: lines(plan.missing_requirements),
      }}
    />
  );
}

export function Review({ id }: { id: string }) {
  const query = useLive(
    ['planner', id],
    () => tollgate.planner.get(id),
    ({ type, data }) => data.plan_id === id || /^approval\.(?!requested)/.test(type),
  );
  const mayWrite = useCan('automation.write');
  return (
    <Loaded query={query}>
      {(plan) => (
        <Page
          title={plan.automation?.name ?? 'Plan'}
          back={{ href: '#/planner', label: 'Planner' }}
          badge={<Status status={plan.status === 'ready' ? 'ready_for_review' : plan.status} />}
          lead={plan.summary && <Prose>{plan.summary}</Prose>}
          actions={mayWrite && <PlanActions plan={plan} />}
        >
          <NextStep {...plan} />
          <div className="split">
            <div className="stack">
              <Section title="Request">
                <div className="card stack tight">
                  <Prose>{plan.request}</Prose>
                  {plan.messages.map(({ questions, actor, text }, index) => (
                    <div key={index}>
                      <div className="muted">{lines(questions)}</div>
                      <Prose>{`${actor}: ${text}`}</Prose>
                    </div>
                  ))}
                </div>
              </Section>
              <Problems tone="bad" of={plan.problems} />
              {plan.preview && (
                <Section title="Preview">
                  <Problems tone="waiting" of={plan.preview.warnings} />
                  <PlanSteps plan={plan.preview} />
                </Section>
              )}
              {plan.yaml && (
                <Section title="Definition">
                  <Editor label="Definition" language="yaml" value={plan.yaml} maxHeight="none" />
                </Section>
              )}
            </div>
            <Section title="Details">
              <div className="card">
                <About {...plan} />
              </div>
            </Section>
          </div>
        </Page>
      )}
    </Loaded>
  );
}
