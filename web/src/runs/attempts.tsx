import type { CallIdentity } from '../../../core/calls/attempts.ts';
import type { WriteAttempt } from '../../../sdk/typescript/index.ts';
import { Badge } from '../ui/badge.tsx';
import { Table } from '../ui/table.tsx';
import { Text } from '../ui/text.tsx';
import { Time } from '../ui/time.tsx';

const EFFECT_BADGES = {
  applied: <Badge tone="good">Took effect</Badge>,
  unknown: <Badge tone="waiting">Unknown</Badge>,
  not_applied: <Badge>No effect</Badge>,
};

/** An attempt that differs from `call` is marked, because its effect says nothing about that call. */
export const WriteAttemptTable = ({ attempts, call }: { attempts: WriteAttempt[]; call?: CallIdentity }) => (
  <Table
    label="Attempts of this write"
    rows={attempts}
    keyOf={({ id }) => id}
    columns={{
      Attempt: ({ number, approval_id, tool, args_hash }) => (
        <>
          <a href={`#/approvals/${approval_id}`}>Attempt {number}</a>{' '}
          {call && (call.tool !== tool || call.args_hash !== args_hash) && (
            <Badge tone="waiting">A different call</Badge>
          )}
        </>
      ),
      Sent: ({ started_at }) => <Time at={started_at} />,
      Effect: ({ effect, ended_at }) => (ended_at ? EFFECT_BADGES[effect] : <Badge tone="accent">In flight</Badge>),
      Error: ({ error }) => error && <Text>{error}</Text>,
    }}
  />
);
