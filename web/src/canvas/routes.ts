import { getBezierPath, getSmoothStepPath, Position } from '@xyflow/react';
import type { Edge } from '../../../sdk/typescript/index.ts';
import { HEIGHT, WIDTH } from './layout.ts';
import type { Point, Positions } from './layout.ts';

export interface Route {
  /** Which way it goes around other nodes: -1 left or above, 1 right or below, and 0 if none is in its way. */
  side: number;
  /** How far out it goes. */
  reach: number;
  /** Its place among the edges that join the same two nodes, with 0 in the middle. */
  fan: number;
}

const [REACH, LANE, MOST_LANES] = [64, 36, 12];
/** Looking for obstacles takes edges × nodes steps. */
const MOST_STEPS = 250_000;

const isBeside = (from: Point, to: Point): boolean =>
  Math.abs(to.x - from.x) > WIDTH + 16 && Math.abs(to.y - from.y) < HEIGHT + 24;
const isBelow = (from: Point, to: Point): boolean => to.y >= from.y + HEIGHT + 24;
const overlap = (a: number, b: number, start: number, end: number): boolean =>
  Math.min(a, b) <= end && Math.max(a, b) >= start;

const isBetween = (node: Point, from: Point, to: Point): boolean =>
  node !== from &&
  node !== to &&
  overlap(from.x, to.x, node.x, node.x) &&
  overlap(from.y, to.y, node.y - HEIGHT, node.y + HEIGHT);

function isInTheWay(node: Point, from: Point, to: Point): boolean {
  if (node.y + HEIGHT <= from.y + HEIGHT || node.y >= to.y) return false;
  const x = from.x + ((to.x - from.x) * (node.y - from.y)) / (to.y - from.y);
  return Math.abs(x - node.x) < WIDTH / 2 + 24;
}

/** Plans each edge, so that it passes behind no node and hides no other edge where that can be helped. */
export function routesOf(edges: Edge[], positions: Positions): Route[] {
  const obstacles = edges.length * positions.size > MOST_STEPS ? [] : [...positions.values()];
  const lanes: { x: number; top: number; bottom: number }[] = [];
  const siblings = new Map<string, Edge[]>();
  const pairOf = ({ from, to }: Edge): string => `${from} ${to}`;
  for (const edge of edges) siblings.set(pairOf(edge), [...(siblings.get(pairOf(edge)) ?? []), edge]);

  return edges.map((edge) => {
    const [from, to, alike = []] = [positions.get(edge.from), positions.get(edge.to), siblings.get(pairOf(edge))];
    const direct = { side: 0, reach: REACH, fan: alike.indexOf(edge) - (alike.length - 1) / 2 };
    if (!from || !to || obstacles.length === 0) return direct;
    if (isBeside(from, to)) {
      const passed = obstacles.filter((node) => isBetween(node, from, to)).length;
      return { ...direct, side: passed > 0 ? Math.sign(to.x - from.x) : 0, reach: 20 + 12 * passed };
    }
    if (isBelow(from, to) && !obstacles.some((node) => isInTheWay(node, from, to))) return direct;

    const [top, bottom] = [Math.min(from.y, to.y), Math.max(from.y, to.y)];
    const near = obstacles.filter(({ y }) => overlap(top, bottom, y - HEIGHT, y + HEIGHT));
    const crossed = lanes.filter((lane) => overlap(top, bottom, lane.top, lane.bottom));
    const around = (side: number) => {
      const start = side > 0 ? Math.max(from.x, to.x) + WIDTH : Math.min(from.x, to.x);
      const isTaken = (x: number): boolean =>
        near.some((node) => overlap(x, x, node.x - 32, node.x + WIDTH + 32)) ||
        crossed.some((lane) => Math.abs(lane.x - x) < LANE);
      let reach = REACH;
      while (reach < REACH + MOST_LANES * LANE && isTaken(start + side * reach)) reach += LANE;
      const x = start + side * reach;
      const hides = (node: Point, end: Point): boolean =>
        node !== end && Math.abs(node.y - end.y) < HEIGHT && overlap(end.x + WIDTH / 2, x, node.x, node.x + WIDTH);
      return {
        side,
        reach,
        x,
        cost: reach + 1000 * near.filter((node) => hides(node, from) || hides(node, to)).length,
      };
    };
    const [right, left] = [around(1), around(-1)];
    const { side, reach, x } = left.cost < right.cost ? left : right;
    lanes.push({ x, top, bottom });
    return { ...direct, side, reach };
  });
}

/** An SVG path between two nodes, and the place of its label. */
export function pathOf(
  from: Point,
  to: Point,
  { side, reach, fan }: Route,
): [path: string, x: number, y: number, ...number[]] {
  const flank = (node: Point, way: number, shift: number) => ({
    x: node.x + (way > 0 ? WIDTH : 0),
    y: node.y + HEIGHT / 2 + shift,
    at: way > 0 ? Position.Right : Position.Left,
  });
  const ends = (start: ReturnType<typeof flank>, end: ReturnType<typeof flank>) => ({
    sourceX: start.x,
    sourceY: start.y,
    sourcePosition: start.at,
    targetX: end.x,
    targetY: end.y,
    targetPosition: end.at,
  });
  if (isBeside(from, to) && side !== 0) {
    const [y, at] = side > 0 ? [HEIGHT, Position.Bottom] : [0, Position.Top];
    const [start, end] = [
      { x: from.x + WIDTH / 2 + side * 24, y: from.y + y, at },
      { x: to.x + WIDTH / 2 - side * 24, y: to.y + y, at },
    ];
    return getSmoothStepPath({ ...ends(start, end), offset: reach + fan * 20, borderRadius: 14 });
  }
  if (isBeside(from, to)) {
    const way = Math.sign(to.x - from.x);
    const shift = fan * 22 - way * 12;
    return getBezierPath(ends(flank(from, way, shift), flank(to, -way, shift)));
  }
  if (isBelow(from, to) && side === 0) {
    const x = WIDTH / 2 + Math.max(-1, Math.min(1, fan)) * 96;
    return getBezierPath(
      ends({ x: from.x + x, y: from.y + HEIGHT, at: Position.Bottom }, { x: to.x + x, y: to.y, at: Position.Top }),
    );
  }
  const [way, shift] = [side || 1, to.y > from.y ? 14 : -14];
  const [start, end] = [flank(from, way, shift), flank(to, way, -shift)];
  const [path] = getSmoothStepPath({ ...ends(start, end), offset: reach, borderRadius: 14 });
  const x = way > 0 ? Math.max(start.x, end.x) + reach : Math.min(start.x, end.x) - reach;
  return [path, x, (start.y + end.y) / 2 + fan * 26];
}
