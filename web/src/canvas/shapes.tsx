import { BaseEdge, EdgeLabelRenderer, Handle, Position, useInternalNode } from '@xyflow/react';
import type { Edge as FlowEdge, EdgeProps, Node as FlowNode, NodeProps } from '@xyflow/react';
import {
  CalendarClock,
  CircleCheck,
  CirclePause,
  CircleX,
  Package,
  Radio,
  ShieldCheck,
  Timer,
  Webhook,
  Workflow,
} from 'lucide-react';
import { memo } from 'react';
import type { Edge, Node } from '../../../sdk/typescript/index.ts';
import type { Tone } from '../ui/badge.tsx';
import { Text } from '../ui/text.tsx';
import { summaryOf, waitKindOf } from './graph.ts';
import { pathOf } from './routes.ts';
import type { Route } from './routes.ts';

/** What a page has to say about a node or an edge: its problems, or how far a goal has come. */
export interface Mark {
  tone: Tone;
  /** Read out by screen readers, and shown unless there is a `short` form. */
  text: string;
  short?: string;
  emphasis?: 'strong' | 'faint';
}

export interface Marks {
  nodes: Map<string, Mark>;
  edges: Map<number, Mark>;
}

export type NodeShape = FlowNode<{ node: Node; isRoot: boolean; mark?: Mark }>;
export type EdgeShape = FlowEdge<{ edge: Edge; route: Route; mark?: Mark }>;

const ICONS = {
  automation: Workflow,
  complete: CircleCheck,
  pause: CirclePause,
  fail: CircleX,
  timer: Timer,
  until: CalendarClock,
  approval: ShieldCheck,
  webhook: Webhook,
  condition: Radio,
};
const TONES: Partial<Record<keyof typeof ICONS, Tone>> = {
  automation: 'accent',
  complete: 'good',
  pause: 'quiet',
  fail: 'bad',
};

export function NodeIcon({ node }: { node: Node }) {
  const kind = node.terminal ?? waitKindOf(node) ?? 'automation';
  const Icon = ICONS[kind];
  return (
    <span className={`node-icon tone-${TONES[kind] ?? 'waiting'}`}>
      <Icon />
    </span>
  );
}

const NodeCard = memo(({ id, data: { node, isRoot, mark }, isConnectable }: NodeProps<NodeShape>) => (
  <div className={`node-card ${mark ? `marked tone-${mark.tone}` : ''}`} data-emphasis={mark?.emphasis}>
    <Handle type="target" position={Position.Top} isConnectable={isConnectable} isConnectableStart={false} />
    <NodeIcon node={node} />
    <div className="grow">
      <strong className="clip">{id}</strong>
      <small className="clip muted">
        <Text>{summaryOf(node)}</Text>
      </small>
    </div>
    {isRoot && <span className="tag start">Start</span>}
    {mark && mark.short !== '' && <span className="tag">{mark.short ?? mark.text}</span>}
    <Handle type="source" position={Position.Bottom} isConnectable={isConnectable && !node.terminal} />
  </div>
));

const Transition = memo(({ data, selected, source, target }: EdgeProps<EdgeShape>) => {
  const [from, to] = [useInternalNode(source), useInternalNode(target)];
  if (!data || !from || !to) return null;
  const { edge, route, mark } = data;
  const [path, x, y] = pathOf(from.position, to.position, route);
  return (
    <>
      <BaseEdge path={path} markerEnd={`url(#arrow-${selected ? 'accent' : (mark?.tone ?? 'plain')})`} />
      <EdgeLabelRenderer>
        <div
          aria-hidden
          className={`edge-label nopan ${selected ? 'selected' : ''} ${mark ? `marked tone-${mark.tone}` : ''}`}
          style={{ transform: `translate(-50%, -50%) translate(${x}px, ${y}px)` }}
        >
          {edge.approval && <ShieldCheck className="gate" />}
          <span className="clip">
            <Text>{edge.transition}</Text>
          </span>
          {edge.artifact && <Package />}
          {mark?.short && <b>{mark.short}</b>}
        </div>
      </EdgeLabelRenderer>
    </>
  );
});

export const NODE_TYPES = { card: NodeCard };
export const EDGE_TYPES = { transition: Transition };

export const Arrowheads = () => (
  <svg className="unseen" aria-hidden>
    {['plain', 'accent', 'good', 'waiting', 'bad'].map((tone) => (
      <marker
        key={tone}
        id={`arrow-${tone}`}
        className={`arrowhead tone-${tone}`}
        viewBox="0 0 10 10"
        refX={9}
        refY={5}
        markerWidth={9}
        markerHeight={9}
        markerUnits="userSpaceOnUse"
        orient="auto"
      >
        <path d="M0 0L10 5L0 10z" />
      </marker>
    ))}
  </svg>
);
