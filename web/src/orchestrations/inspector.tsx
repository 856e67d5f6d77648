import { Spline, Trash2 } from 'lucide-react';
import type { Edge } from '../../../sdk/typescript/index.ts';
import { nodeOf } from '../canvas/graph.ts';
import { Button } from '../ui/button.tsx';
import { transitionsOf } from './edits.ts';
import { Choice, Fields, Flag, Group, Input, Optional, Schema } from './fields.tsx';
import { NodeInspector } from './node-inspector.tsx';
import { useStudio } from './studio-state.ts';
import type { Commands } from './studio-state.ts';
import { ApprovalFields } from './wait-fields.tsx';

function EdgeInspector({ index, edge, commands }: { index: number; edge: Edge; commands: Commands }) {
  const { definition, mayEdit } = useStudio();
  const [path, ids, source] = [['edges', index], Object.keys(definition.nodes), nodeOf(definition, edge.from)];
  return (
    <>
      <div className="row">
        <span className="node-icon tone-quiet">
          <Spline />
        </span>
        <h2 className="grow clip">
          {edge.from} → {edge.to}
        </h2>
        {mayEdit && (
          <Button
            small
            variant="ghost"
            icon={Trash2}
            aria-label="Delete transition"
            onClick={() => commands.remove({ edge: index })}
          />
        )}
      </div>
      <Fields>
        <Input path={[...path, 'transition']} as="required" label="Transition" suggestions={transitionsOf(source)} />
        <div className="pair">
          <Choice path={[...path, 'from']} label="From" options={ids} />
          <Choice path={[...path, 'to']} label="To" options={ids} />
        </div>
        <Optional path={[...path, 'approval']} label="Approval boundary" hint="People decide before the goal crosses.">
          <ApprovalFields path={[...path, 'approval']} approvers="list" />
        </Optional>
        <Optional path={[...path, 'artifact']} label="Artifact contract" hint="What must cross this edge.">
          <Input
            path={[...path, 'artifact', 'type']}
            label="Artifact type"
            placeholder="Any"
            suggestions={source?.emits}
          />
          <Flag path={[...path, 'artifact', 'required']} label="Required" fallback />
          <Schema
            path={[...path, 'artifact', 'schema']}
            label="Artifact schema"
            hint="A JSON Schema for its value. Empty takes any."
          />
        </Optional>
      </Fields>
    </>
  );
}

function Settings() {
  const { definition } = useStudio();
  const starts = Object.entries(definition.nodes).flatMap(([id, { terminal }]) => (terminal ? [] : id));
  return (
    <>
      <div>
        <h2>Settings</h2>
        <small className="muted">Select a node or a transition to see its own.</small>
      </div>
      <Fields>
        <Input path={['description']} label="Description" multiline />
        <Choice path={['root']} label="Goals start at" options={starts} />
        <Group title="Budgets">
          <div className="pair">
            <Input path={['policy', 'max_hops']} as="number" label="Most hops" placeholder="100" />
            <Input path={['policy', 'deadline']} label="Deadline" placeholder="Such as 30d" />
            <Input path={['policy', 'max_tokens']} as="number" label="Most tokens" placeholder="No limit" />
            <Input path={['policy', 'max_cost']} as="number" label="Most cost" placeholder="No limit" />
          </div>
          <Choice
            path={['policy', 'on_limit']}
            label="At a limit"
            options={{ pause_for_review: 'Pause for review', fail: 'Fail the goal' }}
            fallback="pause_for_review"
          />
        </Group>
      </Fields>
    </>
  );
}

export function Inspector({ commands }: { commands: Commands }) {
  const { definition, selection } = useStudio();
  const [id = '', index = -1] = [selection?.node, selection?.edge];
  const [node, edge] = [nodeOf(definition, id), definition.edges[index]];
  // Keyed by its place and not its id, so that a rename keeps the focus.
  if (node) return <NodeInspector key={Object.keys(definition.nodes).indexOf(id)} {...{ id, node, commands }} />;
  return edge ? <EdgeInspector key={index} {...{ index, edge, commands }} /> : <Settings />;
}
