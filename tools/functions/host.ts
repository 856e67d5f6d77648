// The entry point of the process that runs a functions module.
import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import type { z } from 'zod';
import { messageOf } from '../../core/errors.ts';
import { parseJson } from '../../core/json.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Effect } from '../../core/policy/terms.ts';
import { serveParent } from '../processes/child.ts';
import type { CallContext } from '../tool.ts';
import { typedTool } from '../typed-tool.ts';
import type { SyncCheckedTool } from '../typed-tool.ts';
import type { FunctionResponse, HostMethods, SupervisorMethods } from './protocol.ts';
import { serializeResult } from './result.ts';

/** What the SDK's `defineTool` returns. It is known by its mark, as the module may use another copy of the SDK. */
interface Definition {
  description?: string;
  effect?: Effect;
  input: z.ZodType;
  run: (args: unknown, context: CallContext) => unknown;
}

const isDefinition = (value: unknown): value is Definition =>
  typeof value === 'object' && value !== null && Symbol.for('tollgate.tool') in value;

const tools = new Map<string, SyncCheckedTool>();
const controllers = new Map<number, AbortController>();
/** Fails the call in whose asynchronous context the current code runs. */
const failCurrentCall = new AsyncLocalStorage<(error: Error) => void>();

function getTool(name: string): SyncCheckedTool {
  const tool = tools.get(name);
  if (!tool) throw new Error(`The module does not export ${name}.`);
  return tool;
}

const parseArguments = (args_json: string): JsonObject => parseJson(args_json) as JsonObject;

function toFailure(error: unknown): FunctionResponse {
  const isRefusal = (error as Partial<Error> | undefined)?.name === 'ToolRefusal';
  return { failure: { kind: isRefusal ? 'refused' : 'unknown', message: messageOf(error).slice(0, 10_000) } };
}

const supervisor = serveParent<SupervisorMethods>({
  async loadModule(file) {
    const module = (await import(pathToFileURL(file).href)) as { default?: object };
    // CommonJS exports arrive under `default`.
    return Object.entries({ ...module.default, ...module }).flatMap(([name, value]) => {
      if (!isDefinition(value)) return [];
      const { description = '', effect, input, run } = value;
      const tool = typedTool({ name, description, input, call: run });
      tools.set(name, tool);
      return { name, description, effect, input_schema: tool.input_schema };
    });
  },

  checkArguments: ({ name, args_json }) => getTool(name).check(parseArguments(args_json)),

  async callFunction({ request_id, name, args_json }, context) {
    const controller = new AbortController();
    controllers.set(request_id, controller);
    try {
      const result = await new Promise((resolve, reject) => {
        const call = () => getTool(name).call(parseArguments(args_json), { ...context, signal: controller.signal });
        failCurrentCall.run(reject, call).then(resolve, reject);
      });
      return { result_json: serializeResult(result) };
    } catch (error) {
      return toFailure(error);
    } finally {
      controllers.delete(request_id);
    }
  },

  abortCall: (request_id) => controllers.get(request_id)?.abort(),

  // The response follows the microtasks of every earlier request, so it shows that none of them blocks.
  ping: () => yieldToEventLoop(),
} satisfies HostMethods);

/** Fails the responsible call alone. The other calls in flight finish before the process is replaced. */
function handleFatalError(message: string): void {
  void supervisor.retire.asEvent();
  failCurrentCall.getStore()?.(new Error(message));
}

/** Omits an error's other fields, in which libraries keep whole requests. */
const formatError = (error: unknown): string => (error as Partial<Error> | undefined)?.stack ?? messageOf(error);

process.on('unhandledRejection', (error) => void console.error('Unhandled rejection:', formatError(error)));
process.on('uncaughtException', (error) => {
  console.error('Uncaught exception:', formatError(error));
  handleFatalError(`The function threw an uncaught exception: ${messageOf(error)}`);
});
process.exit = (code) => {
  const message = `The function called process.exit(${code ?? ''}).`;
  handleFatalError(message);
  throw new Error(message);
};
// A service manager signals every process of the unit. The server stops this one after it has drained its writes.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => undefined);
