import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { tollgate } from '../api/client.ts';
import { useIdempotencyKey } from '../api/idempotency.ts';
import { useInputsForm } from '../automations/inputs.tsx';
import { useOrchestrations } from '../orchestrations/queries.ts';
import { useMe } from '../session/abilities.ts';
import { FormDialog } from '../ui/dialog.tsx';
import { Field } from '../ui/field.tsx';
import { Failure, Notice } from '../ui/states.tsx';

const HEADLINE = 90;

/** An objective may run to pages. */
export function headline(objective: string): string {
  const [first = ''] = objective.trim().split('\n');
  return first.length > HEADLINE ? `${first.slice(0, HEADLINE).replace(/[\ud800-\udbff]$/, '')}…` : first || 'Untitled';
}

/** `may_run` may name the orchestration or its automations, which the server works out. */
export function useMayStart(): boolean {
  const { capabilities, may_run } = useMe();
  return capabilities.includes('run.start') || may_run.length > 0;
}

/** Every input that the pinned automations of a version declare. One is optional only if all of them can do without it. */
async function inputsOf(name: string, version: number) {
  const { pins } = await tollgate.orchestrations.version(name, version);
  const automations = await Promise.all(Object.entries(pins).map((pin) => tollgate.automations.get(...pin)));
  const inputs = automations.flatMap(({ definition }) => Object.entries(definition.inputs ?? {}));
  return Object.fromEntries([...inputs, ...inputs.filter(([, schema]) => schema.default === undefined)]);
}

export function StartGoal({ orchestration, onClose }: { orchestration?: string; onClose: () => void }) {
  const list = useOrchestrations();
  const published = list.data?.filter(({ status }) => status === 'published');
  const [chosen, setChosen] = useState(orchestration);
  const [objective, setObjective] = useState('');
  const name = chosen ?? published?.[0]?.name ?? '';
  const version = published?.find((one) => one.name === name)?.version ?? 0;
  const inputs = useQuery({
    queryKey: ['goal-inputs', name, version],
    queryFn: () => inputsOf(name, version),
    enabled: version > 0,
    staleTime: Infinity,
  });
  const { fields, read } = useInputsForm(inputs.data ?? {});
  const idempotency_key = useIdempotencyKey();
  return (
    <FormDialog
      title={orchestration ? `Start a goal of ${orchestration}` : 'Start a goal'}
      submit="Start the goal"
      disabled={!inputs.data}
      action={() =>
        tollgate.goals.start({ orchestration: name, version, objective, input: read() }, { idempotency_key })
      }
      onDone={({ id }) => (location.hash = `#/goals/${id}`)}
      onClose={onClose}
    >
      {!orchestration && (
        <Field label="Orchestration">
          <select value={name} onChange={({ target }) => setChosen(target.value)}>
            {published?.map((one) => (
              <option key={one.name}>{one.name}</option>
            ))}
          </select>
        </Field>
      )}
      {published && version === 0 && (
        <Notice tone="waiting">
          A goal needs a published orchestration. Publish or restore one in <a href="#/orchestrations">the library</a>.
        </Notice>
      )}
      <Field label="Objective" hint={version > 0 && `It follows version ${version}, and its runs run as you.`}>
        <textarea
          required
          value={objective}
          placeholder="What it is to achieve"
          onChange={({ target }) => setObjective(target.value)}
        />
      </Field>
      {fields}
      <Failure error={list.error ?? inputs.error} />
    </FormDialog>
  );
}
