import '@xyflow/react/base.css';
import './canvas.css';
import {
  Background,
  Panel,
  ReactFlow,
  ReactFlowProvider,
  useConnection,
  useReactFlow,
  useViewportStore,
} from '@xyflow/react';
import type { OnEdgesChange, OnNodesChange } from '@xyflow/react';
import { Maximize, ZoomIn, ZoomOut } from 'lucide-react';
import { useMemo, useRef, useState } from 'react';
import type { DragEvent, ReactNode } from 'react';
import type { Orchestration } from '../../../sdk/typescript/index.ts';
import { Button } from '../ui/button.tsx';
import { LEAST_ZOOM, useCamera } from './camera.ts';
import { useElements } from './elements.ts';
import type { Part } from './graph.ts';
import { GRID, HEIGHT, snapped, WIDTH } from './layout.ts';
import type { Point, Positions } from './layout.ts';
import { Arrowheads, EDGE_TYPES, NODE_TYPES } from './shapes.tsx';
import type { EdgeShape, Marks, NodeShape } from './shapes.tsx';

export const DRAGGED = 'application/x-tollgate-node';

interface Props {
  definition: Orchestration;
  positions: Positions;
  marks: Marks;
  selection?: Part;
  onSelect: (part?: Part) => void;
  /** A node that is kept in view while nothing is selected. */
  following?: string | null;
  /** Without it, the graph is read-only. */
  editing?: {
    move: (id: string, to: Point) => void;
    connect: (from: string, to: string) => void;
    /** Gets what was put in the drag under `DRAGGED`. */
    drop: (dragged: string, at: Point) => void;
  };
  /** More buttons, beside those that zoom. */
  tools?: ReactNode;
}

const SNAP: [number, number] = [GRID, GRID];
/** Past this many nodes, only those in view are drawn, and Tab reaches only them. */
const MOST_DRAWN_UNSEEN = 100;
/** From further away, words are too small to read and are left out. */
const FAR_ZOOM = 0.3;
const READ_ONLY_HELP = {
  'node.a11yDescription.default': 'Press Enter to see its details.',
  'edge.a11yDescription.default': 'Press Enter to see its details.',
};

function Flow({ definition, positions, marks, selection, onSelect, following, editing, tools }: Props) {
  const flow = useReactFlow();
  const frame = useRef<HTMLDivElement>(null);
  // A drag stays in here until it ends, so that the page is not drawn again for each frame.
  const [held, setHeld] = useState<{ id: string; position: Point }>();

  const { nodes: resting, edges, routes } = useElements(definition, positions, marks, selection);
  const nodes = useMemo(
    () => resting.map((node) => (node.id === held?.id ? { ...node, ...held } : node)),
    [resting, held],
  );
  const isFar = useViewportStore(({ transform }) => transform[2] < FAR_ZOOM);
  const isConnecting = useConnection(({ inProgress }) => inProgress);
  const fit = useCamera(frame, {
    definition,
    positions,
    routes,
    wanted: selection?.node ?? definition.edges[selection?.edge ?? -1]?.from ?? following,
  });

  const onNodesChange: OnNodesChange<NodeShape> = (changes) => {
    for (const change of changes.toArray()) {
      if (change.type === 'select' && change.selected) onSelect({ node: change.id });
      if (change.type !== 'position' || !change.position) continue;
      setHeld(change.dragging ? { id: change.id, position: change.position } : undefined);
      if (!change.dragging) editing?.move(change.id, change.position);
    }
  };
  const onEdgesChange: OnEdgesChange<EdgeShape> = (changes) => {
    for (const { id, selected } of changes.getByType('select')) if (selected) onSelect({ edge: Number(id) });
  };
  function onDrop(event: DragEvent): void {
    const dragged = event.dataTransfer.getData(DRAGGED);
    const { x, y } = flow.screenToFlowPosition({ x: event.clientX, y: event.clientY }, { snapToGrid: false });
    event.preventDefault();
    if (dragged) editing?.drop(dragged, snapped({ x: x - WIDTH / 2, y: y - HEIGHT / 2 }));
  }

  return (
    <div
      ref={frame}
      className="canvas"
      data-far={isFar}
      data-connecting={isConnecting}
      onKeyDown={({ key }) => key === 'Escape' && onSelect()}
    >
      <Arrowheads />
      <ReactFlow
        aria-label={`Graph of ${definition.name}`}
        {...{ nodes, edges, onNodesChange, onEdgesChange, onDrop }}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        onPaneClick={() => onSelect()}
        onDragOver={(event) => editing && event.dataTransfer.types.includes(DRAGGED) && event.preventDefault()}
        onConnect={({ source, target }) => editing?.connect(source, target)}
        nodesDraggable={!!editing}
        nodesConnectable={!!editing}
        ariaLabelConfig={editing ? undefined : READ_ONLY_HELP}
        deleteKeyCode={null}
        selectionKeyCode={null}
        multiSelectionKeyCode={null}
        panActivationKeyCode={null}
        snapToGrid
        snapGrid={SNAP}
        minZoom={LEAST_ZOOM}
        maxZoom={1.75}
        selectNodesOnDrag={false}
        zIndexMode="manual"
        onlyRenderVisibleElements={nodes.length > MOST_DRAWN_UNSEEN}
      >
        <Background gap={GRID * 3} size={1.5} />
        <Panel position="bottom-left" className="canvas-tools">
          <Button small variant="ghost" icon={ZoomIn} aria-label="Zoom in" onClick={() => void flow.zoomIn()} />
          <Button small variant="ghost" icon={ZoomOut} aria-label="Zoom out" onClick={() => void flow.zoomOut()} />
          <Button small variant="ghost" icon={Maximize} aria-label="Fit the graph" onClick={() => fit(LEAST_ZOOM)} />
          {tools}
        </Panel>
      </ReactFlow>
    </div>
  );
}

export const Canvas = (props: Props) => (
  <ReactFlowProvider>
    <Flow {...props} />
  </ReactFlowProvider>
);
