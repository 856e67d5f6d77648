import { MessageSquareLock } from 'lucide-react';
import type { GovernanceReceipt, Surface } from '../../../core/conversations/schema.ts';
import { tollgate } from '../api/client.ts';
import { anyOf, useLiveList } from '../api/queries.ts';
import { Badge, Status } from '../ui/badge.tsx';
import { Disclosure } from '../ui/disclosure.tsx';
import { Facts } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { More } from '../ui/table.tsx';
import { Chips, count, excerpt, platformName, Prose, sentence, Text } from '../ui/text.tsx';
import { Time } from '../ui/time.tsx';

const WITHHELD = 'Shown only to its sender and to admins';

const Group = ({ title, facts }: { title: string; facts: Parameters<typeof Facts>[0]['of'] }) => (
  <section className="card stack tight">
    <h2>{title}</h2>
    <Facts of={facts} />
  </section>
);

function Governed({ request, principal, memory, tools, policy_decisions, approvals, ...receipt }: GovernanceReceipt) {
  const said = (text: string | null) =>
    text === null ? <span className="muted">{WITHHELD}</span> : <Prose>{text}</Prose>;
  return (
    <div className="cards">
      <Group
        title="Request"
        facts={{
          Message: said(receipt.text),
          Reply: receipt.reply_hash && said(receipt.reply),
          Sources: receipt.sources.length > 0 && <Text>{receipt.sources.join(', ')}</Text>,
          Redacted: receipt.redacted && 'A secret was taken out of the reply',
          Where: <Text>{[platformName(request.platform), request.channel].filter(Boolean).join(', ')}</Text>,
          'Handled as': receipt.handled_as && sentence(receipt.handled_as),
          Hash: <code className="muted">{receipt.hash}</code>,
        }}
      />
      <Group
        title="Identity"
        facts={{
          Member: `${principal.member} (${principal.role ?? 'guest'})`,
          Departments: <Chips of={principal.departments} />,
          Credential: <Chips of={[principal.credential.id]} />,
          Profile: sentence(receipt.profile),
          Tenant: receipt.tenant,
        }}
      />
      <Group
        title="Tools"
        facts={{
          Offered: <Chips of={tools.offered} />,
          Hidden: <Chips of={tools.hidden_by_scope} />,
          Used: <Chips of={tools.used} />,
          'Held at a gate': <Chips of={tools.blocked_by_approval} />,
          Policy:
            policy_decisions.length > 0 &&
            policy_decisions.map(({ tool, decision }, index) => (
              <div key={index}>
                <code>
                  <Text>{tool}</Text>
                </code>
                : {decision.replaceAll('_', ' ')}
              </div>
            )),
          Approvals:
            approvals.length > 0 &&
            approvals.map(({ id, tool, status }) => (
              <div key={id}>
                <a href={`#/approvals/${id}`}>
                  <Text>{tool}</Text>
                </a>{' '}
                <Status status={status} />
              </div>
            )),
        }}
      />
      <Group
        title="Memory"
        facts={{
          Searched: <Chips of={memory.scopes_queried} />,
          Hidden: `${count(memory.hidden_by_scope, 'note')} in other scopes`,
          Recalled: count(memory.returned.length, 'note'),
        }}
      />
    </div>
  );
}

/** What governed each message to Tollgate: who asked, what the model could see and use, and what was stopped. */
export function Requests({ platform }: { platform?: Surface }) {
  const list = useLiveList(
    ['governance', platform],
    (cursor) => tollgate.conversations.receipts({ cursor, platform, limit: 50 }),
    anyOf('conversation'),
  );
  return (
    <Loaded query={list}>
      {(receipts) => (
        <>
          {receipts.length === 0 && (
            <Empty icon={MessageSquareLock} title="No requests yet">
              Write to Tollgate in <a href="#/channels">a channel</a>. Each message leaves a record of who asked, and
              what the model could see and use.
            </Empty>
          )}
          <div className="disclosures">
            {receipts.map((receipt) => {
              const { conversation_id, turn, principal, text, tools, request, status } = receipt;
              const summary = (
                <span className="grow row wrap">
                  <span className="grow roomy clip">
                    <strong>{principal.member}</strong>{' '}
                    <span className="muted">
                      <Text>{excerpt(text ?? WITHHELD)}</Text>
                    </span>
                  </span>
                  {tools.blocked_by_approval.length > 0 ? (
                    <Badge tone="waiting">Held at a gate</Badge>
                  ) : (
                    <Status status={status} />
                  )}
                  <small className="muted">
                    {platformName(request.platform)} · <Time at={request.received_at} />
                  </small>
                </span>
              );
              return (
                <Disclosure key={`${conversation_id} ${turn}`} summary={summary}>
                  <Governed {...receipt} />
                </Disclosure>
              );
            })}
          </div>
          <More query={list} />
        </>
      )}
    </Loaded>
  );
}
