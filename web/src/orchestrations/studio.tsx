import { useKeyDown } from '../ui/keys.ts';
import './studio.css';
import { CircleAlert, Play, Upload } from 'lucide-react';
import { useState } from 'react';
import type { OrchestrationDraft } from '../../../sdk/typescript/index.ts';
import { tollgate } from '../api/client.ts';
import { useLive } from '../api/queries.ts';
import { StartGoal, useMayStart } from '../goals/start.tsx';
import { Badge, Status } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Page } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { count } from '../ui/text.tsx';
import { toast } from '../ui/toast.tsx';
import { Banners } from './banners.tsx';
import { MergeDialog, PublishDialog } from './dialogs.tsx';
import { changesTo, useComparison } from './queries.ts';
import { StudioContext, useStudioState } from './studio-state.ts';
import type { Studio as State } from './studio-state.ts';
import { Workbench } from './workbench.tsx';
import type { Pane } from './workbench.tsx';

/** Ctrl or ⌘ with S, Z and Y. A text field keeps its own undo. */
function useEditingKeys({ workspace, saving, mayEdit }: State): void {
  useKeyDown((event) => {
    if (!(event.ctrlKey || event.metaKey) || event.altKey || !mayEdit || document.querySelector('[role=dialog]'))
      return;
    const field =
      event.target instanceof Element
        ? event.target.closest<HTMLElement>('input:not([type=checkbox]), textarea, [contenteditable]')
        : null;
    const key = event.key.toLowerCase();
    if (key === 's') {
      // An id is renamed when its field is left.
      field?.blur();
      field?.focus();
      if (!saving.isPending) saving.mutate();
    } else if (field || (key !== 'z' && key !== 'y')) return;
    else if (key === 'y' || event.shiftKey) workspace.redo();
    else workspace.undo();
    event.preventDefault();
  });
}

function Opened({ draft }: { draft: OrchestrationDraft }) {
  const studio = useStudioState(draft);
  const { base, workspace, isDirty, mayEdit, mustMerge, saving, validation } = studio;
  const { name, status, version } = draft;
  const [pane, setPane] = useState<Pane>('inspector');
  const [dialog, setDialog] = useState<'merge' | 'start' | { revision: number }>();
  const mayStart = useMayStart();
  const isAhead = (useComparison(name, version ?? undefined).data?.length ?? 0) > 0;
  const problems = validation.data?.problems.length ?? 0;
  const close = (): void => setDialog(undefined);
  const publish = (revision: number): void => setDialog({ revision });
  useEditingKeys(studio);

  function discard(): void {
    workspace.edit(base.definition, { selection: undefined });
    toast('Your edits are discarded. Undo brings them back.', 'quiet');
  }
  const badge = (
    <>
      {status === 'published' ? <Badge tone="good">Version {version} published</Badge> : <Status status={status} />}
      {isAhead && <Badge tone="accent">Draft differs</Badge>}
      <small className="muted" role="status">
        {isDirty ? 'Unsaved edits, kept in this browser' : `Saved as revision ${base.revision}`}
      </small>
    </>
  );
  const actions = (
    <>
      {problems > 0 && (
        <Button variant="danger" icon={CircleAlert} onClick={() => setPane('problems')}>
          {count(problems, 'problem')}
        </Button>
      )}
      {isDirty && (
        <Button variant="ghost" onClick={discard}>
          Discard
        </Button>
      )}
      {mayStart && status === 'published' && (
        <Button icon={Play} onClick={() => setDialog('start')}>
          Start a goal
        </Button>
      )}
      {mayEdit && (
        <>
          <Button
            busy={saving.isPending}
            disabled={!isDirty}
            onClick={() => (mustMerge ? setDialog('merge') : saving.mutate())}
          >
            Save draft
          </Button>
          <Button
            variant="primary"
            icon={Upload}
            disabled={problems > 0 || mustMerge || !(isDirty || isAhead || version === null)}
            title={problems > 0 ? 'Fix the problems first' : undefined}
            onClick={() => saving.isPending || saving.mutate(undefined, { onSuccess: publish })}
          >
            Publish
          </Button>
        </>
      )}
    </>
  );
  return (
    <StudioContext value={studio}>
      <Page full title={name} back={{ href: '#/orchestrations', label: 'Orchestrations' }} {...{ badge, actions }}>
        <Banners onMerge={() => setDialog('merge')} onPublish={publish} />
        <Workbench {...{ pane, setPane }} />
        {dialog === 'merge' && <MergeDialog onClose={close} />}
        {dialog === 'start' && <StartGoal orchestration={name} onClose={close} />}
        {typeof dialog === 'object' && <PublishDialog {...dialog} onClose={close} />}
      </Page>
    </StudioContext>
  );
}

export default function Studio({ name }: { name: string }) {
  const draft = useLive(['orchestration', name, 'draft'], () => tollgate.orchestrations.get(name), changesTo(name));
  return <Loaded query={draft}>{(loaded) => <Opened draft={loaded} />}</Loaded>;
}
