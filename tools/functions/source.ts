import { existsSync } from 'node:fs';
import { messageOf, Refusal } from '../../core/errors.ts';
import { sha256 } from '../../core/json.ts';
import type { JsonObject } from '../../core/json.ts';
import { requireBoundedResult } from '../../core/json-size.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Effect } from '../../core/policy/terms.ts';
import { parseJsonInSlices } from '../../store/sliced-json.ts';
import { currentLease } from '../buffer-budget.ts';
import { fixedSource, ToolFailure } from '../tool.ts';
import type { Tool, ToolSource } from '../tool.ts';
import type { HostOptions } from './host-process.ts';
import { FunctionPool } from './pool.ts';
import type { FunctionDescription, FunctionRequest } from './protocol.ts';

const READ_AS_COMMONJS = /import statement outside a module|Unexpected token 'export'/;

const READ_GROUP = '*';

let requestCount = 0;

/** The functions of a team's module. It is loaded at once, so that a mistake in it stops the start. */
export async function openFunctionSource(source: string, options: HostOptions): Promise<ToolSource> {
  const { file } = options;
  if (!existsSync(file)) throw new Refusal('invalid', `functions.${source}: there is no file ${file}.`);
  const pool = new FunctionPool(options);
  const refuse = async (message: string): Promise<never> => {
    await pool.close();
    throw new Refusal('invalid', `functions.${source}: ${file} ${message}`);
  };
  const functions = await pool.open().catch((error: unknown) => {
    const cause = messageOf(error);
    const remedy = READ_AS_COMMONJS.test(cause) ? '. Name the file .mjs, or put "type": "module" in package.json.' : '';
    return refuse(`could not be loaded: ${cause}${remedy}`);
  });
  if (functions.length === 0) await refuse('exports nothing made with defineTool.');
  return { ...fixedSource(functions.map((one) => createTool(source, one, pool))), close: () => pool.close() };
}

function createTool(source: string, definition: FunctionDescription, pool: FunctionPool): Tool {
  const { description, effect, input_schema } = definition;
  const name = `${source}.${definition.name}`;
  const createRequest = (args: JsonObject): FunctionRequest => ({
    request_id: ++requestCount,
    name: definition.name,
    args_json: JSON.stringify(args),
  });
  // Reads share a process, since they can run again if it dies. A write shares one only with its own function.
  const getGroup = (jobEffect?: Effect): string => (jobEffect === 'read' ? READ_GROUP : name);
  return {
    name,
    description,
    declared: effect && { effect, by: 'its definition' },
    input_schema,

    // A schema's refinements and transforms are the team's code too.
    async check(args) {
      const request = createRequest(args);
      const signal = AbortSignal.timeout(LIMITS.function_check_ms);
      const key = sha256(name + request.args_json);
      try {
        return await pool.runJob({
          name,
          group: getGroup(effect),
          is_read: true,
          key,
          signal,
          send: (rpc) => rpc.checkArguments(request),
        });
      } catch (error) {
        const cause = signal.aborted ? `It took longer than ${LIMITS.function_check_ms} ms.` : messageOf(error);
        throw new ToolFailure('unsent', `The arguments of ${name} could not be checked. ${cause}`);
      }
    },

    async call(args, { signal, effect: judgedEffect, reportSpend, ...context }) {
      const request = createRequest(args);
      const response = await pool.runJob({
        name,
        group: getGroup(judgedEffect),
        is_read: judgedEffect === 'read',
        key: context.idempotency_key,
        signal,
        send: (rpc) => rpc.callFunction(request, context),
        onAbort: (rpc) => void rpc.abortCall.asEvent(request.request_id),
      });
      if ('failure' in response) throw new ToolFailure(response.failure.kind, response.failure.message);
      await currentLease.getStore()?.reserve(response.result_json.length);
      signal.throwIfAborted();
      requireBoundedResult('The result', response.result_json);
      return parseJsonInSlices(response.result_json);
    },
  };
}
