import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { problemOf, tollgate } from '../api/client.ts';
import { refreshQuery } from '../api/live.ts';
import { useSettled } from '../ui/settled.ts';
import { Dialog, FormDialog } from '../ui/dialog.tsx';
import { Diff, Editor } from '../ui/editor.tsx';
import { Field } from '../ui/field.tsx';
import { Loaded } from '../ui/states.tsx';
import { count, Text } from '../ui/text.tsx';
import { toast } from '../ui/toast.tsx';
import { addEdge, freeTransition } from './edits.ts';
import { Options } from './fields.tsx';
import { Changes } from './history.tsx';
import { merge } from './merge.ts';
import { definitionIn, rewritten, withName } from './source.ts';
import { useStudio } from './studio-state.ts';

interface Closable {
  onClose: () => void;
}

export function ConnectDialog({ from: source, onClose }: Closable & { from?: string }) {
  const { definition, workspace } = useStudio();
  const [from, setFrom] = useState(source ?? definition.root);
  const [to, setTo] = useState('');
  const [typed, setTyped] = useState<string>();
  const transition = typed ?? freeTransition(definition, from);
  const ids = Object.keys(definition.nodes);
  const add = (): void =>
    workspace.edit(addEdge(definition, { from, transition: transition.trim(), to }), {
      selection: { edge: definition.edges.length },
    });
  return (
    <FormDialog title="Add a transition" submit="Add" action={add} onClose={onClose}>
      <Field label="From">
        <select required value={from} onChange={({ target }) => setFrom(target.value)}>
          <Options of={ids.filter((id) => !definition.nodes[id]?.terminal)} value={from} />
        </select>
      </Field>
      <Field label="To">
        <select required value={to} onChange={({ target }) => setTo(target.value)}>
          <Options of={ids} value={to} />
        </select>
      </Field>
      <Field label="Transition" hint="The word with which the first node chooses this way.">
        <input required value={transition} onChange={({ target }) => setTyped(target.value)} />
      </Field>
    </FormDialog>
  );
}

/** It publishes the revision that it shows, and no later one. */
export function PublishDialog({ revision, onClose }: Closable & { revision: number }) {
  const { name, version, definition } = useStudio().draft;
  const [from] = useState(version);
  const comparison = useQuery({
    queryKey: ['publishing', name, from, revision],
    queryFn: async () => (from ? (await tollgate.orchestrations.compare(name, { from })).changes : null),
    gcTime: 0,
  });
  async function publish(): Promise<void> {
    const made = await tollgate.orchestrations.publish(name, { if_match: revision });
    toast(`Version ${made.version} of ${name} is published.`);
    refreshQuery(['orchestration', name]);
  }
  const size = `${count(Object.keys(definition.nodes).length, 'node')} and ${count(definition.edges.length, 'transition')}`;
  return (
    <FormDialog
      wide={!!from}
      title={`Publish ${name}`}
      submit="Publish"
      disabled={comparison.data === undefined}
      action={publish}
      onClose={onClose}
    >
      <p className="muted">
        {from
          ? `New goals will run with these changes to version ${from}. Running goals keep their own version.`
          : `This makes version 1, with ${size}. A version never changes, and goals can then run it.`}
      </p>
      <Loaded query={comparison}>{(changes) => changes && <Changes changes={changes} />}</Loaded>
    </FormDialog>
  );
}

export function MergeDialog({ onClose }: Closable) {
  const { draft: latest, base, definition, workspace } = useStudio();
  // What is merged is what was shown. A still later save is asked about afresh.
  const [draft] = useState(latest);
  const [yielded, setYielded] = useState<string[]>([]);
  const { clashes } = merge(base.definition, definition, draft.definition);
  const shown = (value: unknown): string => (value === undefined ? 'removed' : JSON.stringify(value));
  return (
    <FormDialog
      wide
      title={`Merge with revision ${draft.revision}`}
      submit="Merge"
      action={() => workspace.rebase(draft, yielded)}
      onClose={onClose}
    >
      <p className="muted">
        {clashes.length > 0
          ? `You and ${draft.updated_by} changed the same things. Choose what stands. All other changes of both are kept.`
          : `Your edits and those of ${draft.updated_by} do not overlap, so both are kept.`}{' '}
        Nothing is saved until you save.
      </p>
      {clashes.map(({ place, mine, theirs }) => (
        <fieldset key={place} className="clash">
          <legend>
            <Text>{place}</Text>
          </legend>
          {[false, true].map((yields) => (
            <label key={String(yields)} className="check">
              <input
                type="radio"
                name={place}
                checked={yielded.includes(place) === yields}
                onChange={() => setYielded(yields ? [...yielded, place] : yielded.filter((one) => one !== place))}
              />
              {yields ? 'Theirs' : 'Yours'}:{' '}
              <code className="prose">
                <Text>{shown(yields ? theirs : mine)}</Text>
              </code>
            </label>
          ))}
        </fieldset>
      ))}
      <TheirChanges before={base.source} after={draft.source} author={draft.updated_by} />
    </FormDialog>
  );
}

const TheirChanges = ({ before, after, author }: { before: string; after: string; author: string }) => (
  <details>
    <summary>What {author} changed</summary>
    <Diff label="The draft" before={before} after={after} />
  </details>
);

/** The whole draft as text, for what no inspector shows. Only the server can judge a text's shape, so this saves. */
export function SourceDialog({ onClose }: Closable) {
  const { draft, base, definition, isDirty, workspace, mayEdit } = useStudio();
  const { name } = draft;
  const [opened] = useState(() => ({ ...base, text: isDirty ? rewritten(base.source, definition) : base.source }));
  const [text, setText] = useState(opened.text);
  const settled = useSettled(text, 300);
  const { data } = useQuery({
    queryKey: ['source-check', settled],
    queryFn: () => tollgate.orchestrations.check(withName(settled, name)),
    gcTime: 0,
  });
  const editor = (
    <Editor
      label="YAML"
      language="yaml"
      value={text}
      onChange={mayEdit ? setText : undefined}
      problems={data?.problems}
    />
  );

  async function save(): Promise<void> {
    try {
      const { revision } = await tollgate.orchestrations.save(name, text, { if_match: opened.revision });
      workspace.saved({ revision, source: text, definition: definitionIn(text, name) });
    } catch (error) {
      if (problemOf(error)?.status !== 412) throw error;
      // The shape was right, and someone else saved first. The text becomes an unsaved edit, to be merged.
      workspace.saved({ revision: opened.revision, definition: opened.definition, source: text });
    }
    workspace.edit(definitionIn(text, name), { selection: undefined });
  }
  // Escape also leaves the editor's own search, and must not throw typing away.
  const close = (): void => void ((text === opened.text || confirm('Discard your changes to the YAML?')) && onClose());
  if (!mayEdit)
    return (
      <Dialog wide title={`${name} as YAML`} onClose={onClose}>
        {editor}
      </Dialog>
    );
  return (
    <FormDialog wide title={`${name} as YAML`} submit="Save draft" action={save} onDone={onClose} onClose={close}>
      {editor}
    </FormDialog>
  );
}
