import './plan.css';
import { Ban, Eye, ShieldCheck, Zap } from 'lucide-react';
import type { ReactNode } from 'react';
import type { PlannedStep } from '../../../core/automations/schema.ts';
import type { Plan, Problem } from '../../../sdk/typescript/index.ts';
import { Badge, RiskBadge } from '../ui/badge.tsx';
import type { Tone } from '../ui/badge.tsx';
import { Notice } from '../ui/states.tsx';
import { Text } from '../ui/text.tsx';

const GATES = {
  pass: { tone: 'quiet', icon: <Eye />, label: 'Passes' },
  release: { tone: 'accent', icon: <Zap />, label: 'Released by a rule' },
  ask: { tone: 'waiting', icon: <ShieldCheck />, label: 'Asks' },
  deny: { tone: 'bad', icon: <Ban />, label: 'Denied' },
} as const;

export function Problems({ tone, of }: { tone: Tone; of: Problem[] }) {
  if (of.length === 0) return null;
  return (
    <Notice tone={tone} role="status">
      <div className="stack tight">
        {of.map(({ line, path, message, suggestion = '' }, index) => (
          <p key={index}>
            <strong>
              <Text>{line ? `Line ${line}` : path.join('.')}</Text>
            </strong>{' '}
            <Text>{`${message} ${suggestion}`}</Text>
          </p>
        ))}
      </div>
    </Notice>
  );
}

/** Each step, with the gate that it will meet. */
export function PlanSteps({ plan, control }: { plan: Plan; control?: (step: PlannedStep) => ReactNode }) {
  return (
    <ol className="plan">
      {plan.steps.map((step) => {
        const { id, tool, gate, risk, reason, quorum, approvers, depends_on, on_failure } = step;
        const { tone, icon, label } = GATES[gate];
        return (
          <li key={id}>
            <div className="row wrap">
              <strong>{id}</strong>
              <code className="muted grow clip">
                <Text>{tool}</Text>
              </code>
              {on_failure && <Badge>On failure</Badge>}
              {gate !== 'pass' && risk !== 'normal' && <RiskBadge risk={risk} />}
              <Badge tone={tone}>
                {icon} {label}
              </Badge>
            </div>
            <small className="muted">
              <Text>{`Because ${reason}.`}</Text>
              {gate === 'ask' && ` It takes ${quorum} of: ${approvers.join(', ')}.`}
              {depends_on.length > 0 && <Text>{` It depends on: ${depends_on.join('; ')}.`}</Text>}
            </small>
            {control?.(step)}
          </li>
        );
      })}
    </ol>
  );
}
