import { useMutation, useQueries } from '@tanstack/react-query';
import { Archive, ArchiveRestore, Network, Play, Plus, SearchX } from 'lucide-react';
import { useState } from 'react';
import type { OrchestrationSummary } from '../../../core/orchestrations/records.ts';
import { problemOf, tollgate } from '../api/client.ts';
import { StartGoal, useMayStart } from '../goals/start.tsx';
import { useCan, useMe } from '../session/abilities.ts';
import { Badge, Status } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Field, Segments } from '../ui/field.tsx';
import { Page } from '../ui/page.tsx';
import { Empty, Failure, Loaded, Loading } from '../ui/states.tsx';
import { Table } from '../ui/table.tsx';
import { count, Text } from '../ui/text.tsx';
import { Time } from '../ui/time.tsx';
import { toast } from '../ui/toast.tsx';
import { changesAround, studioLink, useOrchestrations } from './queries.ts';

const FILTERS = {
  all: 'In use',
  draft: 'Draft',
  published: 'Published',
  invalid: 'Invalid',
  stale: 'Stale',
  archived: 'Archived',
};
type Filter = keyof typeof FILTERS;
const PAGE = 25;

/** Stale: the draft or the published version is pinned to an automation that has changed since. */
async function healthOf({ name, version }: OrchestrationSummary) {
  const { validate, staleReferences } = tollgate.orchestrations;
  const [{ problems }, published] = await Promise.all([
    validate(name),
    version ? staleReferences(name, version) : undefined,
  ]);
  const invalid = problems.filter(({ code }) => code !== 'stale_reference').length;
  return { invalid, stale: invalid < problems.length || !!published?.stale };
}

function NewOrchestration({ onClose }: { onClose: () => void }) {
  const [name, setName] = useState('');
  const [description, setDescription] = useState('');
  async function create(): Promise<void> {
    const blank = {
      name,
      description: description || undefined,
      root: '',
      nodes: { done: { terminal: 'complete' as const } },
      edges: [],
    };
    await tollgate.orchestrations.save(name, blank, { if_match: 0 }).catch((error: unknown) => {
      throw problemOf(error)?.status === 412 ? new Error(`There is already an orchestration called ${name}.`) : error;
    });
    location.hash = studioLink(name);
  }
  return (
    <FormDialog title="New orchestration" submit="Create" action={create} onClose={onClose}>
      <Field label="Name" hint="Letters, digits, “-” and “_”. It cannot be changed later.">
        <input
          required
          value={name}
          placeholder="product-launch"
          autoComplete="off"
          onChange={({ target }) => setName(target.value.trim())}
        />
      </Field>
      <Field label="Description">
        <textarea value={description} onChange={({ target }) => setDescription(target.value)} />
      </Field>
    </FormDialog>
  );
}

