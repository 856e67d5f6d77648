import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import { createContext, use, useEffect, useMemo } from 'react';
import type { OrchestrationDraft, Validation } from '../../../sdk/typescript/index.ts';
import { base as address, tollgate } from '../api/client.ts';
import { refreshQuery } from '../api/live.ts';
import type { Part } from '../canvas/graph.ts';
import { useSettled } from '../ui/settled.ts';
import { useCan, useMe } from '../session/abilities.ts';
import { changesAround } from './queries.ts';
import { rewritten } from './source.ts';
import { same } from './values.ts';
import { Workspace } from './workspace.ts';
import type { Work } from './workspace.ts';

const CHECK_AFTER_MS = 250;

/** The server judges the edits as they are made. A saved draft is judged with its pins, which may be stale. */
function useValidation({ name, revision }: OrchestrationDraft, { definition, isDirty }: Work) {
  const text = useSettled(
    useMemo(() => (isDirty ? JSON.stringify(definition) : undefined), [definition, isDirty]),
    CHECK_AFTER_MS,
  );
  return useQuery<Validation>({
    queryKey: ['orchestration', name, 'check', text ?? revision],
    queryFn: () => (text ? tollgate.orchestrations.check(text) : tollgate.orchestrations.validate(name)),
    meta: { on: changesAround(name) },
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}

export function useStudioState(draft: OrchestrationDraft) {
  const { name } = draft;
  const { member, role } = useMe();
  const mayChange = useCan('orchestration.write') && (member === draft.created_by || role === 'admin');
  // Another tenant's draft of the same name was made at another moment.
  const workspace = Workspace.of(`tollgate.draft${address.pathname}${member}/${name}/${draft.created_at}`, draft);
  const work = workspace.use();
  const validation = useValidation(draft, work);

  const saving = useMutation({
    /** Gives the revision that holds the edits. */
    async mutationFn(): Promise<number> {
      const { base, definition, isDirty } = workspace.work;
      if (!isDirty) return base.revision;
      const source = rewritten(base.source, definition);
      const { revision } = await tollgate.orchestrations.save(name, source, { if_match: base.revision });
      workspace.saved({ revision, definition, source });
      return revision;
    },
    onSettled: () => refreshQuery(['orchestration', name]),
  });

  const isBehind = draft.revision > work.base.revision && !saving.isPending;
  const mustMerge =
    isBehind &&
    work.isDirty &&
    !same(draft.definition, work.base.definition) &&
    !same(draft.definition, work.definition);
  useEffect(() => {
    if (isBehind && !mustMerge) workspace.rebase(draft);
  }, [isBehind, mustMerge, workspace, draft]);

  const mayEdit = mayChange && draft.status !== 'archived';
  return { ...work, draft, workspace, validation, saving, mayChange, mayEdit, mustMerge };
}

export interface Commands {
  /** Selects a part, and moves the focus to its inspector. */
  inspect: (part: Part) => void;
  connect: (from?: string) => void;
  remove: (part: Part) => void;
}

export type Studio = ReturnType<typeof useStudioState>;
export const StudioContext = createContext<Studio | undefined>(undefined);

export function useStudio(): Studio {
  const studio = use(StudioContext);
  if (!studio) throw new Error('This belongs in the Studio.');
  return studio;
}
