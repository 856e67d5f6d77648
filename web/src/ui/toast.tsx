import { createStore } from '../api/store.ts';
import type { Tone } from './badge.tsx';
import { Notice } from './states.tsx';
import { Text } from './text.tsx';

const SHOWN_MS = 6000;
const toasts = createStore<{ id: number; text: string; tone: Tone }[]>([]);
let lastId = 0;

/** For what has happened. Anything that a person must act on belongs in the page. */
export function toast(text: string, tone: Tone = 'good'): void {
  const id = ++lastId;
  toasts.set([...toasts.get().slice(-2), { id, text, tone }]);
  setTimeout(() => toasts.set(toasts.get().filter((one) => one.id !== id)), SHOWN_MS);
}

export const Toasts = () => (
  <div className="toasts" role="status">
    {toasts.use().map(({ id, text, tone }) => (
      <Notice key={id} tone={tone}>
        <Text>{text}</Text>
      </Notice>
    ))}
  </div>
);
