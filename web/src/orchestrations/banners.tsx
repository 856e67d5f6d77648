import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { problemOf, tollgate } from '../api/client.ts';
import { refreshQuery } from '../api/live.ts';
import { useLive } from '../api/queries.ts';
import type { Tone } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Failure, Notice } from '../ui/states.tsx';
import { changesAround } from './queries.ts';
import { useStudio } from './studio-state.ts';

const Banner = ({ tone, text, children }: { tone?: Tone; text: string; children?: ReactNode }) => (
  <Notice tone={tone} role="status">
    <div className="row wrap">
      <span className="grow">{text}</span>
      {children}
    </div>
  </Notice>
);

const NAMED = 3;

/** Whatever stands between this member and a new version. */
export function Banners({ onMerge, onPublish }: { onMerge: () => void; onPublish: (revision: number) => void }) {
  const { draft, base, isDirty, mayChange, mayEdit, mustMerge, saving, validation } = useStudio();
  const { name, status, version } = draft;
  const references = useLive(
    ['orchestration', name, 'references'],
    () => tollgate.orchestrations.staleReferences(name),
    changesAround(name),
  );
  const changing = useMutation({
    async mutationFn(action: 'restore' | 'refreshReferences') {
      const if_match = action === 'restore' ? draft.revision : await saving.mutateAsync();
      return (await tollgate.orchestrations[action](name, { if_match })).revision;
    },
    onSettled: () => refreshQuery(['orchestration', name]),
  });
  const stale = references.data?.items.filter((one) => one.status === 'stale') ?? [];
  const named = stale
    .slice(0, NAMED)
    .map((one) => `${one.automation} (version ${one.pinned_version} → ${one.latest_version})`);
  // Losing to another save is told by the banner that offers to merge.
  const hasCurrentFailure = isDirty && problemOf(saving.error)?.status !== 412;

  return (
    <div className="banners">
      {status === 'archived' && (
        <Banner text="This is archived. It takes no edits and no new goals.">
          {mayChange && (
            <Button small busy={changing.isPending} onClick={() => changing.mutate('restore')}>
              Restore
            </Button>
          )}
        </Banner>
      )}
      {!mayChange && (
        <Banner
          text={`You can look, and try dry runs. Changing this takes an admin, or its owner ${draft.created_by} with the right to author.`}
        />
      )}
      {mustMerge && (
        <Banner
          tone="waiting"
          text={`${draft.updated_by} saved revision ${draft.revision} while you were editing revision ${base.revision}. Your edits are still here.`}
        >
          <Button small onClick={onMerge}>
            Review and merge
          </Button>
        </Banner>
      )}
      {stale.length > 0 && status !== 'archived' && (
        <Banner
          tone="waiting"
          text={`Changed since it was pinned: ${named.join(', ')}${stale.length > NAMED ? ` and ${stale.length - NAMED} more` : ''}. Refreshing or saving pins the latest.`}
        >
          {mayEdit && (
            <Button small busy={changing.isPending} onClick={() => changing.mutate('refreshReferences')}>
              Refresh
            </Button>
          )}
          {mayEdit && version !== null && (
            <Button
              small
              busy={changing.isPending}
              onClick={() => changing.mutate('refreshReferences', { onSuccess: onPublish })}
            >
              Refresh and republish
            </Button>
          )}
        </Banner>
      )}
      <Failure
        error={
          (hasCurrentFailure && saving.error) || (changing.error !== saving.error && changing.error) || validation.error
        }
      />
    </div>
  );
}
