import { useQuery } from '@tanstack/react-query';
import { Fragment } from 'react';
import { erasedNote } from '../../../core/approvals/wording.ts';
import type { Standing } from '../../../core/budgets/schema.ts';
import { visibleJson } from '../../../core/visible.ts';
import type { Approval } from '../../../sdk/typescript/index.ts';
import { tollgate } from '../api/client.ts';
import { WriteAttemptTable } from '../runs/attempts.tsx';
import { Badge, Meter, RiskBadge, Status } from '../ui/badge.tsx';
import { Diff } from '../ui/editor.tsx';
import { Json } from '../ui/json.tsx';
import { Facts } from '../ui/page.tsx';
import { Notice } from '../ui/states.tsx';
import { formatCost, formatSpend, Prose, sentence, Text } from '../ui/text.tsx';
import { Time } from '../ui/time.tsx';
import { SOURCES } from './kinds.ts';
import { Lead } from './lead.tsx';
import { questionOf } from './subject.tsx';

function Edited({ approval, from }: { approval: Approval; from: string }) {
  const before = useQuery({ queryKey: ['superseded', from], queryFn: () => tollgate.approvals.get(from) }).data;
  return (
    <>
      <Notice tone="waiting">
        The arguments were edited from those of <a href={`#/approvals/${from}`}>an earlier request</a>. The title and
        summary were not.
      </Notice>
      {before?.args && approval.args && (
        <Diff label="The edit" before={visibleJson(before.args)} after={visibleJson(approval.args)} />
      )}
    </>
  );
}

/** The author's words are set apart from Tollgate's facts, so that one cannot pass for the other. */
function AuthorsWords({ approval }: { approval: Approval }) {
  const { summary, fields } = approval;
  const question = questionOf(approval);
  if (!summary && !question && fields.length === 0) return null;
  return (
    <blockquote className="stack tight">
      {question && <Prose>{question}</Prose>}
      {summary && <Prose>{summary.trimEnd()}</Prose>}
      {fields.length > 0 && (
        <dl className="facts">
          {fields.map(({ label, value }, index) => (
            <Fragment key={index}>
              <dt>
                <Text>{label}</Text>
              </dt>
              <dd>
                <Text>{value}</Text>
              </dd>
            </Fragment>
          ))}
        </dl>
      )}
    </blockquote>
  );
}

function Cap({ scope, tokens, cost, max_tokens, max_cost }: Standing) {
  const gauge = (used: number, limit: number, words: string) => (
    <div className="row wrap">
      <Meter label={`${sentence(scope)}: ${words}`} used={used} limit={limit} />
      <small className="muted">{`${sentence(scope)}: ${words}`}</small>
    </div>
  );
  return (
    <>
      {max_tokens &&
        gauge(tokens, max_tokens, `${tokens.toLocaleString('en')} of ${max_tokens.toLocaleString('en')} tokens`)}
      {max_cost && gauge(cost, max_cost, `cost ${formatCost(cost)} of ${formatCost(max_cost)}`)}
    </>
  );
}

const Votes = ({ votes, quorum }: Approval) => (
  <>
    {votes.length} of {quorum}
    {votes.map(({ member, decision, choice, reason, at }) => (
      <div key={member}>
        <strong>{member}</strong>{' '}
        <span className="muted">
          voted to {(choice ?? decision).replaceAll('_', ' ')}, <Time at={at} />
        </span>
        {reason && <Prose>{`“${reason}”`}</Prose>}
      </div>
    ))}
  </>
);

export function Details({ approval }: { approval: Approval }) {
  const { source, status, title, tool, args, args_hash, spend, supersedes, agent, escalated_to, escalate_at } =
    approval;
  const { label, icon: Icon } = SOURCES[source];
  const isPending = status === 'pending';
  return (
    <>
      <header className="stack tight">
        <div className="row wrap">
          <Status status={status} />
          <RiskBadge risk={approval.risk} />
          <Badge>
            <Icon /> {label}
          </Badge>
        </div>
        <h2 className="prose">
          {source === 'uncertain_write' && 'Did this happen? '}
          <Text>{title}</Text>
        </h2>
      </header>
      <AuthorsWords approval={approval} />
      {!!approval.attempts?.length && <WriteAttemptTable attempts={approval.attempts} call={approval} />}
      {supersedes && <Edited approval={approval} from={supersedes} />}
      {args ? (
        <Json
          value={args}
          label={
            <>
              Exact arguments of{' '}
              <code className="tool">
                <Text>{tool}</Text>
              </code>
            </>
          }
        />
      ) : (
        <Notice>
          <code>
            <Text>{tool}</Text>
          </code>
          : {erasedNote(approval)}
        </Notice>
      )}
      {approval.delivery_failures.map(({ destination, error }) => (
        <Notice key={destination} tone="waiting">
          <Text>{`Its card could not be posted to ${destination}: ${error}`}</Text>
        </Notice>
      ))}
      <Facts
        of={{
          'Why it is gated': <Text>{approval.reason}</Text>,
          'Asked by': (
            <>
              {approval.requested_by}
              {agent && <Text>{` (calling itself “${agent}”)`}</Text>}, <Time at={approval.requested_at} />
            </>
          ),
          'Who may decide': isPending && (approval.approvers.join(', ') || 'Nobody. Ask an admin.'),
          Votes: <Votes {...approval} />,
          Rule: approval.winning_decision?.rule,
          Expires: isPending && <Time at={approval.expires_at} />,
          Escalates: isPending && !escalated_to && escalate_at && <Time at={escalate_at} />,
          'Escalated to': escalated_to?.join(', '),
          Spend: (spend.tokens > 0 || spend.caps.length > 0) && (
            <>
              {formatSpend(spend)}
              {spend.caps.map((cap) => (
                <Cap key={cap.scope} {...cap} />
              ))}
            </>
          ),
          Id: <code className="muted">{approval.id}</code>,
          Hash: (
            <code className="muted" title={args_hash}>
              {args_hash.slice(0, 27)}…
            </code>
          ),
        }}
      />
      <Lead approval={approval} />
    </>
  );
}
