import { useEffect, useEffectEvent } from 'react';

const TYPING = 'input:not([type=checkbox]), textarea, select, [contenteditable], [role=menu]';

/** A bare key, pressed outside any field, menu or dialog. */
export const isShortcut = ({ target, defaultPrevented, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean =>
  !(defaultPrevented || ctrlKey || metaKey || altKey) &&
  !(target instanceof Element && target.closest(TYPING)) &&
  !document.querySelector('[role=dialog]');

/** Hears every key, for as long as the component is shown. With `capture`, it does so before the others. */
export function useKeyDown(handler: (event: KeyboardEvent) => void, { capture = false } = {}): void {
  const onKey = useEffectEvent(handler);
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKey(event);
    addEventListener('keydown', listener, capture);
    return () => removeEventListener('keydown', listener, capture);
  }, [capture]);
}

/** Shortcuts by `KeyboardEvent.key`, for as long as the component is shown. */
export function useKeys(handlers: Record<string, (() => void) | undefined>): void {
  useKeyDown((event) => {
    const handler = handlers[event.key];
    if (!handler || !isShortcut(event)) return;
    event.preventDefault();
    handler();
  });
}
