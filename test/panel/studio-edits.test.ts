import * as fc from 'fast-check';
import { parse } from 'yaml';
import { HEIGHT, positionsOf, WIDTH } from '../../web/src/canvas/layout.ts';
import {
  addEdge,
  addNode,
  freeId,
  freeTransition,
  idProblem,
  placed,
  remove,
  renameNode,
} from '../../web/src/orchestrations/edits.ts';
import { merge } from '../../web/src/orchestrations/merge.ts';
import { definitionIn, rewritten } from '../../web/src/orchestrations/source.ts';
import { withValue } from '../../web/src/orchestrations/values.ts';
import { NodeId } from '../../core/orchestrations/schema.ts';
import { LAUNCH } from './studio-fixtures.ts';

const base = definitionIn(LAUNCH, 'launch');
const word = fc.oneof(
  fc.constantFrom('toString', 'constructor', '__proto__', 'null', '1.0', 'a: b', '# c', 'plan'),
  fc.string({ minLength: 1, unit: 'grapheme' }),
);

/** Whatever an author might do, one thing after another. */
const edited = fc.array(fc.tuple(fc.nat(6), fc.nat(), fc.nat(), word), { maxLength: 8 }).map((moves) =>
  moves.reduce((graph, [move, a, b, text]) => {
    const ids = Object.keys(graph.nodes);
    const [from, to] = [ids[a % ids.length], ids[b % ids.length]];
    if (!from) return graph;
    return [
      () => addNode(graph, freeId(graph, text), { automation: text }),
      () => renameNode(graph, from, freeId(graph, text)),
      () => remove(graph, { node: from }),
      () => remove(graph, { edge: a % 7 }),
      () => addEdge(graph, { from, transition: freeTransition(graph, from), to }),
      () => withValue(graph, ['nodes', from, 'description'], text),
      () => placed(graph, positionsOf(graph)),
    ][move]();
  }, base),
);
const always = (...property: [any, ...any[]]) =>
  fc.assert((fc.property as any)(...property), { seed: 7, numRuns: 100 });

it('leaves no edge dangling, and makes only ids that the server takes', () =>
  always(edited, word, (graph, text) => {
    const ids = Object.keys(graph.nodes);
    expect(graph.edges.flatMap(({ from, to }) => [from, to]).filter((id) => !ids.includes(id))).toEqual([]);
    expect(['', ...ids]).toContain(graph.root);
    expect(ids.filter((id) => !NodeId.safeParse(id).success)).toEqual([]);
    expect(!idProblem(graph, text)).toBe(NodeId.safeParse(text).success && !ids.includes(text));
  }));

it('writes any edit into the source, under its comment', () =>
  always(edited, (graph) => {
    const source = rewritten(LAUNCH, graph);
    expect(parse(source)).toEqual(graph);
    expect(source).toContain('# How a product is launched.');
  }));

it('changes one use of an anchor without changing the others', () => {
  const source =
    'name: x\nroot: a\nnodes:\n  a: &same { automation: one }\n  b: *same\n  c: { <<: *same, description: Last }\nedges: []\n';
  const graph = definitionIn(source, 'x');
  for (const next of [withValue(graph, ['nodes', 'a', 'automation'], 'two'), remove(graph, { node: 'a' })])
    expect(definitionIn(rewritten(source, next), 'x')).toEqual(next);
});

it('merges to whichever side changed, when only one did', () =>
  always(edited, (graph) => {
    for (const [mine, theirs] of [
      [graph, base],
      [base, graph],
      [graph, graph],
    ])
      expect(merge(base, mine, theirs)).toEqual({ merged: graph, clashes: [] });
  }));

it('keeps both authors’ changes, and asks where one edits what the other deleted', () => {
  const mine = withValue(
    withValue(base, ['nodes', 'legal', 'wait', 'timeout'], '1d'),
    ['edges', 0, 'approval', 'quorum'],
    2,
  );
  const theirs = withValue(remove(base, { node: 'legal' }), ['edges', 0, 'approval', 'title'], 'Theirs');
  const { merged, clashes } = merge(base, mine, theirs);
  expect(merged.edges[0].approval).toEqual({ title: 'Theirs', expires_after: '2d', quorum: 2 });
  expect(clashes).toEqual([{ place: 'nodes › legal', mine: mine.nodes.legal, theirs: undefined }]);
  expect(merged.nodes.legal).toEqual(mine.nodes.legal);
  expect(merge(base, mine, theirs, ['nodes › legal']).merged.nodes).toEqual(theirs.nodes);
});

it('lays out any graph with no node on top of another', () =>
  always(edited, (graph) => {
    const points = [...positionsOf(placed(graph)).values()];
    expect(points).toHaveLength(Object.keys(graph.nodes).length);
    for (const a of points)
      expect(points.filter((b) => Math.abs(a.x - b.x) < WIDTH && Math.abs(a.y - b.y) < HEIGHT)).toEqual([a]);
  }));
