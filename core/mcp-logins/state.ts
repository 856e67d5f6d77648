import { takesLogin } from '../config/mcp.ts';
import type { McpServer } from '../config/mcp.ts';
import { hashOf } from '../json.ts';
import { describeSuspension } from '../members/suspension.ts';
import { timestamp } from '../time.ts';
import type { McpLogin } from './schema.ts';

const RENEW_EARLY_MS = 30_000;

/** Where tokens come from. It is fixed at the login, so the MCP server cannot send a refresh token elsewhere later. */
export interface Authority {
  issuer: string;
  metadata?: object;
  resource?: string;
  scope?: string;
  /** Only one that Tollgate registered. A configured client stays in the config. */
  client?: { client_id: string; client_secret?: string };
}

export interface Tokens {
  access_token: string;
  refresh_token?: string;
  scope?: string;
  issued_at: number;
  expires_at?: number;
}

export interface Login {
  id: string;
  binding: string;
  by: string | null;
  at: string;
  authority?: Authority;
  /** Absent once the login has failed. */
  tokens?: Tokens;
  failure?: string;
  /** Known once a refresh has given no new refresh token. */
  is_reusable?: boolean;
  /** Set from a restore until an admin confirms it. */
  suspended_at?: string;
  /** One process is renewing the tokens. */
  lease?: { id: string; until: number };
}

/** A login that waits for its person. */
export interface PendingLogin {
  id: string;
  binding: string;
  by: string;
  expires_at: number;
  authority: Authority;
  authorization_url: string;
  redirect_uri: string;
  state: string;
  verifier: string;
}

/** All that is kept for one server. A login holds until the next one is complete. */
export interface Kept {
  login?: Login;
  pending?: PendingLogin;
}

/** Tokens serve only the settings under which they were given. A client's secret may change. */
export const bindingOf = ({ url, oauth }: McpServer): string =>
  hashOf([url, oauth?.issuer, oauth?.client_id, oauth?.scope].map((part) => part ?? null).concat(grantOf(oauth)));

const grantOf = (oauth: McpServer['oauth']): string => oauth?.grant ?? 'authorization_code';

export const isMachine = ({ oauth }: McpServer): boolean => oauth?.grant === 'client_credentials';

export const isDue = ({ issued_at, expires_at = Infinity }: Tokens, now: number): boolean =>
  now >= expires_at - Math.min(RENEW_EARLY_MS, (expires_at - issued_at) / 2);

export const howToLogIn = (name: string): string => `An admin can log in with \`tollgate mcp login ${name}\`.`;

export const failureNote = (name: string, failure: string): string =>
  `The login to the MCP server "${name}" has ended. ${failure} ${howToLogIn(name)}`;

export function describeLogin(name: string, server: McpServer | undefined, login?: Login): McpLogin {
  const none = { server: name, detail: null, scope: null, logged_in_by: null, logged_in_at: null, expires_at: null };
  if (!login || (!login.tokens && !login.failure)) return { ...none, status: 'logged_out' };
  if (!server || !takesLogin(server) || login.binding !== bindingOf(server))
    return { ...none, status: 'logged_out', detail: 'Its settings have changed since the login, which is not used.' };
  const { tokens, failure = '', by, at } = login;
  const made = { ...none, logged_in_by: by, logged_in_at: at };
  if (!tokens) return { ...made, status: 'failed', detail: failureNote(name, failure) };
  if (login.suspended_at) return { ...made, status: 'suspended', detail: describeSuspension('The login') };
  const expires_at = tokens.expires_at === undefined ? null : timestamp(tokens.expires_at);
  return { ...made, status: 'logged_in', scope: tokens.scope ?? null, expires_at };
}
