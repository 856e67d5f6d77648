import { useMutation } from '@tanstack/react-query';
import type { SavedTrigger } from '../../../sdk/typescript/index.ts';
import { tollgate } from '../api/client.ts';
import { anyOf, useLive } from '../api/queries.ts';
import { useCan } from '../session/abilities.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Section } from '../ui/page.tsx';
import { Failure } from '../ui/states.tsx';
import { Table } from '../ui/table.tsx';
import { Text } from '../ui/text.tsx';
import { Time } from '../ui/time.tsx';

const whenOf = ({ definition: { cron, timezone = 'UTC', every, webhook = '' } }: SavedTrigger): string =>
  cron ? `${cron} (${timezone})` : every ? `every ${every}` : `webhook ${webhook}`;

export function Triggers({ automation }: { automation: string }) {
  const mayControl = useCan('run.control');
  const { data, error } = useLive(
    ['triggers', automation],
    () => tollgate.triggers.list({ automation }),
    anyOf('trigger', 'automation'),
  );
  const toggle = useMutation({
    mutationFn: ({ id, paused_by }: SavedTrigger) => tollgate.triggers[paused_by ? 'resume' : 'pause'](automation, id),
  });
  if (!data?.items.length) return <Failure error={error} />;
  return (
    <Section title="Triggers">
      <Failure error={toggle.error} />
      <Table
        label="Triggers"
        rows={data.items}
        keyOf={({ id }) => id}
        columns={{
          When: (trigger) => (
            <code>
              <Text>{whenOf(trigger)}</Text>
            </code>
          ),
          Next: ({ paused_by, next: [first] }) =>
            paused_by ? (
              <Badge tone="waiting">
                {paused_by === 'policy' ? 'Suspended by a restore' : `Paused by ${paused_by}`}
              </Badge>
            ) : first ? (
              <Time at={first.at} />
            ) : (
              'On delivery'
            ),
          Last: ({ last }) =>
            last ? (
              <>
                <Time at={last.at} />
                {last.skipped && <Text>{`, skipped: ${last.detail ?? last.skipped}`}</Text>}
              </>
            ) : (
              'Never'
            ),
          'Runs as': ({ owner }) => owner,
          Actions: (trigger) =>
            mayControl && (
              <Button small onClick={() => toggle.mutate(trigger)}>
                {trigger.paused_by ? 'Resume' : 'Pause'}
              </Button>
            ),
        }}
      />
    </Section>
  );
}
