import { getViewportForBounds, useReactFlow } from '@xyflow/react';
import { useEffect, useEffectEvent, useRef } from 'react';
import type { RefObject } from 'react';
import type { Orchestration } from '../../../sdk/typescript/index.ts';
import { HEIGHT, WIDTH } from './layout.ts';
import type { Point, Positions } from './layout.ts';
import { pathOf } from './routes.ts';
import type { Route } from './routes.ts';

export const LEAST_ZOOM = 0.1;
const LEAST_LEGIBLE_ZOOM = 0.55;
const MARGIN = 56;

interface Scene {
  definition: Orchestration;
  positions: Positions;
  routes: Route[];
  /** A node to keep in view. */
  wanted?: string | null;
}

/** What holds every node, and every edge that goes around them. */
function boundsOf({ definition, positions, routes }: Scene) {
  const corners = [...positions.values()];
  const labels = definition.edges.flatMap((edge, index) => {
    const [from, to, route] = [positions.get(edge.from), positions.get(edge.to), routes[index]];
    return from && to && route ? pathOf(from, to, route)[1] : [];
  });
  const xs = [...corners.flatMap(({ x }) => [x, x + WIDTH]), ...labels.flatMap((x) => [x - 32, x + 32])];
  const ys = corners.flatMap(({ y }) => [y, y + HEIGHT]);
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

/** Points the canvas at what matters. Gives a function that fits the whole graph. */
export function useCamera(frame: RefObject<HTMLElement | null>, scene: Scene): (leastZoom: number) => void {
  const { definition, positions, wanted } = scene;
  const flow = useReactFlow();
  const place = positions.get(wanted ?? '');

  /** Moves no further than it takes to bring the node in. */
  function show(at: Point | undefined, view = flow.getViewport()): void {
    const { clientWidth = 0, clientHeight = 0 } = frame.current ?? {};
    const within = (offset: number, start: number, size: number, room: number): number => {
      const [near, far] = [start * view.zoom, (start + size) * view.zoom];
      if (offset + near < 0) return MARGIN - near;
      return offset + far > room ? room - MARGIN - far : offset;
    };
    const moved = at && { x: within(view.x, at.x, WIDTH, clientWidth), y: within(view.y, at.y, HEIGHT, clientHeight) };
    void flow.setViewport({ ...view, ...moved });
  }
  function fit(leastZoom: number): void {
    if (!frame.current || positions.size === 0) return;
    const { clientWidth, clientHeight } = frame.current;
    const view = getViewportForBounds(boundsOf(scene), clientWidth, clientHeight, leastZoom, 1, {
      x: '16px',
      y: '32px',
    });
    // A graph that is too long to fit shows the node that matters.
    show(place ?? positions.get(definition.root), view);
  }

  const reveal = useEffectEvent(() => place && flow.viewportInitialized && show(place));
  useEffect(() => void reveal(), [wanted, place?.x, place?.y]);

  // It fits on opening, and whenever the automatic layout moves the nodes.
  const isArranged = Object.values(definition.nodes).every(({ position }) => !position);
  const arrangement = isArranged && JSON.stringify([...positions.values()]);
  const hasOpened = useRef(false);
  const refit = useEffectEvent(() => {
    if (arrangement || !hasOpened.current) fit(LEAST_LEGIBLE_ZOOM);
    hasOpened.current = true;
  });
  useEffect(() => {
    if (flow.viewportInitialized) refit();
  }, [flow.viewportInitialized, arrangement]);

  return fit;
}
