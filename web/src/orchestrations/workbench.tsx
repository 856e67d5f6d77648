import { WandSparkles } from 'lucide-react';
import { useMemo, useRef, useState } from 'react';
import type { Orchestration } from '../../../sdk/typescript/index.ts';
import { Canvas } from '../canvas/canvas.tsx';
import { nodeOf } from '../canvas/graph.ts';
import type { Part } from '../canvas/graph.ts';
import { positionsOf } from '../canvas/layout.ts';
import type { Point } from '../canvas/layout.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Segments } from '../ui/field.tsx';
import { useKeys } from '../ui/keys.ts';
import { ConnectDialog, SourceDialog } from './dialogs.tsx';
import { DryRun } from './dry-run.tsx';
import { addEdge, addNode, freeId, freeTransition, placed, remove } from './edits.ts';
import { History } from './history.tsx';
import { Inspector } from './inspector.tsx';
import { Outline } from './outline.tsx';
import { Palette } from './palette.tsx';
import type { Template } from './palette.tsx';
import { marksOf, Problems, ProblemsOf } from './problems.tsx';
import { useStudio } from './studio-state.ts';
import type { Commands } from './studio-state.ts';
import { Toolbar } from './toolbar.tsx';
import type { View } from './toolbar.tsx';

export type Pane = 'inspector' | 'problems' | 'dry_run';

export function Workbench({ pane, setPane }: { pane: Pane; setPane: (pane: Pane) => void }) {
  const { definition, selection, workspace, validation, mayEdit } = useStudio();
  const [view, setView] = useState<View>('canvas');
  const [dialog, setDialog] = useState<{ kind: 'node' | 'edge' | 'source'; from?: string }>();
  const [stage, side] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const positions = useMemo(() => positionsOf(definition), [definition.nodes, definition.edges, definition.root]);
  const marks = useMemo(() => marksOf(validation.data), [validation.data]);
  const close = (): void => setDialog(undefined);

  // What is done on the canvas moves nothing else, so an automatic layout is first written down.
  const steady = (): Orchestration => (view === 'canvas' ? placed(definition, positions) : definition);

  function select(part?: Part): void {
    workspace.select(part);
    if (part && pane === 'problems') setPane('inspector');
  }
  function inspect(part?: Part): void {
    workspace.select(part);
    setPane('inspector');
    side.current?.focus();
  }
  const commands: Commands = {
    inspect,
    connect: (from) => setDialog({ kind: 'edge', from: nodeOf(definition, from)?.terminal ? undefined : from }),
    remove(part) {
      workspace.edit(remove(steady(), part), { selection: undefined });
      stage.current?.focus();
    },
  };

  function add({ name, node }: Template, position?: Point): void {
    const id = freeId(definition, name);
    const added = position ? addNode(steady(), id, { ...node, position }) : addNode(definition, id, node);
    workspace.edit(added, { selection: { node: id } });
    setPane('inspector');
    close();
  }
  const editing = {
    move: (id: string, to: Point) =>
      workspace.edit(placed(definition, new Map(positions).set(id, to)), {
        selection: { node: id },
        gesture: `move ${id}`,
      }),
    drop: (dragged: string, at: Point) => add(JSON.parse(dragged) as Template, at),
    connect(from: string, to: string) {
      const edge = { from, transition: freeTransition(definition, from), to };
      workspace.edit(addEdge(steady(), edge), { selection: { edge: definition.edges.length } });
      setPane('inspector');
    },
  };

  const isEditing = mayEdit && view !== 'history';
  const removeSelected = isEditing && selection ? () => commands.remove(selection) : undefined;
  useKeys({
    i: () => inspect(selection),
    n: isEditing ? () => setDialog({ kind: 'node' }) : undefined,
    t: isEditing ? () => commands.connect(selection?.node) : undefined,
    Delete: removeSelected,
    Backspace: removeSelected,
  });

  const found = (validation.data?.problems.length ?? 0) + (validation.data?.warnings.length ?? 0);
  const tidy = mayEdit && (
    <Button
      small
      variant="ghost"
      icon={WandSparkles}
      aria-label="Lay out automatically"
      onClick={() => workspace.edit(placed(definition))}
    />
  );
  return (
    <div className="workbench studio">
      {isEditing && (
        <aside className="shelf" aria-label="Palette">
          <Palette onAdd={add} />
        </aside>
      )}
      <div className="stage" ref={stage} tabIndex={-1}>
        <Toolbar
          {...{ view, setView, isEditing }}
          open={(kind) => (kind === 'edge' ? commands.connect(selection?.node) : setDialog({ kind }))}
        />
        {view === 'canvas' && (
          <Canvas
            {...{ definition, positions, marks, selection }}
            onSelect={select}
            editing={mayEdit ? editing : undefined}
            tools={tidy}
          />
        )}
        {view === 'outline' && <Outline {...{ marks, commands }} />}
        {view === 'history' && <History onRestored={() => setView('canvas')} />}
      </div>
      {view !== 'history' && (
        <aside className="side" aria-label="Details">
          <header>
            <Segments
              label="Pane"
              options={{
                inspector: 'Inspector',
                problems: found > 0 ? `Problems ${found}` : 'Problems',
                dry_run: 'Dry run',
              }}
              value={pane}
              onChange={setPane}
            />
          </header>
          <div
            className="pane stack"
            ref={side}
            tabIndex={0}
            role="group"
            aria-label={{ inspector: 'Inspector', problems: 'Problems', dry_run: 'Dry run' }[pane]}
          >
            {pane === 'inspector' && <Inspector commands={commands} />}
            {pane === 'inspector' && selection && <ProblemsOf part={selection} />}
            {pane === 'problems' && <Problems onPick={inspect} />}
            {pane === 'dry_run' && <DryRun />}
          </div>
        </aside>
      )}
      {dialog?.kind === 'node' && (
        <Dialog title="Add a node" onClose={close}>
          <Palette onAdd={add} />
        </Dialog>
      )}
      {dialog?.kind === 'edge' && <ConnectDialog from={dialog.from} onClose={close} />}
      {dialog?.kind === 'source' && <SourceDialog onClose={close} />}
    </div>
  );
}
