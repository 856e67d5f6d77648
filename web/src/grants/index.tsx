import { KeyRound } from 'lucide-react';
import { useState } from 'react';
import type { Grant } from '../../../sdk/typescript/index.ts';
import { tollgate } from '../api/client.ts';
import { anyOf, useLiveList } from '../api/queries.ts';
import { useCan } from '../session/abilities.ts';
import { Status } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Segments } from '../ui/field.tsx';
import { Page } from '../ui/page.tsx';
import { Empty } from '../ui/states.tsx';
import { PagedTable } from '../ui/table.tsx';
import { Text } from '../ui/text.tsx';
import { Time, useNow } from '../ui/time.tsx';

const coverOf = ({ when }: Grant): string =>
  when === null ? 'One set of arguments' : when === 'true' ? 'Any arguments' : when;

const whoseOf = ({ requested_by, automation, agent, run_id }: Grant): string =>
  [requested_by ?? 'Anyone', automation ?? agent, run_id && 'one run'].filter(Boolean).join(' · ');

export default function Grants() {
  const [shown, setShown] = useState<'active' | 'all'>('active');
  const [revoking, setRevoking] = useState<Grant>();
  const mayRevoke = useCan('approval.decide');
  const now = useNow();
  const list = useLiveList(
    ['grants', shown],
    (cursor) => tollgate.grants.list({ cursor, all: shown === 'all' }),
    anyOf('grant', 'approval.approved', 'gate.allowed'),
  );
  // No event marks an expiry.
  const statusOf = ({ status, expires_at }: Grant) =>
    ['active', 'suspended'].includes(status) && Date.parse(expires_at) <= now ? 'expired' : status;
  return (
    <Page
      title="Grants"
      lead="Standing approvals. A call that one covers goes ahead without asking, and leaves a receipt."
      actions={<Segments label="Show" options={{ active: 'Active', all: 'All' }} value={shown} onChange={setShown} />}
    >
      <PagedTable
        label="Grants"
        query={list}
        keyOf={({ id }) => id}
        empty={
          <Empty icon={KeyRound} title={shown === 'all' ? 'No grants yet' : 'No active grants'}>
            To stop being asked the same thing, choose Grant on a request in <a href="#/approvals">the inbox</a>.
          </Empty>
        }
        columns={{
          Tool: (grant) => (
            <div className="cell">
              <a href={`#/approvals/${grant.approval_id}`}>
                <Text>{grant.tool}</Text>
              </a>
              <small className="muted">
                <Text>{coverOf(grant)}</Text>
              </small>
            </div>
          ),
          Status: (grant) => <Status status={statusOf(grant)} />,
          'Whose calls': (grant) => <Text>{whoseOf(grant)}</Text>,
          Used: ({ uses, max_uses }) => `${uses} of ${max_uses}`,
          Expires: ({ expires_at }) => <Time at={expires_at} />,
          'Granted by': ({ created_by, reason, revoked_by }) => (
            <div className="cell">
              {created_by}
              {reason && (
                <small className="muted">
                  <Text>{reason}</Text>
                </small>
              )}
              {revoked_by && <small className="muted">Revoked by {revoked_by}</small>}
            </div>
          ),
          Actions: (grant) =>
            mayRevoke &&
            ['active', 'suspended'].includes(statusOf(grant)) && (
              <Button small variant="danger" onClick={() => setRevoking(grant)}>
                Revoke
              </Button>
            ),
        }}
      />
      {revoking && (
        <FormDialog
          title="Revoke this grant?"
          submit="Revoke"
          variant="destroy"
          action={() => tollgate.grants.revoke(revoking.id)}
          onClose={() => setRevoking(undefined)}
        >
          <p>
            Calls of{' '}
            <code>
              <Text>{revoking.tool}</Text>
            </code>{' '}
            that it covered will ask again.
          </p>
        </FormDialog>
      )}
    </Page>
  );
}
