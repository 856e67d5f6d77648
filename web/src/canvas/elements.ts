import { Position } from '@xyflow/react';
import { useMemo, useRef } from 'react';
import type { Orchestration } from '../../../sdk/typescript/index.ts';
import { same } from '../orchestrations/values.ts';
import { edgeName, summaryOf } from './graph.ts';
import type { Part } from './graph.ts';
import { HEIGHT, WIDTH } from './layout.ts';
import type { Positions } from './layout.ts';
import { routesOf } from './routes.ts';
import type { EdgeShape, Marks, NodeShape } from './shapes.tsx';

/** Every node has one size, so none waits to be measured. */
const SIZE = { width: WIDTH, height: HEIGHT };
const HANDLES = [
  { type: 'target', position: Position.Top, x: WIDTH / 2, y: 0, width: 0, height: 0 } as const,
  { type: 'source', position: Position.Bottom, x: WIDTH / 2, y: HEIGHT, width: 0, height: 0 } as const,
];

const spoken = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(', ');

/** Hands back the object of last time for each element that has not changed, so that only the others are drawn again. */
function useUnchanged<Shape extends { id: string }>(shapes: Shape[]): Shape[] {
  const earlier = useRef(new Map<string, Shape>());
  return useMemo(() => {
    const kept = shapes.map((shape) => {
      const old = earlier.current.get(shape.id);
      return old && same(old, shape) ? old : shape;
    });
    earlier.current = new Map(kept.map((shape) => [shape.id, shape]));
    return kept;
  }, [shapes]);
}

/** A definition as the canvas's library wants it, with the names that screen readers say. */
export function useElements(definition: Orchestration, positions: Positions, marks: Marks, selection?: Part) {
  const nodes = useMemo(
    () =>
      Object.entries(definition.nodes).map(([id, node]): NodeShape => {
        const data = { node, isRoot: id === definition.root, mark: marks.nodes.get(id) };
        return {
          id,
          type: 'card',
          data,
          ...SIZE,
          measured: SIZE,
          handles: HANDLES,
          selected: id === selection?.node,
          position: positions.get(id) ?? { x: 0, y: 0 },
          ariaLabel: spoken(id, data.isRoot && 'the start', summaryOf(node), data.mark?.text),
        };
      }),
    [definition, positions, marks, selection?.node],
  );
  const routes = useMemo(() => routesOf(definition.edges, positions), [definition.edges, positions]);
  const edges = useMemo(
    () =>
      definition.edges.flatMap((edge, index): EdgeShape | [] => {
        const [route, mark] = [routes[index], marks.edges.get(index)];
        if (!route || !positions.has(edge.from) || !positions.has(edge.to)) return [];
        return {
          id: String(index),
          type: 'transition',
          source: edge.from,
          target: edge.to,
          data: { edge, route, mark },
          selected: index === selection?.edge,
          className: mark && `marked tone-${mark.tone}`,
          ariaLabel: spoken(
            edgeName(edge),
            edge.approval && 'needs approval',
            edge.artifact && 'carries an artifact',
            mark?.text,
          ),
        };
      }),
    [definition.edges, positions, routes, marks, selection?.edge],
  );

  return { nodes: useUnchanged(nodes), edges: useUnchanged(edges), routes };
}
