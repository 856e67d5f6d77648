import { notFound, Refusal } from '../../core/errors.ts';
import { can, requireCapability } from '../../core/members/roles.ts';
import type { OrchestrationDraft, OrchestrationSummary } from '../../core/orchestrations/records.ts';
import type { Queries } from '../../store/transaction.ts';
import { isOwnerOrAdmin, maySee } from '../members/access.ts';
import type { Caller, Rulebook, Tenant } from '../tenant.ts';

/** An author without `read`, such as an agent, still sees what it made. */
export function requireReader({ config }: Rulebook, caller: Caller): void {
  if (!can(config, caller.member, 'orchestration.write')) requireCapability(config, caller, 'read');
}

export async function visibleDraft(
  tenant: Tenant,
  caller: Caller,
  name: string,
  from: Queries = tenant.store.read,
): Promise<OrchestrationDraft> {
  requireReader(tenant, caller);
  const draft = await from.orchestrations.find(name);
  if (!draft || !maySee(tenant, caller, { requested_by: draft.created_by })) throw notFound('orchestration', name);
  return draft;
}

export function requireOwner(caller: Caller, { name, created_by }: OrchestrationSummary): void {
  if (isOwnerOrAdmin(caller, { requested_by: created_by })) return;
  throw new Refusal('forbidden', `Only its owner or an admin may change the orchestration ${name}.`);
}

/** The revision that the caller last saw: 0 for "there is none yet", and `*` for any. */
export type Expected = number | '*' | undefined;

export function requireRevision(name: string, draft: OrchestrationSummary | undefined, expected: Expected): void {
  const current_revision = draft?.revision ?? 0;
  if (expected === undefined || (expected === '*' ? draft : expected === current_revision)) return;
  const message = draft
    ? `${name} is now at revision ${draft.revision}, saved by ${draft.updated_by}. Get it again, and redo your change.`
    : `There is no orchestration ${name} to update.`;
  throw new Refusal('precondition_failed', message, { current_revision });
}

export function requireUnarchived({ name, status }: OrchestrationSummary): void {
  if (status === 'archived') throw new Refusal('conflict', `The orchestration ${name} is archived. Restore it first.`);
}

/** The draft, if this caller may change it. */
export async function ownDraft(tenant: Tenant, caller: Caller, tx: Queries, name: string): Promise<OrchestrationDraft> {
  requireCapability(tenant.config, caller, 'orchestration.write');
  const draft = await visibleDraft(tenant, caller, name, tx);
  requireOwner(caller, draft);
  return draft;
}
