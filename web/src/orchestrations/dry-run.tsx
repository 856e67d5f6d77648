import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import type { DryRun as Answer } from '../../../sdk/typescript/index.ts';
import { tollgate } from '../api/client.ts';
import { summaryOf } from '../canvas/graph.ts';
import { ArtifactFields, artifactOf, NO_ARTIFACT } from '../goals/artifact-fields.tsx';
import { Button } from '../ui/button.tsx';
import { Checkbox, Field } from '../ui/field.tsx';
import { Failure, Notice } from '../ui/states.tsx';
import { Text } from '../ui/text.tsx';
import { Options, wording } from './fields.tsx';
import { useStudio } from './studio-state.ts';

function Verdict({
  answer: { allowed, edge, target, automation_version, needs_approval, problems },
}: {
  answer: Answer;
}) {
  return (
    <Notice tone={allowed ? 'good' : 'bad'} role="status">
      <strong>{allowed ? `It would go to ${edge?.to}` : 'It would be refused'}</strong>
      {allowed && target && (
        <p>
          <Text>{`${needs_approval ? 'People approve first. ' : ''}${summaryOf(target)}${automation_version ? `, version ${automation_version}` : ''}.`}</Text>
        </p>
      )}
      {problems.map((one, index) => (
        <p key={index}>
          <Text>{`${one.path.length > 2 ? `${one.path.slice(1).join('.')}: ` : ''}${wording(one)}`}</Text>
        </p>
      ))}
    </Notice>
  );
}

/** Asks the server what one transition would do. The edge that it would take is selected. */
export function DryRun() {
  const { draft, definition, selection, workspace, isDirty, saving, mayEdit } = useStudio();
  const selected = definition.edges[selection?.edge ?? -1];
  const [from, setFrom] = useState(selection?.node ?? selected?.from ?? definition.root);
  const [transition, setTransition] = useState(selected?.transition ?? '');
  const [artifact, setArtifact] = useState(NO_ARTIFACT);
  const [isPublished, setPublished] = useState(false);
  const mustSave = isDirty && mayEdit && !isPublished;

  const trial = useMutation({
    async mutationFn() {
      const request = {
        from,
        transition: transition || undefined,
        artifact: artifactOf(artifact),
        version: (isPublished && draft.version) || undefined,
      };
      if (mustSave) await saving.mutateAsync();
      return tollgate.orchestrations.dryRun(draft.name, request);
    },
    onSuccess({ edge }) {
      const index = definition.edges.findIndex((one) => one.from === edge?.from && one.transition === edge.transition);
      workspace.select(index < 0 ? { node: from } : { edge: index });
    },
  });
  function standAt(id: string): void {
    setFrom(id);
    setTransition('');
    trial.reset();
    workspace.select({ node: id });
  }
  const next = trial.data?.allowed && !trial.data.target?.terminal ? trial.data.edge?.to : undefined;

  return (
    <form
      className="stack"
      onChange={() => trial.reset()}
      onSubmit={(event) => {
        event.preventDefault();
        trial.mutate();
      }}
    >
      <div>
        <h2>Dry run</h2>
        <small className="muted">See where a transition would lead. Nothing runs.</small>
      </div>
      <Field label="From">
        <select value={from} onChange={({ target }) => standAt(target.value)}>
          <Options of={Object.keys(definition.nodes)} value={from} />
        </select>
      </Field>
      <Field label="Transition">
        <input
          list="exits"
          value={transition}
          placeholder="Its only edge"
          autoComplete="off"
          onChange={({ target }) => setTransition(target.value)}
        />
      </Field>
      <datalist id="exits">
        {definition.edges.map((edge, index) => edge.from === from && <option key={index} value={edge.transition} />)}
      </datalist>
      <ArtifactFields
        value={artifact}
        placeholder="No artifact"
        onChange={(typed) => {
          setArtifact(typed);
          trial.reset();
        }}
      />
      {draft.version !== null && (
        <Checkbox checked={isPublished} onChange={({ target }) => setPublished(target.checked)}>
          Try published version {draft.version}
        </Checkbox>
      )}
      <Button type="submit" variant="primary" busy={trial.isPending} disabled={!from}>
        {mustSave ? 'Save and try it' : 'Try it'}
      </Button>
      <Failure error={trial.error} />
      {trial.data && <Verdict answer={trial.data} />}
      {next && <Button onClick={() => standAt(next)}>Continue from {next}</Button>}
    </form>
  );
}
