import { Keyboard } from 'lucide-react';
import { useRef, useState } from 'react';
import { useLocation } from 'wouter';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { isShortcut, useKeyDown, useKeys } from '../ui/keys.ts';
import { sentence } from '../ui/text.tsx';
import { SECTIONS } from './sections.ts';

const CHORD_MS = 1500;
const INBOX = {
  j: 'Next request',
  k: 'Previous request',
  a: 'Approve, after a confirmation',
  r: 'Reject',
  w: 'Send back for rework',
  e: 'Edit the arguments',
  x: 'Select',
  '/': 'Search',
};

const STUDIO = {
  n: 'Add a node',
  t: 'Add a transition',
  i: 'Go to the inspector',
  Delete: 'Delete the selection',
  'Ctrl z': 'Undo',
  'Ctrl y': 'Redo',
  'Ctrl s': 'Save the draft',
};

function Keys({ title, keys }: { title: string; keys: [string, string][] }) {
  return (
    <section className="stack tight">
      <h3>{title}</h3>
      {keys.map(([chord, does]) => (
        <div key={chord} className="row">
          <span className="grow muted">{does}</span>
          {chord.split(' ').map((key, index) => (
            <kbd key={index}>{sentence(key)}</kbd>
          ))}
        </div>
      ))}
    </section>
  );
}

export function Shortcuts() {
  const [, navigate] = useLocation();
  const [isShown, setShown] = useState(false);
  const begunAt = useRef(-Infinity);
  useKeys({ '?': () => setShown(true) });

  function followChord(event: KeyboardEvent): void {
    if (!isShortcut(event)) return;
    const isSecond = event.timeStamp - begunAt.current < CHORD_MS;
    begunAt.current = !isSecond && event.key === 'g' ? event.timeStamp : -Infinity;
    if (!isSecond) return;
    event.preventDefault();
    const section = SECTIONS.find(({ link }) => link?.key === event.key);
    if (section) navigate(section.path);
  }
  // It listens first, so that the second key of `g a` is not also heard as "approve".
  useKeyDown(followChord, { capture: true });

  return (
    <>
      <Button className="keys" variant="ghost" icon={Keyboard} shortcut="?" onClick={() => setShown(true)}>
        <span className="grow">Shortcuts</span>
      </Button>
      {isShown && (
        <Dialog wide title="Keyboard shortcuts" onClose={() => setShown(false)}>
          <div className="columns">
            <Keys title="In the inbox" keys={Object.entries(INBOX)} />
            <Keys title="In the Studio" keys={Object.entries(STUDIO)} />
            <Keys
              title="Go to"
              keys={SECTIONS.flatMap(({ link }): [string, string][] => (link ? [[`g ${link.key}`, link.label]] : []))}
            />
          </div>
        </Dialog>
      )}
    </>
  );
}
