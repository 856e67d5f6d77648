import { z } from 'zod';
import { shapeProblems } from '../core/documents/shape.ts';
import { messageOf } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import type { Problem } from '../core/problems.ts';
import type { CallContext, Tool } from './tool.ts';

export interface TypedTool<Args> extends Pick<Tool, 'name' | 'description' | 'declared'> {
  input: z.ZodType<Args>;
  permit?: (args: Args) => unknown;
  call: (args: Args, context: CallContext) => unknown;
}

export interface SyncCheckedTool extends Tool {
  check(args: JsonObject): Problem[];
}

/** A tool whose arguments a zod schema describes. */
export function typedTool<Args>({ input, permit, call, ...facts }: TypedTool<Args>): SyncCheckedTool {
  return {
    ...facts,
    input_schema: z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' }) as JsonObject,
    check(args) {
      try {
        return shapeProblems(input, args);
      } catch (error) {
        // A team's refinements and transforms are code, and may throw.
        return [
          { path: [], message: `These could not be matched to the tool's schema, which threw: ${messageOf(error)}.` },
        ];
      }
    },
    async permit(args) {
      await permit?.(input.parse(args));
    },
    call: async (args, context) => await call(input.parse(args), context),
  };
}
