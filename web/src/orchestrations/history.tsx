import { useMutation } from '@tanstack/react-query';
import { History as HistoryIcon } from 'lucide-react';
import { useState } from 'react';
import type { Comparison } from '../../../sdk/typescript/index.ts';
import { tollgate } from '../api/client.ts';
import { useLiveList } from '../api/queries.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Diff } from '../ui/editor.tsx';
import { Section } from '../ui/page.tsx';
import { Empty, Failure, Loaded, Notice } from '../ui/states.tsx';
import { PagedTable } from '../ui/table.tsx';
import { count, sentence } from '../ui/text.tsx';
import { Time } from '../ui/time.tsx';
import { toast } from '../ui/toast.tsx';
import { plain } from '../../../core/visible.ts';
import { Options } from './fields.tsx';
import { changesTo, useComparison } from './queries.ts';
import { toYaml } from './source.ts';
import { useStudio } from './studio-state.ts';
import { same, withValue } from './values.ts';

type Change = Comparison['changes'][number];
const PARTS = { setting: 'setting', node: 'node', edge: 'transition', pin: 'pin of' };

/** Where nodes are drawn changes nothing that a goal does, so moves are only counted. */
export function Changes({ changes }: { changes: Change[] }) {
  const bare = (part: Change['part'], value: unknown): unknown =>
    part === 'node' && value ? withValue(value, ['position'], undefined) : value;
  const text = (part: Change['part'], value: unknown): string =>
    value === null ? '' : toYaml(part === 'pin' ? { version: value } : bare(part, value));
  const real = changes.filter(({ part, before, after }) => !same(bare(part, before), bare(part, after)));
  return (
    <div className="stack tight changes">
      {real.map(({ part, id, change, before, after }) => (
        <Diff
          key={`${part} ${id}`}
          label={`${sentence(change)} ${PARTS[part]} ${plain(id)}`}
          before={text(part, before)}
          after={text(part, after)}
        />
      ))}
      {real.length < changes.length && (
        <p className="muted">{count(changes.length - real.length, 'node')} moved on the canvas.</p>
      )}
      {changes.length === 0 && <p className="muted">They are the same.</p>}
    </div>
  );
}

function Compare({ latest, versions }: { latest: number; versions: number[] }) {
  const { draft, isDirty } = useStudio();
  const [sides, setSides] = useState({ from: '', to: 'draft' });
  const from = Number(sides.from) || latest;
  const comparison = useComparison(draft.name, from, Number(sides.to) || undefined);
  const options = Object.fromEntries(versions.map((version) => [version, `Version ${version}`]));
  const pickers = (
    <>
      <select
        aria-label="Compare from"
        value={from}
        onChange={({ target }) => setSides({ ...sides, from: target.value })}
      >
        <Options of={options} value={String(from)} />
      </select>
      <span className="muted">to</span>
      <select
        aria-label="Compare to"
        value={sides.to}
        onChange={({ target }) => setSides({ ...sides, to: target.value })}
      >
        <Options of={{ ...options, draft: 'The draft' }} value={sides.to} />
      </select>
    </>
  );
  return (
    <Section title="Changes" actions={pickers}>
      {isDirty && sides.to === 'draft' && <Notice>This is the saved draft, without your unsaved edits.</Notice>}
      <Loaded query={comparison}>{(changes) => <Changes changes={changes} />}</Loaded>
    </Section>
  );
}

export function History({ onRestored }: { onRestored: () => void }) {
  const { draft, workspace, mayEdit } = useStudio();
  const { name } = draft;
  const versions = useLiveList(
    ['orchestration', name, 'versions'],
    (cursor) => tollgate.orchestrations.versions(name, { cursor, limit: 20 }),
    changesTo(name),
  );
  const restoring = useMutation({
    mutationFn: (version: number) => tollgate.orchestrations.version(name, version),
    onSuccess({ definition, version }) {
      workspace.edit(definition, { selection: undefined });
      toast(`Version ${version} is in the editor. Save it, or undo.`);
      onRestored();
    },
  });
  const empty = (
    <Empty icon={HistoryIcon} title="Nothing is published yet">
      Publishing makes a version that never changes, and that goals can run.
    </Empty>
  );
  return (
    <div className="stack history">
      <PagedTable
        label="Versions"
        query={versions}
        empty={empty}
        keyOf={({ version }) => version}
        columns={{
          Version: ({ version }) => (
            <span className="row">
              <strong>Version {version}</strong> {version === draft.version && <Badge tone="good">Latest</Badge>}
            </span>
          ),
          Published: ({ published_at }) => <Time at={published_at} />,
          By: ({ published_by }) => published_by,
          Hash: ({ hash }) => <code title={hash}>{hash.replace('sha256:', '').slice(0, 10)}</code>,
          Actions: ({ version }) =>
            mayEdit && (
              <Button
                small
                aria-label={`Copy to the draft: version ${version}`}
                onClick={() => restoring.mutate(version)}
              >
                Copy to the draft
              </Button>
            ),
        }}
      />
      <Failure error={restoring.error} />
      {draft.version !== null && (
        <Compare latest={draft.version} versions={versions.data?.map(({ version }) => version) ?? []} />
      )}
    </div>
  );
}
