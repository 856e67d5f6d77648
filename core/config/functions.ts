import { z } from 'zod';
import { JsonObject } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { Effect } from '../policy/terms.ts';
import { Duration } from '../time.ts';

const ActivityName = z.string().regex(/^[A-Za-z_][\w.-]{0,99}$/, {
  error: 'This becomes part of a tool’s name, so use letters, digits, "_", "-" and ".".',
});

export const TeamActivity = z.strictObject({
  name: ActivityName.describe('The activity’s name'),
  description: z.string().optional().describe('What a model is told about it'),
  effect: Effect.optional().describe('A read passes without asking. Without this, the tool is gated'),
  input: JsonObject.optional().describe('A JSON Schema for the arguments, checked before anyone is asked'),
  parameters: z
    .array(z.string())
    .optional()
    .describe('The arguments to pass, in order; each is required. Default: all of them, as one object'),
});
export type TeamActivity = z.infer<typeof TeamActivity>;

export const FunctionSource = z
  .strictObject({
    module: z.string().min(1).optional().describe('A file whose exports made with defineTool become tools'),
    max_memory_mb: z
      .int()
      .min(128)
      .optional()
      .describe(
        `With \`module\`: the resident memory at which one of its processes is killed. Default: ${LIMITS.function_memory_bytes / 2 ** 20}`,
      ),
    task_queue: z.string().min(1).max(1000).optional().describe('Where your own Temporal worker listens'),
    activities: z
      .array(
        z.union([ActivityName, TeamActivity], {
          error: 'Expected an activity’s name, or { name, description, effect, input, parameters }.',
        }),
      )
      .min(1)
      .optional()
      .describe('The activities on `task_queue` that become tools'),
    start_within: Duration.optional().describe(
      'How long a call waits for a worker. Keep it below the step’s `timeout`. Default: 10s',
    ),
    exact_numbers: z
      .boolean()
      .optional()
      .describe(
        'Whether your worker’s data converter keeps every digit of a JSON number. Without this, an argument that a double would round is refused',
      ),
    refusals: z
      .array(z.string())
      .optional()
      .describe('Types of failure which prove that an activity had no effect, as ToolRefusal does'),
  })
  .refine(
    ({ module, max_memory_mb, ...rest }) =>
      module === undefined ? rest.task_queue && rest.activities && !max_memory_mb : Object.keys(rest).length === 0,
    { error: 'Give either `module`, or `task_queue` with `activities`.' },
  );
export type FunctionSource = z.infer<typeof FunctionSource>;

/** One call to a team's activity, as the workflow that makes it is told. */
export interface ActivityCall {
  task_queue: string;
  name: string;
  args: unknown[];
  idempotency_key: string;
  start_within_ms: number;
}

/** `type` is that of the activity's own failure, if it got as far as having one. */
export type ActivityEnding =
  { ended: 'done'; result: unknown } | { ended: 'untaken' } | { ended: 'failed'; message: string; type?: string };
