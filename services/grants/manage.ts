import { notFound, Refusal } from '../../core/errors.ts';
import { presentGrant } from '../../core/grants/cover.ts';
import { grantReceipt, newGrant } from '../../core/grants/make.ts';
import { GRANT_LIMITS } from '../../core/grants/schema.ts';
import type { Grant, GrantQuery, GrantRequest, GrantState } from '../../core/grants/schema.ts';
import { LIMITS } from '../../core/limits.ts';
import { requireCapability } from '../../core/members/roles.ts';
import type { Identity } from '../../core/members/roles.ts';
import type { Page } from '../../core/pages.ts';
import { timestamp } from '../../core/time.ts';
import { redactGrant } from '../../core/visibility/redact.ts';
import type { Queries, Transaction } from '../../store/transaction.ts';
import { decide, findApproval } from '../approvals/decide.ts';
import { getLineage, requireActiveCredential } from '../members/lineage.ts';
import { Visibility } from '../members/visibility.ts';
import { once } from '../once.ts';
import type { Caller, Tenant } from '../tenant.ts';

/** Turns an approval into a standing grant. A pending one is approved first, so a crash between the two only asks more. */
export async function createGrant(tenant: Tenant, caller: Caller, request: GrantRequest): Promise<Grant> {
  const { config, store } = tenant;
  requireCapability(config, caller, 'approval.decide');
  const asked = await findApproval(store.read, request.approval_id);
  // Whether `when` holds for the arguments would confirm a guess about them.
  if (!(await new Visibility(config, store.read, caller).mayReadApproval(asked.state)))
    throw new Refusal('forbidden', `${caller.member} may not read the arguments of ${asked.state.id}, or grant them.`);
  if (asked.state.status === 'pending') {
    // A grant that will be refused must not approve anything.
    await requireRoom(store.read, newGrant(config, caller, asked, request, Date.now()));
    const approving = { decision: 'approve', reason: request.reason } as const;
    await decide(tenant, { ...caller, repeatable: undefined }, asked.state.id, approving).catch((error: unknown) => {
      // Whoever came first may have approved it too. That is looked at below.
      if (!(error instanceof Refusal && error.type === 'already_settled')) throw error;
    });
  }

  return store.write(async (tx) => {
    const id = await once(tx, caller, async () => {
      const approval = await findApproval(tx, request.approval_id);
      const grant = newGrant(config, caller, approval, request, tx.now);
      await requireActiveCredential(tx, caller);
      grant.created_with = getLineage(caller).created_with;
      await requireRoom(tx, grant);
      const { id: grant_id, approval_id, run_id, tool, scope, max_uses, expires_at } = grant;
      const data = { grant_id, tool, scope, max_uses, expires_at };
      await tx.grants.add(grant, tx.emit('grant.created', { actor: caller.member, run_id, approval_id }, data));
      tx.record(grantReceipt('grant', grant, approval.state, caller, tx.at));
      return grant_id;
    });
    return presentGrant(await findGrant(tx, id), tx.now);
  });
}

async function requireRoom(from: Queries, { tool, created_at }: GrantState): Promise<void> {
  const { active_per_tool } = GRANT_LIMITS;
  if ((await from.grants.active(tool, created_at)).length < active_per_tool) return;
  throw new Refusal('conflict', `${tool} has ${active_per_tool} active grants, which is the limit. Revoke one first.`);
}

async function findGrant(from: Queries, id: string): Promise<GrantState> {
  const grant = await from.grants.find(id);
  if (!grant) throw notFound('grant', id);
  return grant;
}

async function presentVisibleGrant(visibility: Visibility, state: GrantState, now: number): Promise<Grant> {
  const grant = presentGrant(state, now);
  return (await visibility.mayReadGrant(state)) ? grant : redactGrant(grant);
}

export async function getGrant({ config, store }: Tenant, caller: Caller, id: string): Promise<Grant> {
  requireCapability(config, caller, 'read');
  return presentVisibleGrant(new Visibility(config, store.read, caller), await findGrant(store.read, id), Date.now());
}

export async function listGrants({ config, store }: Tenant, caller: Caller, query: GrantQuery): Promise<Page<Grant>> {
  requireCapability(config, caller, 'read');
  const now = Date.now();
  const page = await store.read.grants.list(query, timestamp(now));
  const visibility = new Visibility(config, store.read, caller);
  return { ...page, items: await Array.fromAsync(page.items, (grant) => presentVisibleGrant(visibility, grant, now)) };
}

/** Revoking only closes the gate, so anyone who may decide may do it. */
export function revokeGrant({ config, store }: Tenant, caller: Caller, id: string): Promise<Grant> {
  requireCapability(config, caller, 'approval.decide');
  return store.write(async (tx) =>
    presentVisibleGrant(
      new Visibility(config, tx, caller),
      await endGrant(tx, await findGrant(tx, id), caller),
      tx.now,
    ),
  );
}

/** Every grant that is active or suspended at `at`. */
export async function listOpenGrants(queries: Queries, at: string): Promise<GrantState[]> {
  const grants: GrantState[] = [];
  let cursor: string | undefined;
  do {
    const page = await queries.grants.list({ limit: LIMITS.page_items, cursor }, at);
    grants.push(...page.items);
    cursor = page.next_cursor ?? undefined;
  } while (cursor);
  return grants;
}

/** Whoever calls this has authorised it. */
export async function endGrant(tx: Transaction, grant: GrantState, by: Identity): Promise<GrantState> {
  if (grant.revoked_at) return grant;
  const revoked = { ...grant, revoked_by: by.member, revoked_at: tx.at };
  await tx.grants.save(revoked);
  const { id, run_id, tool, uses } = grant;
  tx.emit('grant.revoked', { actor: by.member, run_id }, { grant_id: id, tool, uses });
  tx.record(grantReceipt('revoke', grant, (await findApproval(tx, grant.approval_id)).state, by, tx.at));
  return revoked;
}
