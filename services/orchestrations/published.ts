import { LRUCache } from 'lru-cache';
import { notFound, Refusal } from '../../core/errors.ts';
import { compileOrchestration } from '../../core/orchestrations/compile.ts';
import type { CompiledOrchestration } from '../../core/orchestrations/compile.ts';
import type { OrchestrationSummary, OrchestrationVersion } from '../../core/orchestrations/records.ts';
import type { Store } from '../../store/store.ts';
import type { Queries } from '../../store/transaction.ts';
import type { Tenant } from '../tenant.ts';
import { requireUnarchived } from './access.ts';

export type PublishedVersion = CompiledOrchestration & OrchestrationVersion;

/** One for each tenant. Versions never change, so an entry is never stale. */
const caches = new WeakMap<Store, LRUCache<string, PublishedVersion>>();

async function findSummary(from: Queries, name: string): Promise<OrchestrationSummary> {
  const summary = await from.orchestrations.summary(name);
  if (!summary) throw notFound('orchestration', name);
  return summary;
}

export function latestOf({ name, version }: OrchestrationSummary): number {
  if (version === null) throw new Refusal('conflict', `The orchestration ${name} is only a draft. Publish it first.`);
  return version;
}

export async function findVersion(from: Queries, name: string, version: number): Promise<OrchestrationVersion> {
  const found = await from.orchestrations.versions.find(name, version);
  if (!found) throw notFound('orchestration', `${name} with a version ${version}`);
  return found;
}

/** A version as goals use it, by default the latest. An archived one is given too, for the goals that still run it. */
export async function publishedVersion({ store }: Tenant, name: string, version?: number): Promise<PublishedVersion> {
  version ??= latestOf(await findSummary(store.read, name));
  const cache = caches.get(store) ?? new LRUCache<string, PublishedVersion>({ max: 200 });
  caches.set(store, cache);
  const key = `${name} ${version}`;
  const cached = cache.get(key);
  if (cached) return cached;
  const found = await findVersion(store.read, name, version);
  const published = { ...found, ...compileOrchestration(found.definition, found.pins) };
  cache.set(key, published);
  return published;
}

/** Refuses unless a goal may start, and gives the latest version. Ask it in the transaction that starts the goal. */
export async function requireStartable(tx: Queries, name: string): Promise<number> {
  const summary = await findSummary(tx, name);
  requireUnarchived(summary);
  return latestOf(summary);
}
