import { Plus, Sparkles } from 'lucide-react';
import { useState } from 'react';
import { Route, Switch, useLocation } from 'wouter';
import { tollgate } from '../api/client.ts';
import { anyOf, useLiveList } from '../api/queries.ts';
import { useCan } from '../session/abilities.ts';
import { Status } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Field } from '../ui/field.tsx';
import { NoSuchPage, Page } from '../ui/page.tsx';
import { Empty } from '../ui/states.tsx';
import { PagedTable } from '../ui/table.tsx';
import { excerpt, platformName, Text } from '../ui/text.tsx';
import { Time } from '../ui/time.tsx';
import { Review } from './review.tsx';

function NewPlan({ onClose }: { onClose: () => void }) {
  const [, navigate] = useLocation();
  const [text, setText] = useState('');
  return (
    <FormDialog
      title="Plan an automation"
      submit="Plan it"
      action={() => tollgate.planner.start(text)}
      onDone={({ id }) => navigate(`/planner/${id}`)}
      onClose={onClose}
    >
      <Field
        label="What should it do?"
        hint="Say when it runs, what it reads and where the result goes. Nothing runs until you apply the plan."
      >
        <textarea required rows={5} value={text} onChange={({ target }) => setText(target.value)} />
      </Field>
    </FormDialog>
  );
}

function Plans() {
  const list = useLiveList(
    ['plans'],
    (cursor) => tollgate.planner.list({ cursor, limit: 50 }),
    anyOf('workflow_planner', 'approval.approved', 'approval.rejected', 'approval.expired'),
  );
  const [isAsking, setAsking] = useState(false);
  const mayWrite = useCan('automation.write');
  return (
    <Page
      title="Planner"
      lead="Automations that a model has drafted from a request. None runs until someone applies it."
      actions={
        mayWrite && (
          <Button variant="primary" icon={Plus} onClick={() => setAsking(true)}>
            New plan
          </Button>
        )
      }
    >
      <PagedTable
        label="Plans"
        query={list}
        keyOf={({ id }) => id}
        empty={
          <Empty icon={Sparkles} title="No plans yet">
            {mayWrite
              ? 'Choose New plan, or ask Tollgate in chat to plan a workflow.'
              : 'An operator can ask for one, here or in chat.'}
          </Empty>
        }
        columns={{
          Request: ({ id, request }) => (
            <a href={`#/planner/${id}`}>
              <Text>{excerpt(request)}</Text>
            </a>
          ),
          Status: ({ status }) => <Status status={status} />,
          Validation: ({ validation_state }) => <Status status={validation_state} />,
          'Asked by': ({ requesting_actor, source_platform }) =>
            `${requesting_actor}, by ${platformName(source_platform)}`,
          Updated: ({ updated_at }) => <Time at={updated_at} />,
        }}
      />
      {isAsking && <NewPlan onClose={() => setAsking(false)} />}
    </Page>
  );
}

export default function Planner() {
  return (
    <Switch>
      <Route path="/planner" component={Plans} />
      <Route path="/planner/:id">{({ id }) => <Review key={id} id={id} />}</Route>
      <Route component={NoSuchPage} />
    </Switch>
  );
}
