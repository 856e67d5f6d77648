import { useMutation } from '@tanstack/react-query';
import { BadgeCheck, Download, ReceiptText } from 'lucide-react';
import { useState } from 'react';
import type { Receipt } from '../../../sdk/typescript/index.ts';
import { tollgate } from '../api/client.ts';
import { anyOf, useLiveList } from '../api/queries.ts';
import { Status } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Json } from '../ui/json.tsx';
import { Facts } from '../ui/page.tsx';
import { Empty, Failure, Notice } from '../ui/states.tsx';
import { PagedTable } from '../ui/table.tsx';
import { count, Text } from '../ui/text.tsx';
import { formatMoment, Time } from '../ui/time.tsx';

async function download(): Promise<void> {
  const href = URL.createObjectURL(await (await tollgate.receipts.export()).blob());
  Object.assign(document.createElement('a'), { href, download: 'receipts.jsonl' }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function Verifier() {
  const verify = useMutation({ mutationFn: () => tollgate.receipts.verify() });
  const exporting = useMutation({ mutationFn: download });
  const found = verify.data;
  return (
    <>
      <div className="card row wrap">
        <div className="grow roomy">
          <h2>Is the record whole?</h2>
          <p className="muted">
            The server can check every hash, link and signature. To doubt the server too, export the chain and run{' '}
            <code>tollgate audit verify</code> elsewhere.
          </p>
        </div>
        <Button icon={Download} busy={exporting.isPending} onClick={() => exporting.mutate()}>
          Export
        </Button>
        <Button variant="primary" icon={BadgeCheck} busy={verify.isPending} onClick={() => verify.mutate()}>
          Verify the chain
        </Button>
      </div>
      <Failure error={verify.error ?? exporting.error} />
      {found?.valid && (
        <Notice tone="good" role="status">
          The chain is whole: {count(found.receipts, 'receipt')}, as of {formatMoment(found.exported_at)}.
        </Notice>
      )}
      {found?.valid === false && (
        <Notice tone="bad" role="alert">
          <strong>The chain is broken.</strong> {found.error} Compare it with an earlier export or a backup.
        </Notice>
      )}
    </>
  );
}

function Shown({ receipt, onClose }: { receipt: Receipt; onClose: () => void }) {
  const { seq, at, approval_id, run_id, automation, requested_by, votes, rule, rule_reason } = receipt;
  return (
    <Dialog wide title={`Receipt ${seq}`} onClose={onClose}>
      <Facts
        of={{
          When: formatMoment(at),
          'Asked by': requested_by,
          Request: approval_id && <a href={`#/approvals/${approval_id}`}>{approval_id}</a>,
          Run: run_id && automation && <a href={`#/runs/${run_id}`}>{run_id}</a>,
          Rule: rule && <Text>{rule_reason ? `${rule}: ${rule_reason}` : rule}</Text>,
          Votes:
            votes.length > 0 &&
            votes.map(({ member, decision, credential: { id, created_by } }) => (
              <div key={member}>
                <strong>{member}</strong>: {decision}, with <code>{id}</code>
                {created_by && `, made by ${created_by}`}
              </div>
            )),
        }}
      />
      <Json label="As it was signed" value={receipt} />
    </Dialog>
  );
}

export function Chain({ run_id }: { run_id?: string }) {
  const [open, setOpen] = useState<Receipt>();
  const list = useLiveList(
    ['receipts', run_id],
    (cursor) => tollgate.receipts.list({ cursor, run_id, order: 'newest', limit: 50 }),
    anyOf('approval', 'gate', 'grant', 'run', 'conversation'),
  );
  return (
    <>
      <Verifier />
      {run_id && (
        <p>
          Only those of{' '}
          <a href={`#/runs/${run_id}`}>
            <Text>{run_id}</Text>
          </a>
          . <a href="#/receipts">Show all</a>
        </p>
      )}
      <PagedTable
        label="Receipts"
        query={list}
        keyOf={({ seq }) => seq}
        empty={
          <Empty icon={ReceiptText} title="No receipts yet">
            Each decision leaves one, whether a person or a rule made it. Decide something in{' '}
            <a href="#/approvals">the inbox</a>.
          </Empty>
        }
        columns={{
          Receipt: ({ seq, tool }) => (
            <>
              <span className="muted">#{seq}</span>{' '}
              <code>
                <Text>{tool}</Text>
              </code>
            </>
          ),
          Outcome: ({ status }) => <Status status={status} />,
          By: ({ actor }) => actor,
          For: ({ automation, step_id, agent, requested_by }) => (
            <Text>{[automation ?? agent ?? requested_by, step_id].filter(Boolean).join(' · ')}</Text>
          ),
          When: ({ at }) => <Time at={at} />,
          Actions: (receipt) => (
            <Button small aria-label={`Open receipt ${receipt.seq}`} onClick={() => setOpen(receipt)}>
              Open
            </Button>
          ),
        }}
      />
      {open && <Shown receipt={open} onClose={() => setOpen(undefined)} />}
    </>
  );
}
