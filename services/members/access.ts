import { notFound } from '../../core/errors.ts';
import { can } from '../../core/members/roles.ts';
import { isReserved } from '../../core/names.ts';
import type { RunState } from '../../core/runs/state.ts';
import type { Queries } from '../../store/transaction.ts';
import type { Caller, Tenant } from '../tenant.ts';

/** A member without `read` sees only what they started. This is the filter that says so. */
export const ownOnly = ({ config }: Tenant, { member }: Caller): { requested_by?: string } =>
  can(config, member, 'read') ? {} : { requested_by: member };

export const maySee = (tenant: Tenant, caller: Caller, { requested_by }: { requested_by: string }): boolean =>
  (ownOnly(tenant, caller).requested_by ?? requested_by) === requested_by;

export const isOwnerOrAdmin = ({ member, role }: Caller, { requested_by }: { requested_by: string }): boolean =>
  member === requested_by || role === 'admin';

export async function visibleRun(
  tenant: Tenant,
  caller: Caller,
  id: string,
  from: Queries = tenant.store.read,
): Promise<RunState> {
  const run = await from.runs.find(id);
  // A conversation is its member's own.
  if (!run || !maySee(tenant, caller, run) || (isReserved(run.automation) && !isOwnerOrAdmin(caller, run)))
    throw notFound('run', id);
  return run;
}
