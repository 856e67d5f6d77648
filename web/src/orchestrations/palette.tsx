import { Plus } from 'lucide-react';
import { useState } from 'react';
import type { Node } from '../../../sdk/typescript/index.ts';
import { DRAGGED } from '../canvas/canvas.tsx';
import { WAITS } from '../canvas/graph.ts';
import type { WaitKind } from '../canvas/graph.ts';
import { NodeIcon } from '../canvas/shapes.tsx';
import { Failure, Loading } from '../ui/states.tsx';
import { count } from '../ui/text.tsx';
import { useAutomations } from './queries.ts';
import { NEW_WAITS } from './wait-fields.tsx';

export interface Template {
  caption: string;
  /** Its id is made from this. */
  name: string;
  node: Node;
}

const SHOWN = 50;
const BUILT_IN: Record<string, Template[]> = {
  Waits: Object.entries(WAITS).map(([name, caption]) => ({
    caption,
    name,
    node: { wait: NEW_WAITS[name as WaitKind] },
  })),
  Terminals: [
    { caption: 'Complete', name: 'done', node: { terminal: 'complete' } },
    { caption: 'Pause for review', name: 'review', node: { terminal: 'pause' } },
    { caption: 'Fail', name: 'failed', node: { terminal: 'fail' } },
  ],
};

/** Each entry can be dragged to the canvas, or pressed. Enter in the search adds the first match. */
export function Palette({ onAdd }: { onAdd: (template: Template) => void }) {
  const [search, setSearch] = useState('');
  const { data: automations, error, isPending } = useAutomations();
  const own = (automations ?? []).map(({ name }) => ({ caption: name, name, node: { automation: name } }));
  const groups = Object.entries<Template[]>({ Automations: own, ...BUILT_IN })
    .map(([title, all]) => ({
      title,
      found: all.filter(({ caption }) => caption.toLowerCase().includes(search.trim().toLowerCase())),
    }))
    .filter(({ found }) => found.length > 0);
  const first = groups[0]?.found[0];
  return (
    <div className="palette">
      <input
        type="search"
        aria-label="Search the palette"
        placeholder="Search nodes"
        value={search}
        onChange={({ target }) => setSearch(target.value)}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || !first || isPending) return;
          event.preventDefault();
          onAdd(first);
        }}
      />
      <div className="entries">
        <Failure error={error} />
        {isPending && <Loading />}
        {automations?.length === 0 && !search && (
          <small className="muted">
            There are no automations yet. <a href="#/automations">Write one</a>, and it appears here.
          </small>
        )}
        {groups.map(({ title, found }) => (
          <div key={title} role="group" aria-label={title}>
            <small className="muted">{title}</small>
            {found.slice(0, SHOWN).map((template) => (
              <button
                key={template.name}
                draggable
                aria-label={`Add ${template.caption}`}
                title={template.caption}
                onClick={() => onAdd(template)}
                onDragStart={({ dataTransfer }) => dataTransfer.setData(DRAGGED, JSON.stringify(template))}
              >
                <NodeIcon node={template.node} />
                <span className="grow clip">{template.caption}</span>
                <Plus />
              </button>
            ))}
            {found.length > SHOWN && (
              <small className="muted">Search to find {count(found.length - SHOWN, 'other')}.</small>
            )}
          </div>
        ))}
        {!first && <small className="muted">Nothing matches. Try fewer letters.</small>}
      </div>
    </div>
  );
}
