import { LRUCache } from 'lru-cache';
import { sha256 } from '../../core/json.ts';
import { tenantOfCredential } from '../../store/credentials.ts';
import type { Tenant } from '../tenant.ts';
import { authenticator } from './authenticate.ts';
import type { AdminToken, Authenticate } from './authenticate.ts';

export interface Resident {
  tenant: Tenant;
  /** Its name in `tenants` and under `/t/`. The server's own tenant has none. */
  key?: string;
  authenticate: Authenticate;
}

/** The tenants that a server serves. The first is its own. */
export class Tenants {
  readonly all: [Resident, ...Resident[]];
  readonly #byId = new Map<string, Resident>();
  readonly #byAdminHash = new Map<string, Resident>();
  /** A credential never changes its tenant. Whether it still holds is for that tenant to say. */
  readonly #known = new LRUCache<string, Resident>({ max: 10_000 });

  constructor(tenants: { tenant: Tenant; key?: string; admin_token?: AdminToken }[]) {
    this.all = tenants.map(({ tenant, key, admin_token }) => {
      const resident = { tenant, key, authenticate: authenticator(tenant, admin_token) };
      this.#byId.set(tenant.store.tenant_id, resident);
      if (admin_token) this.#byAdminHash.set(sha256(admin_token.secret), resident);
      return resident;
    }) as Tenants['all'];
  }

  get home(): Tenant {
    return this.all[0].tenant;
  }

  /** While a new tenant is rolled out, a process that does not know it yet fails its tasks, and they are tried again. */
  get(tenant_id: string): Tenant {
    const resident = this.#byId.get(tenant_id);
    if (!resident) throw new Error(`This process does not serve the tenant ${tenant_id}.`);
    return resident.tenant;
  }

  /** The only tenant that could accept this secret. An unknown one goes to the server's own, to be refused there. */
  async holderOf(secret: string | undefined): Promise<Resident> {
    const [home] = this.all;
    if (this.all.length === 1 || secret === undefined) return home;
    const hash = sha256(secret);
    const known = this.#byAdminHash.get(hash) ?? this.#known.get(hash);
    if (known) return known;
    const found = this.#byId.get((await tenantOfCredential(home.tenant.store.backend.db, hash)) ?? '');
    if (found) this.#known.set(hash, found);
    return found ?? home;
  }
}
