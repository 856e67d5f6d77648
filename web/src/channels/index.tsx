import { useQuery } from '@tanstack/react-query';
import { MessagesSquare } from 'lucide-react';
import type { ChannelStatus } from '../../../core/conversations/schema.ts';
import { tollgate } from '../api/client.ts';
import { anyOf, useLiveList } from '../api/queries.ts';
import { Badge } from '../ui/badge.tsx';
import { Facts, Page, Section } from '../ui/page.tsx';
import { Empty, Loaded, Notice } from '../ui/states.tsx';
import { PagedTable } from '../ui/table.tsx';
import { Chips, count, excerpt, platformName, sentence, Text } from '../ui/text.tsx';
import { Time } from '../ui/time.tsx';

/** No event says that a platform has stopped answering. */
const CHECK_EVERY_MS = 30_000;

const GUIDANCE = {
  'The next reply answers':
    'Tollgate asks one question at a time. The next message from the same person in the same place answers it. Commands and other people’s messages do not.',
  'Cancel at any time': 'Reply “cancel”, and the draft is dropped with nothing saved.',
  'Nothing starts unconfirmed':
    'A finished draft is shown as a preview. It becomes an automation only when its author replies “confirm”.',
  'Results come back there':
    'The automation reports to the chat in which it was asked for, and keeps to that channel’s profile and tools.',
  'Pending drafts expire':
    'A draft that waits for an answer is listed above until it expires. After that, a message is an ordinary one again.',
};

function Channel(channel: ChannelStatus) {
  const { platform, status, detail, default_channel, profile, tools, grounding, members, allows_guests, backlog } =
    channel;
  return (
    <section className="card stack" aria-label={platformName(platform)}>
      <div className="row">
        <h2 className="grow">{platformName(platform)}</h2>
        {status === 'ok' ? <Badge tone="good">Connected</Badge> : <Badge tone="bad">Failing</Badge>}
      </div>
      {status === 'failing' && (
        <Notice tone="bad">
          <Text>{detail}</Text> Check its settings in tollgate.yaml, then run <code>tollgate doctor</code>.
        </Notice>
      )}
      {profile && !channel.converses && (
        <Notice>
          It carries approvals and commands. For conversations, set <code>models.default</code> in tollgate.yaml.
        </Notice>
      )}
      <Facts
        of={{
          Account: status === 'ok' && <Text>{detail}</Text>,
          'Cards go to': default_channel && <Chips of={[default_channel]} />,
          Profile: profile ? sentence(profile) : 'Approvals only',
          Tools: profile && (tools ? <Chips of={tools} /> : 'All that the profile allows'),
          Grounding:
            profile &&
            (grounding === 'strict' ? 'Strict: answers quote the knowledge base, or say that it has none' : 'Off'),
          People: `${count(members, 'member')}${allows_guests ? ', and guests' : ''}`,
          'Guests’ tools': allows_guests && <Chips of={channel.guest_tools} />,
          Backlog: backlog > 0 && `Posts wait for ${count(backlog, 'destination')}`,
        }}
      />
    </section>
  );
}

function Drafts() {
  const list = useLiveList(['drafts'], (cursor) => tollgate.drafts.list({ cursor }), anyOf('draft'));
  return (
    <PagedTable
      label="Pending drafts"
      query={list}
      keyOf={({ id }) => id}
      empty={
        <p className="muted">
          None. To start one, tell Tollgate in chat what to do and when, such as “every weekday at 9, summarise the open
          tickets”.
        </p>
      }
      columns={{
        Goal: ({ goal, schedule }) => (
          <div className="cell">
            <strong>
              <Text>{excerpt(goal ?? 'Not said yet')}</Text>
            </strong>
            {schedule && (
              <small className="muted">
                <Text>{schedule.words}</Text>
              </small>
            )}
          </div>
        ),
        'Waits for': ({ question }) => <Text>{question ?? 'Confirmation'}</Text>,
        From: ({ requested_by, origin }) => (
          <Text>{[requested_by, platformName(origin.platform), origin.channel].filter(Boolean).join(' · ')}</Text>
        ),
        Expires: ({ expires_at }) => <Time at={expires_at} />,
      }}
    />
  );
}

export default function Channels() {
  const channels = useQuery({
    queryKey: ['channels'],
    queryFn: () => tollgate.channels.list(),
    refetchInterval: CHECK_EVERY_MS,
  });
  return (
    <Page title="Channels" lead="Where people decide and talk to Tollgate. They are set up in tollgate.yaml.">
      <Loaded query={channels}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty icon={MessagesSquare} title="No channels yet">
              Add Slack, Discord, Telegram or a relay under <code>channels</code> in tollgate.yaml, and restart the
              server.
            </Empty>
          ) : (
            <div className="cards">
              {items.map((channel) => (
                <Channel key={channel.platform} {...channel} />
              ))}
            </div>
          )
        }
      </Loaded>
      <Section title="Pending drafts">
        <Drafts />
      </Section>
      <Section title="How drafts work in chat">
        <div className="card">
          <Facts of={GUIDANCE} />
        </div>
      </Section>
    </Page>
  );
}
