import { useQuery } from '@tanstack/react-query';
import { BookOpen, Plus, Unplug } from 'lucide-react';
import { useState } from 'react';
import { useLocation, useRoute } from 'wouter';
import type { KnowledgeStatus } from '../../../core/knowledge/schema.ts';
import { tollgate } from '../api/client.ts';
import { useLive } from '../api/queries.ts';
import { useCan } from '../session/abilities.ts';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Field, useForm } from '../ui/field.tsx';
import { Page } from '../ui/page.tsx';
import { Empty, Loaded, Notice } from '../ui/states.tsx';
import { Table } from '../ui/table.tsx';
import { Chips, Text } from '../ui/text.tsx';
import { Documents, KB_EVENTS } from './documents.tsx';

const BUILT_IN = 'kb';

function NewCollection({ taken, onClose }: { taken: string[]; onClose: () => void }) {
  const [, navigate] = useLocation();
  const [form, bind] = useForm({ name: '', title: '', departments: '' });
  const [name, departments] = [form.name.trim(), form.departments.split(/[\s,]+/).filter(Boolean)];
  const isTaken = taken.includes(name);
  return (
    <FormDialog
      title="New collection"
      submit="Create"
      disabled={isTaken}
      action={() =>
        tollgate.kb.collections.save(name, {
          title: form.title.trim() || undefined,
          departments: departments.length > 0 ? departments : undefined,
        })
      }
      onDone={() => navigate(`/knowledge/${name}`)}
      onClose={onClose}
    >
      <Field label="Name" error={isTaken ? 'There is already a collection with this name.' : undefined}>
        <input required placeholder="handbook" {...bind('name')} />
      </Field>
      <Field label="Title (optional)">
        <input {...bind('title')} />
      </Field>
      <Field label="Departments (optional)" hint="Separated by commas. With none, every member sees it.">
        <input {...bind('departments')} />
      </Field>
    </FormDialog>
  );
}

function Warnings({ bases, embeddings }: KnowledgeStatus) {
  const down = [
    ...bases,
    ...(embeddings ? [{ ...embeddings, name: `The embedding model ${embeddings.model}` }] : []),
  ].filter(({ reachable }) => !reachable);
  return (
    <>
      {down.map(({ name, error = '' }) => (
        <Notice key={name} tone="waiting">
          <Text>{`${name} does not answer. Check it in tollgate.yaml. ${error}`}</Text>
        </Notice>
      ))}
      {embeddings?.is_indexing && (
        <Notice>Some text is still being indexed, and can so far be found only by keyword.</Notice>
      )}
    </>
  );
}

function Collections({ status }: { status: KnowledgeStatus }) {
  const name = useRoute('/knowledge/:name')[1]?.name;
  const list = useLive(['collections'], () => tollgate.kb.collections.list(), KB_EVENTS);
  const [isCreating, setCreating] = useState(false);
  const mayWrite = useCan('knowledge.write');
  if (name) return <Documents key={name} name={name} collection={list.data?.items.find((one) => one.name === name)} />;
  return (
    <Page
      title="Knowledge base"
      lead="Documents that agents search, and that grounded answers quote."
      actions={
        mayWrite && (
          <Button variant="primary" icon={Plus} onClick={() => setCreating(true)}>
            New collection
          </Button>
        )
      }
    >
      <Warnings {...status} />
      <Loaded query={list}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty icon={BookOpen} title="No collections yet">
              {mayWrite
                ? 'Make a collection, then upload Markdown, text, HTML or PDF files to it.'
                : 'Ask an operator to add one.'}
            </Empty>
          ) : (
            <Table
              label="Collections"
              rows={items}
              keyOf={(one) => one.name}
              columns={{
                Collection: (one) => (
                  <a href={`#/knowledge/${one.name}`}>
                    <Text>{one.title}</Text>
                  </a>
                ),
                Name: (one) => <code>{one.name}</code>,
                Documents: ({ documents }) => documents,
                'Seen by': ({ departments }) => <Chips of={departments ?? []} none="Every member" />,
              }}
            />
          )
        }
      </Loaded>
      {isCreating && (
        <NewCollection taken={list.data?.items.map((one) => one.name) ?? []} onClose={() => setCreating(false)} />
      )}
    </Page>
  );
}

/** Nothing is listed or offered until the back end has answered. */
export default function Knowledge() {
  const status = useQuery({ queryKey: ['kb-status'], queryFn: () => tollgate.kb.status(), gcTime: 0 });
  const retry = () => void status.refetch();
  return (
    <Loaded query={status}>
      {(found) => {
        const base = found.bases.find(({ name }) => name === BUILT_IN);
        if (base?.reachable) return <Collections status={found} />;
        return (
          <Page title="Knowledge base">
            <Empty
              icon={Unplug}
              title="The knowledge base does not answer"
              action={<Button onClick={retry}>Try again</Button>}
            >
              <Text>{base?.error ?? ''}</Text> Ask an admin to run <code>tollgate doctor</code>.
            </Empty>
          </Page>
        );
      }}
    </Loaded>
  );
}
