import { ArrowRight, Flag as FlagIcon, Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import type { Node } from '../../../sdk/typescript/index.ts';
import { TERMINALS } from '../canvas/graph.ts';
import { NodeIcon } from '../canvas/shapes.tsx';
import { Button } from '../ui/button.tsx';
import { Field } from '../ui/field.tsx';
import { Text } from '../ui/text.tsx';
import { idProblem, renameNode } from './edits.ts';
import { Choice, Fields, Group, Input } from './fields.tsx';
import { useAutomations } from './queries.ts';
import { useStudio } from './studio-state.ts';
import type { Commands } from './studio-state.ts';
import { WaitFields } from './wait-fields.tsx';

/** It takes effect on leaving the field, as each half-typed id would otherwise be a rename of its own. */
function IdField({ id }: { id: string }) {
  const { definition, workspace } = useStudio();
  const [typed, setTyped] = useState<string>();
  const error = typed === undefined || typed === id ? undefined : idProblem(definition, typed);
  function rename(): void {
    if (error || typed === undefined) return;
    workspace.edit(renameNode(definition, id, typed), { selection: { node: typed } });
    setTyped(undefined);
  }
  return (
    <Field label="Id" error={error}>
      <input
        value={typed ?? id}
        autoComplete="off"
        spellCheck={false}
        onChange={({ target }) => setTyped(target.value)}
        onBlur={rename}
        onKeyDown={({ key }) => key === 'Enter' && rename()}
      />
    </Field>
  );
}

function AutomationFields({ id, name }: { id: string; name: string }) {
  const { draft } = useStudio();
  const names = useAutomations().data?.map((one) => one.name) ?? [];
  const pin = Object.hasOwn(draft.pins, name)
    ? `Pinned to version ${draft.pins[name]}.`
    : 'Saving pins its latest version.';
  const hint = (
    <>
      {pin} <a href={`#/automations/${name}`}>Open it</a>
    </>
  );
  return (
    <>
      <Choice path={['nodes', id, 'automation']} label="Automation" options={names} hint={hint} />
      <Input path={['nodes', id, 'transitions']} as="list" label="Allowed transitions" placeholder="Any" />
      <div className="pair">
        <Input path={['nodes', id, 'accepts']} as="list" label="Accepts" placeholder="Any artifact" />
        <Input path={['nodes', id, 'emits']} as="list" label="Emits" placeholder="Any artifact" />
      </div>
    </>
  );
}

export function NodeInspector({ id, node, commands }: { id: string; node: Node; commands: Commands }) {
  const { definition, workspace, mayEdit } = useStudio();
  const exits = [...definition.edges.entries()].filter(([, { from }]) => from === id);
  return (
    <>
      <div className="row">
        <NodeIcon node={node} />
        <h2 className="grow clip">{id}</h2>
        {mayEdit && !node.terminal && id !== definition.root && (
          <Button
            small
            variant="ghost"
            icon={FlagIcon}
            aria-label="Start here"
            onClick={() => workspace.edit({ ...definition, root: id })}
          />
        )}
        {mayEdit && (
          <Button
            small
            variant="ghost"
            icon={Trash2}
            aria-label="Delete node"
            onClick={() => commands.remove({ node: id })}
          />
        )}
      </div>
      <Fields>
        <IdField id={id} />
        {node.automation !== undefined && <AutomationFields id={id} name={node.automation} />}
        {node.terminal && (
          <>
            <Choice path={['nodes', id, 'terminal']} label="Outcome" options={TERMINALS} />
            <Input path={['nodes', id, 'artifact_type']} label="Final artifact type" placeholder="None is required" />
          </>
        )}
        <Input path={['nodes', id, 'description']} label="Description" multiline />
        {node.wait && <WaitFields id={id} node={node} />}
      </Fields>
      {(!node.terminal || exits.length > 0) && (
        <Group title="Transitions">
          <div className="stack tight">
            {exits.map(([index, { transition, to }]) => (
              <Button key={index} className="exit" onClick={() => commands.inspect({ edge: index })}>
                <span className="clip">
                  <Text>{transition}</Text>
                </span>{' '}
                <ArrowRight /> <span className="unseen">to </span>
                <span className="clip">{to}</span>
              </Button>
            ))}
            {mayEdit && (
              <Button variant="ghost" icon={Plus} shortcut="t" onClick={() => commands.connect(id)}>
                Add a transition
              </Button>
            )}
          </div>
        </Group>
      )}
    </>
  );
}
