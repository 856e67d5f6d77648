import { useQuery } from '@tanstack/react-query';
import { FileText, Trash2, Upload } from 'lucide-react';
import { useState } from 'react';
import { useLocation } from 'wouter';
import type { Collection, DocumentSummary } from '../../../core/knowledge/schema.ts';
import { tollgate } from '../api/client.ts';
import { anyOf, useLiveList } from '../api/queries.ts';
import { useCan } from '../session/abilities.ts';
import { Button } from '../ui/button.tsx';
import { Dialog, FormDialog } from '../ui/dialog.tsx';
import { Page } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { PagedTable } from '../ui/table.tsx';
import { count, Prose, Text } from '../ui/text.tsx';
import { Time } from '../ui/time.tsx';
import { UploadDialog } from './upload.tsx';

export const KB_EVENTS = anyOf('kb');

type Task = { kind: 'upload' | 'drop' } | { kind: 'read' | 'delete'; document: DocumentSummary };

function Reader({
  document: { collection, slug, title },
  onClose,
}: {
  document: DocumentSummary;
  onClose: () => void;
}) {
  const whole = useQuery({
    queryKey: ['document', collection, slug],
    queryFn: () => tollgate.kb.documents.get(collection, slug),
    gcTime: 0,
  });
  return (
    <Dialog wide title={<Text>{title}</Text>} onClose={onClose}>
      <Loaded query={whole}>{({ text }) => <Prose>{text.replaceAll('\t', '    ')}</Prose>}</Loaded>
    </Dialog>
  );
}

export function Documents({ name, collection }: { name: string; collection?: Collection }) {
  const [, navigate] = useLocation();
  const list = useLiveList(['documents', name], (cursor) => tollgate.kb.documents.list(name, { cursor }), KB_EVENTS);
  const [task, setTask] = useState<Task>();
  const mayWrite = useCan('knowledge.write') && collection !== undefined;
  const onClose = () => setTask(undefined);
  return (
    <Page
      title={collection?.title ?? name}
      back={{ href: '#/knowledge', label: 'Knowledge base' }}
      lead={
        collection &&
        `${count(collection.documents, 'document')}, seen by ${collection.departments?.join(', ') ?? 'every member'}`
      }
      actions={
        mayWrite && (
          <>
            <Button variant="danger" icon={Trash2} onClick={() => setTask({ kind: 'drop' })}>
              Delete the collection
            </Button>
            <Button variant="primary" icon={Upload} onClick={() => setTask({ kind: 'upload' })}>
              Upload
            </Button>
          </>
        )
      }
    >
      <PagedTable
        label="Documents"
        query={list}
        keyOf={({ slug }) => slug}
        empty={
          <Empty icon={FileText} title="No documents yet">
            {mayWrite ? 'Upload Markdown, text, HTML or PDF files.' : 'Ask an operator to upload some.'}
          </Empty>
        }
        columns={{
          Document: ({ title, slug }) => (
            <div className="cell">
              <strong>
                <Text>{title}</Text>
              </strong>
              <code className="muted">{slug}</code>
            </div>
          ),
          Length: ({ characters }) => count(characters, 'character'),
          Updated: ({ updated_at, updated_by }) => (
            <>
              <Time at={updated_at} />, by {updated_by}
            </>
          ),
          Actions: (document) => (
            <>
              <Button small aria-label={`Read ${document.slug}`} onClick={() => setTask({ kind: 'read', document })}>
                Read
              </Button>{' '}
              {mayWrite && (
                <Button
                  small
                  variant="danger"
                  aria-label={`Delete ${document.slug}`}
                  onClick={() => setTask({ kind: 'delete', document })}
                >
                  Delete
                </Button>
              )}
            </>
          ),
        }}
      />
      {task?.kind === 'upload' && <UploadDialog collection={name} onClose={onClose} />}
      {task?.kind === 'read' && <Reader document={task.document} onClose={onClose} />}
      {task?.kind === 'delete' && (
        <FormDialog
          title="Delete this document?"
          submit="Delete"
          variant="destroy"
          action={() => tollgate.kb.documents.delete(name, task.document.slug)}
          onClose={onClose}
        >
          <p>
            Answers will no longer quote <code>{task.document.slug}</code>. This cannot be undone.
          </p>
        </FormDialog>
      )}
      {task?.kind === 'drop' && (
        <FormDialog
          title={`Delete ${name}?`}
          submit="Delete"
          variant="destroy"
          action={() => tollgate.kb.collections.delete(name)}
          onDone={() => navigate('/knowledge')}
          onClose={onClose}
        >
          <p>It holds {count(collection?.documents ?? 0, 'document')}. This cannot be undone.</p>
        </FormDialog>
      )}
    </Page>
  );
}
