import { FileCode, Plus, Redo2, Spline, Undo2 } from 'lucide-react';
import { Button } from '../ui/button.tsx';
import { Segments } from '../ui/field.tsx';
import { useStudio } from './studio-state.ts';

const VIEWS = { canvas: 'Canvas', outline: 'Outline', history: 'Versions' };
export type View = keyof typeof VIEWS;
const QUIET = { small: true, variant: 'ghost' } as const;

interface Props {
  view: View;
  setView: (view: View) => void;
  isEditing: boolean;
  open: (dialog: 'node' | 'edge' | 'source') => void;
}

export function Toolbar({ view, setView, isEditing, open }: Props) {
  const { workspace, past, future, mayEdit } = useStudio();
  return (
    <div className="toolbar">
      <Segments label="View" options={VIEWS} value={view} onChange={setView} />
      <div className="row">
        {isEditing && (
          <>
            <Button {...QUIET} icon={Plus} aria-label="Add a node" title="Add a node (N)" onClick={() => open('node')}>
              Node
            </Button>
            <Button
              {...QUIET}
              icon={Spline}
              aria-label="New transition"
              title="Add a transition (T)"
              onClick={() => open('edge')}
            >
              Transition
            </Button>
            <Button {...QUIET} icon={Undo2} aria-label="Undo" disabled={past.length === 0} onClick={workspace.undo} />
            <Button {...QUIET} icon={Redo2} aria-label="Redo" disabled={future.length === 0} onClick={workspace.redo} />
          </>
        )}
        <Button
          {...QUIET}
          icon={FileCode}
          aria-label={mayEdit ? 'Edit as YAML' : 'Show as YAML'}
          onClick={() => open('source')}
        />
      </div>
    </div>
  );
}
