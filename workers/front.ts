import type { RequestListener } from 'node:http';
import { createApp } from '../api/app.ts';
import { healthRoutes } from '../api/health.ts';
import type { Readiness } from '../api/health.ts';
import { withPanel } from '../api/panel/index.ts';
import { signedRoutes } from '../api/signed.ts';
import { Conversation } from '../channels/conversation/conversation.ts';
import type { Adapters } from '../channels/platforms.ts';
import type { Tenants } from '../services/members/tenants.ts';
import type { Tenant } from '../services/tenant.ts';
import { VERSION } from './package.ts';
import type { ServerRole } from './roles.ts';

/** All that a process with these roles hears from outside: HTTP, and the connections that it keeps to chats. */
export function openFront(
  roles: readonly ServerRole[],
  tenants: Tenants,
  adapters: Map<Tenant, Adapters>,
  readiness: () => Promise<Readiness>,
): { app: RequestListener; hangUps: (() => Promise<void>)[] } {
  const [servesApi, keepsConnections] = [roles.includes('api'), roles.includes('channels')];
  const open = [healthRoutes(readiness)];
  const hangUps = [];
  // Every role serves the signed routes, as without `public_url` a relay answers the process that wrote to it.
  for (const resident of tenants.all) {
    const { tenant } = resident;
    const inlets = Object.values(adapters.get(tenant) ?? {}).map((adapter) => adapter.listen(new Conversation(tenant)));
    const chatRoutes = inlets.flatMap(({ routes }) => routes ?? []);
    open.push(signedRoutes(resident, chatRoutes));
    if (keepsConnections) hangUps.push(...inlets.flatMap(({ connect }) => connect?.() ?? []));
  }
  const app = createApp({ tenants, open, servesApi, version: VERSION });
  return { app: servesApi ? withPanel(tenants, app) : app, hangUps };
}
