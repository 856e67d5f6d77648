import { z } from 'zod';
import { WAIT_TOOL } from '../../core/gate/results.ts';
import type { McpResult } from '../../core/gate/results.ts';
import { WaitSeconds } from '../../core/gate/schema.ts';
import type { Labels } from '../../core/gate/schema.ts';
import { Id } from '../../core/names.ts';
import { awaitGatewayCall } from '../../services/gate/gateway.ts';
import type { Line } from '../../services/gate/hold.ts';
import { mayCall } from '../../services/gate/proposal.ts';
import type { Caller, Tenant } from '../../services/tenant.ts';
import { GOAL_TOOLS } from './goal-tools.ts';

export interface Visit {
  tenant: Tenant;
  caller: Caller;
  labels: Labels;
  line: Line;
}

export interface OwnTool<Args = unknown> {
  /** With no dot, so that it can never be a source's tool. */
  name: string;
  description: string;
  input: z.ZodType<Args>;
  /** Whether to list it. The service that it calls still authorises. */
  isFor(tenant: Tenant, caller: Caller): boolean;
  /** `resultOf` makes a result of any JSON. A Refusal becomes an error that the agent can read. */
  call(args: Args, visit: Visit): Promise<McpResult>;
}

const ownTool = <Args>(tool: OwnTool<Args>): OwnTool => tool;

/** What /mcp serves beside the gateway's tools. */
export const OWN_TOOLS: OwnTool[] = [
  ownTool({
    name: WAIT_TOOL,
    description:
      'Waits for a call that answered "pending", and gives its result. If it answers "pending" too, call it again.',
    input: z.strictObject({
      approval_id: Id,
      wait: WaitSeconds.optional().describe('Seconds to wait. Keep it below your own time-out'),
    }),
    isFor: mayCall,
    call: ({ approval_id, wait }, { tenant, caller, line }) =>
      awaitGatewayCall(tenant, caller, approval_id, line, wait === undefined ? undefined : wait * 1000),
  }),
  ...GOAL_TOOLS,
];
