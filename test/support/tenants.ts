import { randomUUID } from 'node:crypto';
import type { Server } from './server.ts';

/** A further tenant. Put `entry` in the server's `tenants`, and call `moveInto` before the server starts. */
export function guestTenant(key: string) {
  const entry = { [key]: { config: `${key}/tollgate.yaml`, admin_token: `${key}-${randomUUID()}` } };
  const guest = {
    entry,
    /** The same server, as this tenant's admin meets it. */
    server: undefined as Server,
    moveInto(host: Server, config: object = {}) {
      host.write(entry[key].config, { tenant: { org_id: key }, ...config });
      guest.server = host.seenWith(entry[key].admin_token);
    },
  };
  return guest;
}
