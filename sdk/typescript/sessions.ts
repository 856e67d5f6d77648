import type { Page, PageQuery } from '../../core/pages.ts';
import type { Abilities, Session, SignedIn, SignInLink } from '../../core/sessions/schema.ts';
import { path } from './transport.ts';
import type { RequestOptions, Transport } from './transport.ts';

export type { Abilities, Session, SignInLink };

export const sessionsApi = (http: Transport) => ({
  /** A single-use link to the control panel: for yourself or, as an admin, for any member. */
  link: (member?: string, options?: RequestOptions): Promise<SignInLink> =>
    http.json('POST', '/sign-in-links', { body: { member }, ...options }),
  /** For browsers. It spends a link's secret, and the answer sets the session's cookie. */
  signIn: (secret: string): Promise<SignedIn> => http.json('POST', '/sign-in', { body: { secret } }),
  abilities: (): Promise<Abilities> => http.json('GET', '/me/abilities'),
  list: (query?: Partial<PageQuery>): Promise<Page<Session>> => http.json('GET', '/sessions', { query }),
  end: (id: string): Promise<Session> => http.json('DELETE', path`/sessions/${id}`),
});
