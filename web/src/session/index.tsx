import { useMutation } from '@tanstack/react-query';
import { Link2 } from 'lucide-react';
import { useState } from 'react';
import { tollgate } from '../api/client.ts';
import { anyOf, useLiveList } from '../api/queries.ts';
import { Badge } from '../ui/badge.tsx';
import { Button, CopyButton } from '../ui/button.tsx';
import { Dialog, FormDialog } from '../ui/dialog.tsx';
import { Field } from '../ui/field.tsx';
import { Page } from '../ui/page.tsx';
import { Failure } from '../ui/states.tsx';
import { PagedTable } from '../ui/table.tsx';
import { Time } from '../ui/time.tsx';
import { useMe } from './abilities.ts';

function NewLink({ onClose }: { onClose: () => void }) {
  const [member, setMember] = useState('');
  const [link, setLink] = useState<{ url: string; expires_at: string }>();
  if (link) {
    return (
      <Dialog title={`Sign-in link for ${member}`} onClose={onClose}>
        <p>
          Send it privately: whoever opens it first acts as {member}. It expires <Time at={link.expires_at} />.
        </p>
        <div className="row">
          <input
            className="grow mono"
            aria-label="Sign-in link"
            readOnly
            value={link.url}
            onFocus={(event) => event.target.select()}
          />
          <CopyButton text={link.url} label="Copy the link" />
        </div>
      </Dialog>
    );
  }
  return (
    <FormDialog
      title="New sign-in link"
      submit="Make the link"
      action={() => tollgate.sessions.link(member.trim())}
      onDone={setLink}
      onClose={onClose}
    >
      <Field
        label="Member"
        hint="A name under members in tollgate.yaml. Their receipts will say that you made the link."
      >
        <input required value={member} onChange={(event) => setMember(event.target.value)} />
      </Field>
    </FormDialog>
  );
}

export default function Sessions() {
  const me = useMe();
  const [isLinking, setLinking] = useState(false);
  const list = useLiveList(['sessions'], (cursor) => tollgate.sessions.list({ cursor }), anyOf('session'));
  const end = useMutation({ mutationFn: (id: string) => tollgate.sessions.end(id) });
  const newLink = (
    <Button variant="primary" icon={Link2} onClick={() => setLinking(true)}>
      New sign-in link
    </Button>
  );
  return (
    <Page
      title="Sessions"
      lead="Browsers that are signed in, and links that have not been used."
      actions={me.role === 'admin' && newLink}
    >
      <Failure error={end.error} />
      <PagedTable
        label="Sessions"
        query={list}
        keyOf={({ id }) => id}
        empty={null}
        columns={{
          Member: ({ member }) => <strong>{member}</strong>,
          Session: ({ id }) => <code>{id}</code>,
          'Link made by': ({ created_by }) => created_by,
          'Signed in': ({ started_at, suspended_at }) =>
            suspended_at ? (
              <Badge tone="waiting">Suspended by a restore</Badge>
            ) : started_at ? (
              <Time at={started_at} />
            ) : (
              <Badge tone="waiting">Link not used</Badge>
            ),
          Expires: ({ expires_at }) => <Time at={expires_at} />,
          Actions: ({ id }) =>
            id === me.credential.id ? (
              <Badge tone="accent">This browser</Badge>
            ) : (
              <Button small aria-label={`End ${id}`} onClick={() => end.mutate(id)}>
                End
              </Button>
            ),
        }}
      />
      {isLinking && <NewLink onClose={() => setLinking(false)} />}
    </Page>
  );
}
