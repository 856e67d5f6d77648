import type { ReactNode } from 'react';
import type { Approval } from '../../../sdk/typescript/index.ts';
import { RiskBadge } from '../ui/badge.tsx';
import { Prose, Text } from '../ui/text.tsx';

export const questionOf = ({ source, args }: Approval): string | undefined =>
  source === 'question' && typeof args?.question === 'string' ? args.question : undefined;

/** Says in a dialog which request it is about, and what will follow. */
export function Subject({ approval, children }: { approval: Approval; children?: ReactNode }) {
  const question = questionOf(approval);
  return (
    <>
      <div className="subject stack tight">
        <div className="row">
          <strong className="grow prose">
            <Text>{approval.title}</Text>
          </strong>
          {approval.risk === 'high' && <RiskBadge risk="high" />}
        </div>
        {question ? (
          <Prose>{question}</Prose>
        ) : (
          <code className="muted">
            <Text>{approval.tool}</Text>
          </code>
        )}
      </div>
      {children && <p className="muted">{children}</p>}
    </>
  );
}
