import { invalid } from '../../core/errors.ts';
import { canonical, hashOf, own } from '../../core/json.ts';
import { compareOrchestrations } from '../../core/orchestrations/compare.ts';
import type {
  Comparison,
  ComparisonQuery,
  OrchestrationVersion,
  Reference,
  ReferenceReport,
  VersionSummary,
} from '../../core/orchestrations/records.ts';
import type { Page, PageQuery } from '../../core/pages.ts';
import { once } from '../once.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { ownDraft, requireRevision, requireUnarchived, visibleDraft } from './access.ts';
import type { Expected } from './access.ts';
import { checkDraft, surroundingsOf } from './checks.ts';
import { findVersion, latestOf } from './published.ts';

/** Checks and pins in one transaction, so no edit slips between. Publishing what is the latest version makes no new one. */
export async function publishDraft(
  tenant: Tenant,
  caller: Caller,
  name: string,
  expected?: Expected,
): Promise<OrchestrationVersion> {
  // A large draft takes seconds to check, so that is done before the transaction, and repeated only after a change.
  const checkedDraft = await ownDraft(tenant, caller, tenant.store.read, name);
  const checkedSurroundings = await surroundingsOf(tenant, tenant.store.read, checkedDraft.definition);
  const validation = await checkDraft(checkedDraft, checkedSurroundings);
  return tenant.store.write(async (tx) => {
    const draft = await ownDraft(tenant, caller, tx, name);
    const published = await once(tx, caller, async () => {
      requireUnarchived(draft);
      requireRevision(name, draft, expected);
      const { definition, revision } = draft;
      const surroundings = await surroundingsOf(tenant, tx, definition);
      const isUnchanged =
        revision === checkedDraft.revision && canonical(surroundings.latest) === canonical(checkedSurroundings.latest);
      const { valid, problems } = isUnchanged ? validation : await checkDraft(draft, surroundings);
      if (!valid) throw invalid('The orchestration', problems);

      const pins = surroundings.latest;
      const hash = hashOf({ definition, pins });
      const [latest] = (await tx.orchestrations.versions.list(name, { limit: 1 })).items;
      if (latest?.hash === hash) return String(latest.version);
      const version = (latest?.version ?? 0) + 1;
      const stamp = { published_by: caller.member, published_at: tx.at };
      await tx.orchestrations.versions.add({ name, version, revision, hash, ...stamp, definition, pins });
      await tx.orchestrations.save({ ...draft, status: 'published', version, pins });
      tx.emit('orchestration.published', { actor: caller.member }, { name, version, revision, hash });
      return String(version);
    });
    return findVersion(tx, name, Number(published));
  });
}

export async function listVersions(
  tenant: Tenant,
  caller: Caller,
  name: string,
  query: PageQuery,
): Promise<Page<VersionSummary>> {
  await visibleDraft(tenant, caller, name);
  return tenant.store.read.orchestrations.versions.list(name, query);
}

export async function getVersion(
  tenant: Tenant,
  caller: Caller,
  name: string,
  version: number,
): Promise<OrchestrationVersion> {
  await visibleDraft(tenant, caller, name);
  return findVersion(tenant.store.read, name, version);
}

export async function compareVersions(
  tenant: Tenant,
  caller: Caller,
  name: string,
  query: ComparisonQuery,
): Promise<Comparison> {
  const draft = await visibleDraft(tenant, caller, name);
  const { from = latestOf(draft), to = null } = query;
  const earlier = await findVersion(tenant.store.read, name, from);
  const later = to === null ? draft : await findVersion(tenant.store.read, name, to);
  return { from, to, changes: compareOrchestrations(earlier, later) };
}

/** How the pins of the draft, or of a version, stand against today's automations. */
export async function reportReferences(
  tenant: Tenant,
  caller: Caller,
  name: string,
  version?: number,
): Promise<ReferenceReport> {
  const draft = await visibleDraft(tenant, caller, name);
  const { definition, pins } = version ? await findVersion(tenant.store.read, name, version) : draft;
  const { latest } = await surroundingsOf(tenant, tenant.store.read, definition);
  const references = new Map<string, Reference>();
  for (const [id, { automation }] of Object.entries(definition.nodes)) {
    if (automation === undefined) continue;
    const [pinned, newest] = [own(pins, automation) ?? null, own(latest, automation) ?? null];
    const status = newest === null ? 'missing' : pinned === null ? 'unpinned' : pinned === newest ? 'fresh' : 'stale';
    const nodes = references.get(automation)?.nodes ?? [];
    nodes.push(id);
    references.set(automation, { automation, nodes, status, pinned_version: pinned, latest_version: newest });
  }
  const items = [...references.values()];
  return { stale: items.some(({ status }) => status === 'stale'), items, next_cursor: null };
}
