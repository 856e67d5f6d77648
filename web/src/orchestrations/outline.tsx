import { CornerDownRight, Package, Plus, ShieldCheck, Trash2 } from 'lucide-react';
import type { Edge } from '../../../sdk/typescript/index.ts';
import { depthsOf, edgeName, exitsOf, nodeOf, summaryOf } from '../canvas/graph.ts';
import { NodeIcon } from '../canvas/shapes.tsx';
import type { Mark, Marks } from '../canvas/shapes.tsx';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Text } from '../ui/text.tsx';
import { useStudio } from './studio-state.ts';
import type { Commands } from './studio-state.ts';

const Marked = ({ mark }: { mark?: Mark }) => mark && <Badge tone={mark.tone}>{mark.text}</Badge>;

/** The graph as a list, from the root outwards. It does all that the canvas does. */
export function Outline({ marks, commands }: { marks: Marks; commands: Commands }) {
  const { definition, selection, mayEdit } = useStudio();
  const exits = exitsOf(definition);
  // An edge may leave a node that does not exist, and must still be found.
  const ids = new Set([...depthsOf(definition).keys(), ...exits.keys()]);

  const exit = ([index, edge]: [number, Edge]) => (
    <li key={index} className="row">
      <button
        className="pick"
        aria-current={index === selection?.edge}
        onClick={() => commands.inspect({ edge: index })}
      >
        <CornerDownRight />
        <span>
          <span className="muted">on</span> <Text>{edge.transition}</Text> <span className="muted">go to</span>{' '}
          {edge.to}
        </span>
        {edge.approval && (
          <Badge tone="waiting">
            <ShieldCheck /> Approval
          </Badge>
        )}
        {edge.artifact && (
          <Badge>
            <Package /> <Text>{edge.artifact.type ?? 'Artifact'}</Text>
          </Badge>
        )}
        <Marked mark={marks.edges.get(index)} />
      </button>
      {mayEdit && (
        <Button
          small
          variant="ghost"
          icon={Trash2}
          aria-label={`Delete ${edgeName(edge)}`}
          onClick={() => commands.remove({ edge: index })}
        />
      )}
    </li>
  );

  return (
    <ol className="outline" aria-label="Outline">
      {[...ids].map((id) => {
        const node = nodeOf(definition, id);
        return (
          <li key={id}>
            <div className="row">
              <button
                className="pick"
                disabled={!node}
                aria-current={id === selection?.node}
                onClick={() => commands.inspect({ node: id })}
              >
                <NodeIcon node={node ?? {}} />
                <strong>{id}</strong>
                <span className="muted">
                  <Text>{node ? summaryOf(node) : 'There is no such node'}</Text>
                </span>
                {id === definition.root && <Badge>Start</Badge>}
                <Marked mark={marks.nodes.get(id)} />
              </button>
              {mayEdit && node && !node.terminal && (
                <Button
                  small
                  variant="ghost"
                  icon={Plus}
                  aria-label={`Add a transition from ${id}`}
                  onClick={() => commands.connect(id)}
                />
              )}
              {mayEdit && node && (
                <Button
                  small
                  variant="ghost"
                  icon={Trash2}
                  aria-label={`Delete ${id}`}
                  onClick={() => commands.remove({ node: id })}
                />
              )}
            </div>
            {exits.has(id) && <ul aria-label={`Transitions from ${id}`}>{exits.get(id)?.map(exit)}</ul>}
          </li>
        );
      })}
    </ol>
  );
}
