import type { z } from 'zod';

export interface ToolContext {
  /** The same on every send of one approved write. Pass it to the service that you call. */
  idempotency_key: string;
  /** Fires at the step's time-out. */
  signal: AbortSignal;
  run_id: string;
  step_id: string;
}

export interface ToolDefinition<Input extends z.ZodType, Result> {
  description?: string;
  /** A read passes without asking. Without this, the tool is gated. */
  effect?: 'read' | 'write';
  input: Input;
  run: (args: z.output<Input>, context: ToolContext) => Result | Promise<Result>;
}

/** Makes an export into a tool. Its name is the export's, after the module's key under `functions`. */
export const defineTool = <Input extends z.ZodType, Result>(
  definition: ToolDefinition<Input, Result>,
): ToolDefinition<Input, Result> => ({
  ...definition,
  [Symbol.for('tollgate.tool')]: true,
});

/** Throw this when a write has certainly not happened. After any other error, a person is asked whether it did. */
export class ToolRefusal extends Error {
  override readonly name = 'ToolRefusal';
}
