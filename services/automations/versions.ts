import type { CompiledAutomation } from '../../core/automations/compile.ts';
import type {
  Automation,
  AutomationSummary,
  AutomationVersion,
  SavedAutomation,
} from '../../core/automations/schema.ts';
import type { Config } from '../../core/config/schema.ts';
import { notFound } from '../../core/errors.ts';
import { hashOf, own } from '../../core/json.ts';
import { can, requireAdmin, requireCapability } from '../../core/members/roles.ts';
import type { Page } from '../../core/pages.ts';
import type { Queries, Transaction } from '../../store/transaction.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { compileInSlices } from './compile.ts';
import { planAutomation } from './plan.ts';

/** Saving what is already the latest version makes no new one. */
export async function saveAutomation(
  tenant: Tenant,
  caller: Caller,
  name: string,
  text: string,
  /** More for the same commit. It may refuse. */
  alongside?: (tx: Transaction, version: number) => Promise<void>,
): Promise<SavedAutomation> {
  requireCapability(tenant.config, caller, 'automation.write');
  const { definition, plan } = await planAutomation(tenant, text, name);
  const hash = hashOf(definition);
  const version = await tenant.store.write(async (tx) => {
    const latest = await tx.automations.latest(name);
    const exemption = exemptionIn(tenant.config, definition);
    if (exemption) requireAdmin(caller, `save an automation ${exemption}`);
    // Saving the same text is how someone else takes over an automation whose owner has lost authority.
    const same = latest?.hash === hash ? await tx.automations.find(name, latest.version) : undefined;
    const version = same && !lostAuthority(tenant.config, same) ? same.version : (latest?.version ?? 0) + 1;
    await alongside?.(tx, version);
    if (version === latest?.version) return version;
    await tx.automations.add({ name, version, definition, created_by: caller.member, created_at: tx.at }, hash);
    tx.emit('automation.saved', { actor: caller.member }, { name, version, hash });
    return version;
  });
  return { name, version, warnings: plan.warnings };
}

/** How this automation could let a write through without a person, if it could. */
function exemptionIn({ approval_policy }: Config, { name, steps, on_failure = [] }: Automation): string | undefined {
  const all = [...steps, ...on_failure];
  if (all.some((step) => step.skip_approval)) return 'that has skip_approval';
  if (all.some((step) => step.risk === 'low')) return 'that has risk: low';
  const named = approval_policy.auto_approve.some((rule) =>
    rule.automation === undefined ? all.some((step) => step.id === rule.step) : rule.automation === name,
  );
  return named ? 'that an auto_approve rule names' : undefined;
}

/** Why whoever saved this version could not save it today, if that is so. */
export function lostAuthority(config: Config, { created_by, definition }: AutomationVersion): string | undefined {
  const member = own(config.members, created_by);
  if (!member) return `${created_by} is no longer a member`;
  if (!can(config, created_by, 'automation.write')) return `${created_by} may no longer save automations`;
  const exemption = member.role === 'admin' ? undefined : exemptionIn(config, definition);
  return exemption && `only an admin may save an automation ${exemption}, and ${created_by} is not one`;
}

export async function latestVersion({ store }: Tenant, name: string): Promise<number> {
  const latest = await store.read.automations.latest(name);
  if (!latest) throw notFound('automation', name);
  return latest.version;
}

async function findVersion(from: Queries, name: string, version: number): Promise<AutomationVersion> {
  const found = await from.automations.find(name, version);
  if (!found) throw notFound('automation', `${name} with a version ${version}`);
  return found;
}

export async function compiledVersion(
  tenant: Tenant,
  name: string,
  version: number,
  from: Queries = tenant.store.read,
): Promise<CompiledAutomation> {
  const key = `${name} ${version}`;
  const cached = tenant.compiled.get(key);
  if (cached) return cached;
  const compiled = await compileInSlices((await findVersion(from, name, version)).definition);
  if (from === tenant.store.read) tenant.compiled.set(key, compiled);
  // What a transaction sees may yet be undone, and its number go to another definition. So the cache reads for itself.
  else void compiledVersion(tenant, name, version).catch(() => undefined);
  return compiled;
}

export async function getAutomation(
  tenant: Tenant,
  caller: Caller,
  name: string,
  version?: number,
): Promise<AutomationVersion> {
  requireCapability(tenant.config, caller, 'read');
  const { read } = tenant.store;
  const found = await findVersion(read, name, version ?? (await latestVersion(tenant, name)));
  return { ...found, reports_to: await read.drafts.homes.of(name) };
}

export function listAutomations(
  { config, store }: Tenant,
  caller: Caller,
  query: { limit: number; cursor?: string },
): Promise<Page<AutomationSummary>> {
  requireCapability(config, caller, 'read');
  return store.read.automations.list(query.limit, query.cursor);
}
