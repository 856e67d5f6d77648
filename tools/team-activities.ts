import type { ActivityCall, ActivityEnding, FunctionSource, TeamActivity } from '../core/config/functions.ts';
import { compileSchema } from '../core/documents/json-schema.ts';
import type { Validator } from '../core/documents/json-schema.ts';
import { messageOf, Refusal } from '../core/errors.ts';
import { hasExactNumber } from '../core/exact-json.ts';
import { canonical, measure, own, sha256, tooLarge } from '../core/json.ts';
import type { JsonObject } from '../core/json.ts';
import { REQUIRED, unknownName } from '../core/problems.ts';
import { milliseconds } from '../core/time.ts';
import type { TemporalPort } from './temporal.ts';
import { byName, fixedSource, ToolFailure } from './tool.ts';
import type { Tool, ToolSource } from './tool.ts';

/** Half of what Temporal takes in one payload. */
const ARGUMENT_BYTES = 1024 * 1024;

/** The activities that a team's own Temporal worker already serves. */
export function teamActivityTools(source: string, settings: FunctionSource, temporal: TemporalPort): ToolSource {
  const { task_queue = '', activities = [], start_within = '10s', refusals = [], exact_numbers = false } = settings;

  function resultOf(name: string, ending: ActivityEnding): unknown {
    if (ending.ended === 'done') return ending.result;
    if (ending.ended === 'untaken')
      throw new ToolFailure('unsent', `No worker took ${name} from the task queue ${task_queue} in ${start_within}.`);
    const { message, type = '' } = ending;
    // Even a failure that is marked as not to be retried may have come after the effect.
    const hadNoEffect =
      ['ToolRefusal', ...refusals].includes(type) ||
      (type === 'NotFoundError' && message.startsWith(`Activity function ${name} is not registered`));
    throw new ToolFailure(hadNoEffect ? 'refused' : 'unknown', message);
  }

  function toTool(activity: TeamActivity): Tool {
    const { name, description = '', effect, input = { type: 'object' }, parameters } = activity;
    return {
      name: `${source}.${name}`,
      description,
      declared: effect && { effect, by: `functions.${source}` },
      input_schema: activity.input ?? schemaOf(parameters),
      check: checkOf(`functions.${source}: the input of ${name}`, input, parameters),
      permit(args) {
        if (measure('`args`', args) > ARGUMENT_BYTES) throw tooLarge('An activity’s input', ARGUMENT_BYTES);
        // Temporal's default converters read a JSON number as a double, at least in TypeScript.
        if (!exact_numbers && hasExactNumber(args)) {
          const remedy = `Pass it as string(…), or set functions.${source}.exact_numbers if the worker keeps its digits.`;
          throw new Refusal('invalid', `The arguments of ${name} have a number that its worker may round. ${remedy}`);
        }
      },
      async call(args, { idempotency_key, signal }) {
        const start_within_ms = milliseconds(start_within);
        const passed = parameters?.map((key) => own(args, key)) ?? [args];
        const call = { task_queue, name, args: passed, idempotency_key, start_within_ms };
        return resultOf(name, await execute(temporal, call, signal));
      },
    };
  }

  const tools = activities.map((one) => toTool(typeof one === 'string' ? { name: one } : one));
  if (byName(tools).size < tools.length) throw new Refusal('invalid', `functions.${source} lists an activity twice.`);
  return fixedSource(tools);
}

const schemaOf = (parameters: string[] | undefined): JsonObject => ({
  type: 'object',
  ...(parameters && { properties: Object.fromEntries(parameters.map((key) => [key, {}])), required: parameters }),
});

/** An argument that is no parameter would be approved and then not passed, so it is refused. */
function checkOf(place: string, input: JsonObject, parameters: string[] | undefined): Tool['check'] {
  let validate: Validator;
  try {
    validate = compileSchema(input, true);
  } catch (error) {
    throw new Refusal('invalid', `${place} is not a JSON Schema: ${messageOf(error)}.`);
  }
  if (!parameters) return validate;
  return (args) => {
    const strays = Object.keys(args).filter((key) => !parameters.includes(key));
    const missing = parameters.filter((key) => !Object.hasOwn(args, key));
    const problems = [
      ...strays.map((key) => unknownName('key', key, parameters, [key])),
      ...missing.map((key) => ({ path: [key], message: REQUIRED })),
    ];
    return problems.length > 0 ? problems : validate(args);
  };
}

/** A call that is made again while its earlier try still runs, as after a crash of Tollgate, joins that try. */
async function execute(temporal: TemporalPort, call: ActivityCall, signal: AbortSignal): Promise<ActivityEnding> {
  const { client, task_queue } = temporal();
  const workflow = await client.workflow.start<(call: ActivityCall) => Promise<ActivityEnding>>('teamActivity', {
    workflowId: `call_${sha256(canonical([task_queue, call])).slice(0, 32)}`,
    workflowIdConflictPolicy: 'USE_EXISTING',
    taskQueue: task_queue,
    args: [call],
    workflowExecutionTimeout: '26h',
  });
  // It may have ended meanwhile, and then there is nothing to cancel.
  const cancel = (): void => void workflow.cancel().catch(() => undefined);
  if (signal.aborted) cancel();
  else signal.addEventListener('abort', cancel, { once: true });
  return workflow.result();
}
