import { Plus, Workflow } from 'lucide-react';
import { Route, Switch } from 'wouter';
import { tollgate } from '../api/client.ts';
import { anyOf, useLive, useLiveList } from '../api/queries.ts';
import { useCan } from '../session/abilities.ts';
import { NoSuchPage, Page } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { PagedTable } from '../ui/table.tsx';
import { Time } from '../ui/time.tsx';
import { StartButton } from './start.tsx';
import { Workbench } from './workbench.tsx';

// No automation can have this name.
const NEW = '/automations/+new';

function Library() {
  const list = useLiveList(['automations'], (cursor) => tollgate.automations.list({ cursor }), anyOf('automation'));
  const mayWrite = useCan('automation.write');
  const create = (
    <a className="button primary" href={`#${NEW}`}>
      <Plus /> New automation
    </a>
  );
  return (
    <Page
      title="Automations"
      lead="Lists of steps. Each write among them waits for a decision."
      actions={mayWrite && create}
    >
      <PagedTable
        label="Automations"
        query={list}
        keyOf={({ name }) => name}
        empty={
          <Empty icon={Workflow} title="No automations yet">
            {mayWrite ? (
              <>
                Choose New automation to write one here, or use <code>tollgate run FILE</code>.
              </>
            ) : (
              'Ask an operator to add one.'
            )}
          </Empty>
        }
        columns={{
          Name: ({ name }) => <a href={`#/automations/${name}`}>{name}</a>,
          Version: ({ version }) => version,
          'Saved by': ({ created_by }) => created_by,
          Saved: ({ created_at }) => <Time at={created_at} />,
          Actions: ({ name }) => <StartButton small name={name} />,
        }}
      />
    </Page>
  );
}

function Saved({ name }: { name: string }) {
  const latest = useLive(
    ['automation', name],
    () => tollgate.automations.get(name),
    ({ type, data }) => type === 'automation.saved' && data.name === name,
  );
  return <Loaded query={latest}>{(saved) => <Workbench key={name} saved={saved} />}</Loaded>;
}

export default function Automations() {
  return (
    <Switch>
      <Route path="/automations" component={Library} />
      <Route path="/automations/:name">
        {({ name }) => (NEW.endsWith(`/${name}`) ? <Workbench /> : <Saved name={name} />)}
      </Route>
      <Route component={NoSuchPage} />
    </Switch>
  );
}
