import type { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import type { CompiledAutomation } from '../core/automations/compile.ts';
import type { Config } from '../core/config/schema.ts';
import type { Identity } from '../core/members/roles.ts';
import type { Store } from '../store/store.ts';
import type { Catalogue } from '../tools/catalogue.ts';
import type { TemporalPort } from '../tools/temporal.ts';
import type { InFlightCallRegistry } from './calls/registry.ts';
import type { Semantic } from './memory/semantic.ts';

/** All that checking and planning need. The CLI has this much without a server. */
export interface Rulebook {
  config: Config;
  tools: Catalogue;
  /** Hides the config's secrets in a message that came from outside. */
  redact: (text: string) => string;
}

export interface Tenant extends Rulebook {
  store: Store;
  calls: InFlightCallRegistry;
  /** Absent without `memory.embeddings`. */
  semantic?: Semantic;
  temporal: TemporalPort;
  /** Versions never change, so an entry is never stale. */
  compiled: LRUCache<string, CompiledAutomation>;
  /** Where others reach this server. */
  public_url: string;
  /** The folder that `file.*` and artifacts stay inside. */
  workspace: string;
  log: Logger;
}

export interface Caller extends Identity {
  /** The bearer token itself. */
  secret?: string;
  /** The stored id of the admin token, or of the token behind a session. Default: `credential.id` */
  root_credential_id?: string;
  /** A relay says that this member decided; the member has shown no credential of their own. */
  is_hearsay?: boolean;
  /** Set when the request carries an `Idempotency-Key`. The key is already scoped to the route. */
  repeatable?: { key: string; fingerprint: string };
}
