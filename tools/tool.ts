import type { Spend } from '../core/budgets/schema.ts';
import type { Failure } from '../core/calls/outcome.ts';
import type { JsonObject } from '../core/json.ts';
import type { ToolNature } from '../core/policy/classes.ts';
import type { Effect } from '../core/policy/terms.ts';
import type { Problem } from '../core/problems.ts';

export interface CallContext {
  /** The same on every send of one approved write. */
  idempotency_key: string;
  /** Fires at the step's time-out. */
  signal: AbortSignal;
  /** The member for whom the call is made: whoever started the run. Without one, nothing of any member's is in reach. */
  member?: string;
  run_id: string;
  step_id: string;
  /** As policy judged this call. A tool may repeat a read by itself; without a value, the call counts as a write. */
  effect?: Effect;
  /** Adds to the spend of the call's run. A refund is negative. */
  reportSpend?: (spend: Spend) => void;
}

export interface Tool extends ToolNature {
  description: string;
  input_schema: JsonObject;
  /** What is wrong with the arguments' shape. */
  check(args: JsonObject): Problem[] | Promise<Problem[]>;
  /** Throws a Refusal if well-shaped arguments reach past the tool's bounds. It is asked before anyone is. */
  permit?(args: JsonObject): void | Promise<void>;
  call(args: JsonObject, context: CallContext): Promise<unknown>;
}

/** The tools under one prefix. */
export interface ToolSource {
  tools(): Promise<Map<string, Tool>>;
  /** Like `tools`, but asks the server now, and throws if it does not respond. */
  refreshTools?(): Promise<Map<string, Tool>>;
  close?(): Promise<void>;
}

/** A failure whose meaning is known. Any other error from a call means that it may have had its effect. */
export class ToolFailure extends Error {
  constructor(
    readonly kind: Failure['kind'],
    message: string,
    readonly retry_after_ms?: number,
    readonly effect?: Failure['effect'],
  ) {
    super(message);
  }
}

export const byName = (tools: Tool[]): Map<string, Tool> => new Map(tools.map((tool) => [tool.name, tool]));

/** A source whose tools never change. */
export function fixedSource(tools: Tool[]): ToolSource {
  const named = byName(tools);
  return { tools: () => Promise.resolve(named) };
}
