import { Refusal } from '../../core/errors.ts';
import { own } from '../../core/json.ts';
import { ToolFailure } from '../../tools/tool.ts';
import type { Tool } from '../../tools/tool.ts';
import { typedTool } from '../../tools/typed-tool.ts';
import type { TypedTool } from '../../tools/typed-tool.ts';
import type { Caller, Tenant } from '../tenant.ts';
import type { Reader } from './search.ts';

export const READ = { effect: 'read', by: 'Tollgate' } as const;

type Definition<Args> = Omit<TypedTool<Args>, 'call'> & {
  call: (tenant: Tenant, caller: Caller & Reader, args: Args) => Promise<unknown>;
};

/** A tool that calls a service as the member for whom the call is made, so it reaches what that member does. */
export const memberTool = <Args>(tenant: () => Tenant, { call, ...definition }: Definition<Args>): Tool =>
  typedTool({
    ...definition,
    async call(args, context) {
      const { member = '', idempotency_key, run_id } = context;
      const role = own(tenant().config.members, member)?.role;
      if (!role) throw new ToolFailure('refused', `${definition.name} acts for a member, and this call has none.`);
      const repeatable = { key: idempotency_key, fingerprint: definition.name };
      const credential = { id: run_id, created_by: null };
      try {
        return await call(tenant(), { member, role, credential, repeatable, spend_origin: context }, args);
      } catch (error) {
        throw error instanceof Refusal ? new ToolFailure('refused', error.message) : error;
      }
    },
  });
