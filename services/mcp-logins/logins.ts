import { randomBytes } from 'node:crypto';
import { takesLogin } from '../../core/config/mcp.ts';
import { messageOf, notFound, Refusal } from '../../core/errors.ts';
import { hashOf, own } from '../../core/json.ts';
import type { McpLogin, StartedMcpLogin } from '../../core/mcp-logins/schema.ts';
import { bindingOf, describeLogin, isMachine } from '../../core/mcp-logins/state.ts';
import type { Authority, PendingLogin, Tokens } from '../../core/mcp-logins/state.ts';
import { requireAdmin } from '../../core/members/roles.ts';
import { newId } from '../../core/names.ts';
import type { Page } from '../../core/pages.ts';
import { timestamp } from '../../core/time.ts';
import type { Transaction } from '../../store/transaction.ts';
import { egressOf } from '../../tools/egress/egress.ts';
import type { Remote } from '../../tools/mcp/oauth/authority.ts';
import { once } from '../once.ts';
import type { Caller, Tenant } from '../tenant.ts';

const PENDING_MS = 10 * 60_000;
const ERROR_CHARACTERS = 500;

// The MCP library loads only in a server that uses it.
const authorities = () => import('../../tools/mcp/oauth/authority.ts');
const tokenRequests = () => import('../../tools/mcp/oauth/tokens.ts');

function remoteOf({ config }: Tenant, name: string): Remote {
  const server = own(config.mcp, name);
  if (!server) throw notFound('MCP server', name);
  if (takesLogin(server)) return { name, server, egress: egressOf(config) };
  throw new Refusal('conflict', `${name} takes no login: it has a \`command\`, or an \`authorization\` header.`);
}

const refusing =
  ({ redact }: Tenant, name: string) =>
  (error: unknown): never => {
    const reason = redact(messageOf(error)).slice(0, ERROR_CHARACTERS).replace(/\.*$/, '.');
    throw new Refusal('conflict', `The login to ${name} failed. ${reason}`);
  };

async function keep(
  tx: Transaction,
  { member }: Caller,
  { name, server }: Remote,
  granted: { authority: Authority; tokens: Tokens },
): Promise<string> {
  const login = { id: newId('mcp', tx.now), binding: bindingOf(server), by: member, at: tx.at, ...granted };
  await tx.mcpLogins.change(name, { login });
  tx.emit('mcp.logged_in', { actor: member }, { server: name });
  return login.id;
}

export async function listMcpLogins({ config, store }: Tenant, caller: Caller): Promise<Page<McpLogin>> {
  requireAdmin(caller, 'see the logins to MCP servers');
  const kept = await store.read.mcpLogins.all();
  const configured = Object.entries(config.mcp).flatMap(([name, server]) => (takesLogin(server) ? name : []));
  const names = [...new Set([...configured, ...kept.keys()])].sort();
  const items = names.map((name) => describeLogin(name, own(config.mcp, name), kept.get(name)?.login));
  return { items, next_cursor: null };
}

/** A server has one login under way at a time: the latest. */
export async function startMcpLogin(
  tenant: Tenant,
  caller: Caller,
  name: string,
  redirect_uri: string,
): Promise<StartedMcpLogin> {
  requireAdmin(caller, 'log in to an MCP server');
  const remote = remoteOf(tenant, name);
  const { authorize, discover } = await authorities();
  if (isMachine(remote.server)) {
    const authority = await discover(remote).catch(refusing(tenant, name));
    const tokens = await (await tokenRequests()).machineTokens(remote, authority).catch(refusing(tenant, name));
    await tenant.store.write((tx) => once(tx, caller, () => keep(tx, caller, remote, { authority, tokens })));
    return { authorization_url: null, expires_at: null };
  }

  const state = randomBytes(32).toString('base64url');
  const begun = await authorize(remote, redirect_uri, state).catch(refusing(tenant, name));
  return tenant.store.write(async (tx) => {
    const id = await once(tx, caller, async () => {
      const terms = { binding: bindingOf(remote.server), by: caller.member, expires_at: tx.now + PENDING_MS };
      const pending = { id: newId('mcp', tx.now), ...terms, ...begun, redirect_uri, state };
      await tx.mcpLogins.change(name, { pending });
      return pending.id;
    });
    const { pending } = await tx.mcpLogins.find(name);
    if (pending?.id !== id) throw new Refusal('gone', `That login to ${name} is over. Start another.`);
    return { authorization_url: pending.authorization_url, expires_at: timestamp(pending.expires_at) };
  });
}

export async function finishMcpLogin(
  tenant: Tenant,
  caller: Caller,
  name: string,
  callback_url: string,
): Promise<McpLogin> {
  requireAdmin(caller, 'log in to an MCP server');
  const { store } = tenant;
  const remote = remoteOf(tenant, name);
  const answer = new URL(callback_url).searchParams;
  // Taken before the code is redeemed, so that only one request ever redeems it. A repeat takes nothing.
  const pending = await store.write(async (tx) => {
    let taken: PendingLogin | undefined;
    await once(tx, caller, async () => (taken = await takePending(tx, caller, remote, answer.get('state'))).id);
    return taken;
  });
  if (pending) {
    const tokens = await (await tokenRequests()).redeem(remote, pending, answer).catch(refusing(tenant, name));
    await store.write((tx) => keep(tx, caller, remote, { authority: pending.authority, tokens }));
  }
  return describeLogin(name, remote.server, (await store.read.mcpLogins.find(name)).login);
}

async function takePending(
  tx: Transaction,
  { member }: Caller,
  { name, server }: Remote,
  state: string | null,
): Promise<PendingLogin> {
  const { pending } = await tx.mcpLogins.find(name);
  // Hashes are compared, so that the time taken says nothing of the state.
  if (pending?.by !== member || hashOf(pending.state) !== hashOf(state) || pending.binding !== bindingOf(server))
    throw new Refusal('conflict', `That address does not answer a login of yours to ${name} that is under way.`);
  if (pending.expires_at <= tx.now) throw new Refusal('gone', `That login to ${name} took too long. Start another.`);
  await tx.mcpLogins.change(name, { pending: undefined });
  return pending;
}

/** It also forgets the tokens of a server that has left the config. */
export async function endMcpLogin(tenant: Tenant, caller: Caller, name: string): Promise<McpLogin> {
  requireAdmin(caller, 'log out of an MCP server');
  const server = own(tenant.config.mcp, name);
  const login = await tenant.store.write(async (tx) => {
    const { login, pending } = await tx.mcpLogins.find(name);
    if (!login && !pending && !server) throw notFound('MCP server', name);
    await tx.mcpLogins.change(name, { login: undefined, pending: undefined });
    if (login) tx.emit('mcp.logged_out', { actor: caller.member }, { server: name });
    return login;
  });
  const ended = describeLogin(name, server);
  if (!login?.tokens || !login.authority) return ended;
  // Under other settings, the client's secret may be meant for another authority.
  const isRevoked =
    server !== undefined &&
    login.binding === bindingOf(server) &&
    (await (await tokenRequests()).revoke(remoteOf(tenant, name), login.authority, login.tokens).catch(() => false));
  return isRevoked
    ? ended
    : { ...ended, detail: 'The tokens are forgotten, but not revoked. Do that at their issuer.' };
}
