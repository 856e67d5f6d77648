import type { ReactNode } from 'react';
import type { RunQuery } from '../../../core/runs/schema.ts';
import { tollgate } from '../api/client.ts';
import { anyOf, useLiveList } from '../api/queries.ts';
import { Status } from '../ui/badge.tsx';
import { PagedTable } from '../ui/table.tsx';
import { formatSpend, Text } from '../ui/text.tsx';
import { Elapsed, Time } from '../ui/time.tsx';

export function RunTable({ empty, ...filter }: Partial<RunQuery> & { empty: ReactNode }) {
  const list = useLiveList(
    ['runs', filter],
    (cursor) => tollgate.runs.list({ limit: 50, ...filter, cursor }),
    anyOf('run', 'budget'),
  );
  return (
    <PagedTable
      label="Runs"
      query={list}
      keyOf={({ id }) => id}
      empty={empty}
      columns={{
        Run: ({ id, automation }) => (
          <a href={`#/runs/${id}`}>
            {automation} <code className="muted">{id.slice(-6)}</code>
          </a>
        ),
        Status: ({ status, queued }) => <Status status={queued ? 'queued' : status} />,
        'Started by': ({ requested_by, trigger }) => (
          <Text>{trigger ? `${trigger}, as ${requested_by}` : requested_by}</Text>
        ),
        Started: ({ started_at }) => <Time at={started_at} />,
        Duration: ({ started_at, ended_at }) => <Elapsed from={started_at} to={ended_at} />,
        Spend: ({ spend }) => spend.tokens > 0 && formatSpend(spend),
      }}
    />
  );
}
