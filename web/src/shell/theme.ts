import { createStore } from '../api/store.ts';

export const THEMES = ['system', 'light', 'dark'] as const;
export type Theme = (typeof THEMES)[number];
const KEY = 'tollgate.theme';

export const theme = createStore<Theme>('system');

export function setTheme(name: string | null): void {
  theme.set(THEMES.find((known) => known === name) ?? 'system');
  document.documentElement.dataset.theme = theme.get();
  localStorage.setItem(KEY, theme.get());
}

setTheme(localStorage.getItem(KEY));
