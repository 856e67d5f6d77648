import { CircleAlert, CircleCheck, TriangleAlert } from 'lucide-react';
import type { GraphProblem, Validation } from '../../../sdk/typescript/index.ts';
import type { Part } from '../canvas/graph.ts';
import type { Marks } from '../canvas/shapes.tsx';
import { Empty, Loaded, Notice } from '../ui/states.tsx';
import { count, Text } from '../ui/text.tsx';
import { wording } from './fields.tsx';
import { useStudio } from './studio-state.ts';

const AT_THE_FOOT = 2;

const withTones = ({ problems = [], warnings = [] }: Partial<Validation> = {}) => [
  ...problems.map((one) => ({ ...one, tone: 'bad' as const })),
  ...warnings.map((one) => ({ ...one, tone: 'waiting' as const })),
];

const partOf = ({ node, edge }: GraphProblem): Part | undefined =>
  edge !== undefined ? { edge } : node === undefined ? undefined : { node };

const isAbout = (part: Part, problem: GraphProblem): boolean =>
  partOf(problem)?.edge === part.edge && partOf(problem)?.node === part.node;

/** A badge for each node and edge at fault. Problems outrank warnings. */
export function marksOf(validation?: Validation): Marks {
  const marks: Marks = { nodes: new Map(), edges: new Map() };
  const all = withTones(validation);
  for (const problem of all.toReversed()) {
    const [part, { tone }] = [partOf(problem), problem];
    if (!part) continue;
    const text = count(
      all.filter((one) => one.tone === tone && isAbout(part, one)).length,
      tone === 'bad' ? 'problem' : 'warning',
    );
    if (part.node === undefined) marks.edges.set(part.edge, { tone, text, short: '!' });
    else marks.nodes.set(part.node, { tone, text });
  }
  return marks;
}

/** They stand at the foot of the inspector, where coming and going moves no field from under the pointer. */
export function ProblemsOf({ part }: { part: Part }) {
  const found = withTones(useStudio().validation.data).filter((one) => isAbout(part, one));
  return (
    <div className="stack tight faults" role="status">
      {found.slice(0, AT_THE_FOOT).map((one, index) => (
        <Notice key={index} tone={one.tone}>
          <Text>{wording(one)}</Text>
        </Notice>
      ))}
      {found.length > AT_THE_FOOT && <small className="muted">{found.length - AT_THE_FOOT} more under Problems.</small>}
    </div>
  );
}

export function Problems({ onPick }: { onPick: (part?: Part) => void }) {
  const { validation, definition } = useStudio();
  function placeOf({ node, edge = -1 }: GraphProblem): string {
    const { from, to } = definition.edges[edge] ?? {};
    return from === undefined ? (node ?? 'Settings') : `${from} → ${to}`;
  }
  return (
    <Loaded query={validation}>
      {(found) =>
        withTones(found).length === 0 ? (
          <Empty icon={CircleCheck} title="No problems">
            This graph can be published.
          </Empty>
        ) : (
          <ul className="problems" aria-label="Problems">
            {withTones(found).map((one, index) => (
              <li key={index}>
                <button className={`tone-${one.tone}`} onClick={() => onPick(partOf(one))}>
                  {one.tone === 'bad' ? (
                    <CircleAlert role="img" aria-label="Problem" />
                  ) : (
                    <TriangleAlert role="img" aria-label="Warning" />
                  )}
                  <span className="grow">
                    <strong>{placeOf(one)}</strong> <Text>{wording(one)}</Text>
                  </span>
                </button>
              </li>
            ))}
          </ul>
        )
      }
    </Loaded>
  );
}
