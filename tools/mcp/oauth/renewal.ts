import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../core/errors.ts';
import { bindingOf, isMachine } from '../../../core/mcp-logins/state.ts';
import type { Login } from '../../../core/mcp-logins/state.ts';
import { describeSuspension } from '../../../core/members/suspension.ts';
import { newId } from '../../../core/names.ts';
import type { Store } from '../../../store/store.ts';
import type { Transaction } from '../../../store/transaction.ts';
import { ToolFailure } from '../../tool.ts';
import { ANSWER_MS, discover } from './authority.ts';
import type { Remote } from './authority.ts';
import { machineTokens, refresh } from './tokens.ts';

/** Longer than the requests that are made under it. */
const LEASE_MS = 4 * ANSWER_MS;
const POLL_MS = 100;
const STORE_TRIES = 60;
const LOST = 'The answer to a refresh was lost, and a refresh token is never spent twice.';

type Turn = { settled: Login | undefined } | { leased: Login } | 'wait';

export async function loginOf({ name, server }: Remote, tables: Store['read']): Promise<Login | undefined> {
  const { login } = await tables.mcpLogins.find(name);
  if (login?.binding !== bindingOf(server)) return undefined;
  if (!login.suspended_at) return login;
  // Client credentials come from the config, so they make a new login.
  return isMachine(server) ? undefined : { ...login, tokens: undefined, failure: describeSuspension('It') };
}

/**
 * Replaces the access token `stale`, unless another process has. A lease in the store lets one process at a time ask,
 * outside any transaction. Gives the login as it then stands, and throws if a later try may do better.
 */
export async function renew(remote: Remote, store: Store, stale: string | undefined): Promise<Login | undefined> {
  for (;;) {
    const turn = await store.write((tx) => takeTurn(remote, tx, stale));
    if (turn === 'wait') await sleep(POLL_MS);
    else return 'leased' in turn ? renewLeased(remote, store, turn.leased) : turn.settled;
  }
}

async function takeTurn(remote: Remote, tx: Transaction, stale: string | undefined): Promise<Turn> {
  const { name, server } = remote;
  const fresh = { id: newId('mcp', tx.now), binding: bindingOf(server), by: null, at: tx.at };
  const login: Login | undefined = (await loginOf(remote, tx)) ?? (isMachine(server) ? fresh : undefined);
  if (!login || (login.tokens && login.tokens.access_token !== stale)) return { settled: login };
  if (login.lease && login.lease.until > tx.now) return 'wait';
  if (!isMachine(server)) {
    if (!login.tokens) return { settled: login };
    if (login.lease && !login.is_reusable) return { settled: await end(name, tx, login, LOST) };
    if (!login.tokens.refresh_token)
      return { settled: await end(name, tx, login, 'Its token no longer holds, and came with no refresh token.') };
  }
  const leased = { ...login, lease: { id: newId('mcp', tx.now), until: tx.now + LEASE_MS } };
  await tx.mcpLogins.change(name, { login: leased });
  return { leased };
}

async function end(name: string, tx: Transaction, login: Login, failure: string): Promise<Login> {
  const ended = { ...login, tokens: undefined, lease: undefined, failure };
  await tx.mcpLogins.change(name, { login: ended });
  if (!login.failure) tx.emit('mcp.login_failed', {}, { server: name, reason: failure });
  return ended;
}

async function ask(remote: Remote, login: Login): Promise<Partial<Login>> {
  if (login.authority && login.tokens && !isMachine(remote.server)) {
    const tokens = await refresh(remote, login.authority, login.tokens);
    return { tokens, is_reusable: tokens.refresh_token === login.tokens.refresh_token };
  }
  const authority = login.tokens && login.authority ? login.authority : await discover(remote);
  return { authority, tokens: await machineTokens(remote, authority) };
}

async function renewLeased(remote: Remote, store: Store, leased: Login): Promise<Login | undefined> {
  const { name, server } = remote;
  const outcome = await ask(remote, leased).catch((error: unknown) =>
    error instanceof ToolFailure ? error : new ToolFailure('unsent', `${messageOf(error)}.`),
  );
  const maySendAgain = isMachine(server) || leased.is_reusable;
  const { login, setback } = await persist(store, async (tx): Promise<{ login?: Login; setback?: ToolFailure }> => {
    const now = await loginOf(remote, tx);
    // Someone has logged out, or in again.
    if (now?.id !== leased.id) return { login: now };
    if (!(outcome instanceof ToolFailure)) {
      // Even after the lease has run out: these are the only tokens that hold.
      const renewed = { ...now, ...outcome, lease: undefined, failure: undefined };
      await tx.mcpLogins.change(name, { login: renewed });
      if (!now.tokens) tx.emit('mcp.logged_in', {}, { server: name });
      return { login: renewed };
    }
    if (now.lease?.id !== leased.lease?.id) return { setback: outcome };
    if (outcome.kind === 'refused') return { login: await end(name, tx, now, outcome.message) };
    if (outcome.kind === 'unknown' && !maySendAgain) return { login: await end(name, tx, now, LOST) };
    await tx.mcpLogins.change(name, { login: { ...now, lease: undefined } });
    return { setback: outcome };
  });
  if (setback) throw setback;
  return login;
}

/** Giving up would lose the new refresh token, so this outlasts a database's restart. */
async function persist<T>(store: Store, work: (tx: Transaction) => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await store.write(work);
    } catch (error) {
      if (tries === STORE_TRIES) throw error;
      await sleep(1000);
    }
  }
}
