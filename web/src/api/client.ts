import { Tollgate } from '../../../sdk/typescript/client.ts';
import { TollgateError } from '../../../sdk/typescript/transport.ts';
import type { ProblemDetails } from '../../../sdk/typescript/transport.ts';
import { createStore } from './store.ts';

export const base = new URL('.', location.href);
const TOKEN_KEY = `tollgate.csrf${base.pathname}`;
const token = localStorage.getItem(TOKEN_KEY) ?? undefined;

export const tollgate = new Tollgate({ url: base.href, token });
export const session = createStore<'none' | 'open' | 'ended'>(token ? 'open' : 'none');

/** Starts the page afresh, so that nothing of one member's is left on screen for the next. */
export function switchSession(csrf_token?: string): void {
  if (csrf_token) localStorage.setItem(TOKEN_KEY, csrf_token);
  else localStorage.removeItem(TOKEN_KEY);
  location.reload();
}

addEventListener('storage', ({ key }) => {
  if (key === TOKEN_KEY) location.reload();
});

export const problemOf = (error: unknown): ProblemDetails | undefined =>
  error instanceof TollgateError ? error.problem : undefined;

export function noticeSignOut(error: unknown): void {
  if (problemOf(error)?.status === 401 && session.get() === 'open') session.set('ended');
}

export function explain(error: unknown): string {
  if (problemOf(error)?.type === 'unreachable') return 'Tollgate does not answer. Check that it runs, then try again.';
  return error instanceof Error ? error.message : String(error);
}