function Rows({ rows, filter }: { rows: OrchestrationSummary[]; filter: Filter }) {
  const { member, role } = useMe();
  const [mayWrite, mayStart] = [useCan('orchestration.write'), useMayStart()];
  const [limit, setLimit] = useState(PAGE);
  const [starting, setStarting] = useState<string>();
  const byHealth = filter === 'invalid' || filter === 'stale';
  // Health is worked out on request, so only rows that are shown or sifted by it are asked about.
  const asked = byHealth ? rows : rows.slice(0, limit);
  const answers = useQueries({
    queries: asked.map((row) => ({
      queryKey: ['orchestration', row.name, 'health', row.version],
      queryFn: () => healthOf(row),
      meta: { on: changesAround(row.name) },
    })),
  });
  const shelving = useMutation({
    mutationFn: ({ name, status, revision }: OrchestrationSummary) =>
      tollgate.orchestrations[status === 'archived' ? 'restore' : 'archive'](name, { if_match: revision }),
    onSuccess: ({ name, status }) =>
      toast(status === 'archived' ? `${name} is archived. Its running goals carry on.` : `${name} is restored.`),
  });
  const found = rows
    .map((row, index) => ({ ...row, health: answers[index]?.data }))
    .filter(({ health }) => !byHealth || health?.[filter]);
  const isSifting = byHealth && answers.some(({ isPending }) => isPending);

  return (
    <>
      <Failure error={shelving.error ?? answers.find(({ error }) => error)?.error} />
      {found.length > 0 && (
        <Table
          label="Orchestrations"
          rows={found.slice(0, limit)}
          keyOf={({ name }) => name}
          columns={{
            Name: ({ name, description }) => (
              <>
                <a href={studioLink(name)}>{name}</a>
                {description && (
                  <div className="muted">
                    <Text>{description.length > 120 ? `${description.slice(0, 120)}…` : description}</Text>
                  </div>
                )}
              </>
            ),
            Status: ({ status, health }) => (
              <span className="row wrap">
                <Status status={status} />
                {!!health?.invalid && <Badge tone="bad">{count(health.invalid, 'problem')}</Badge>}
                {health?.stale && <Status status="stale" />}
              </span>
            ),
            Version: ({ version }) => version ?? <span className="muted">None</span>,
            Owner: ({ created_by }) => created_by,
            Changed: ({ updated_at }) => <Time at={updated_at} />,
            Actions: (row) => (
              <>
                {mayStart && row.status === 'published' && (
                  <Button
                    small
                    variant="ghost"
                    icon={Play}
                    aria-label={`Start a goal of ${row.name}`}
                    onClick={() => setStarting(row.name)}
                  />
                )}
                {mayWrite && (row.created_by === member || role === 'admin') && (
                  <Button
                    small
                    variant="ghost"
                    icon={row.status === 'archived' ? ArchiveRestore : Archive}
                    aria-label={`${row.status === 'archived' ? 'Restore' : 'Archive'} ${row.name}`}
                    onClick={() => shelving.mutate(row)}
                  />
                )}
              </>
            ),
          }}
        />
      )}
      {isSifting && <Loading />}
      {found.length === 0 && !isSifting && (
        <Empty icon={SearchX} title="None matches">
          Try another filter, or clear the search.
        </Empty>
      )}
      {found.length > limit && <Button onClick={() => setLimit(limit + PAGE)}>Show more</Button>}
      {starting && <StartGoal orchestration={starting} onClose={() => setStarting(undefined)} />}
    </>
  );
}

export function Library() {
  const list = useOrchestrations();
  const [filter, setFilter] = useState<Filter>('all');
  const [search, setSearch] = useState('');
  const [isCreating, setCreating] = useState(false);
  const create = useCan('orchestration.write') && (
    <Button variant="primary" icon={Plus} onClick={() => setCreating(true)}>
      New orchestration
    </Button>
  );
  const matches = ({ name, description, status }: OrchestrationSummary): boolean =>
    (['all', 'invalid', 'stale'].includes(filter) ? status !== 'archived' : status === filter) &&
    `${name} ${description ?? ''}`.toLowerCase().includes(search.trim().toLowerCase());
  return (
    <Page
      title="Orchestrations"
      lead="Graphs of automations and waits, which goals follow for days or months."
      actions={create}
    >
      <Loaded query={list}>
        {(all) =>
          all.length === 0 ? (
            <Empty icon={Network} title="No orchestrations yet">
              {create ? 'Make one here, or publish a file with' : 'An operator can make one here, or with'}{' '}
              <code>tollgate orchestration publish</code>.
            </Empty>
          ) : (
            <>
              <div className="row wrap">
                <Segments label="Lifecycle" options={FILTERS} value={filter} onChange={setFilter} />
                <input
                  style={{ flex: '1 1 200px' }}
                  type="search"
                  aria-label="Search orchestrations"
                  placeholder="Search by name or description"
                  value={search}
                  onChange={({ target }) => setSearch(target.value)}
                />
              </div>
              <Rows rows={all.filter(matches)} filter={filter} />
            </>
          )
        }
      </Loaded>
      {isCreating && <NewOrchestration onClose={() => setCreating(false)} />}
    </Page>
  );
}
