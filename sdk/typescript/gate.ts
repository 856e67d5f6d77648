import { parseJson } from '../../core/exact-json.ts';
import type { GateAnswer, GateRequest } from '../../core/gate/schema.ts';
import { TollgateError } from './transport.ts';
import type { RequestOptions, Transport } from './transport.ts';

export type { GateAnswer, GateRequest };

export interface GateOptions extends Pick<GateRequest, 'agent' | 'run_id'> {
  /** Stops the waiting. The function is then not called. */
  signal?: AbortSignal;
}

/** The gate said no, and the function was not called. */
export class CallDenied extends Error {
  override readonly name = 'CallDenied';

  constructor(
    readonly tool: string,
    readonly answer: GateAnswer,
  ) {
    super(`${tool} was denied: ${answer.reason}`);
  }
}

const RECONNECT_MS = 1000;
const RECONNECTS = 60;

export function gateApi(http: Transport) {
  /** One request. It may answer `pending`. */
  const toolCall = (body: GateRequest, options?: RequestOptions): Promise<GateAnswer> =>
    http.json('POST', '/gate/tool-call', { body, ...options });

  /** Asks until there is a decision. Once people have been asked, it rides out a minute without the server. */
  async function decision(
    body: Omit<GateRequest, 'wait'>,
    { signal, ...options }: RequestOptions = {},
  ): Promise<GateAnswer> {
    const idempotency_key = options.idempotency_key ?? crypto.randomUUID();
    let answer = await toolCall({ ...body, wait: 0 }, { idempotency_key, signal });
    for (let failures = 0; answer.decision === 'pending';) {
      try {
        answer = await toolCall({ ...body, wait: undefined }, { idempotency_key, signal });
        failures = 0;
      } catch (error) {
        const mayPass = error instanceof TollgateError && ([0, 429].includes(error.status) || error.status >= 500);
        if (!mayPass || ++failures > RECONNECTS) throw error;
        await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
      }
    }
    return answer;
  }

  /** Gives a function that calls `work` only once the gate allows its first argument, and otherwise throws. */
  const wrap =
    <Args extends object, Rest extends unknown[], Result>(
      tool: string,
      work: (args: Args, ...rest: Rest) => Result,
      { signal, ...labels }: GateOptions = {},
    ) =>
    async (given: Args, ...rest: Rest): Promise<Awaited<Result>> => {
      const args = plainCopy(given);
      const answer = await decision({ tool, args, ...labels }, { signal });
      if (answer.decision !== 'allow') throw new CallDenied(tool, answer);
      return await work(args as Args, ...rest);
    };

  return { toolCall, decision, wrap };
}

/** What runs is what people saw: a copy that the caller cannot change meanwhile, of a value that JSON shows whole. */
function plainCopy(args: object): GateRequest['args'] {
  const text = JSON.stringify(args, function (this: Record<string, unknown>, key, value: unknown) {
    const original = this[key];
    const kind = Object.prototype.toString.call(original).slice(8, -1);
    const isPlain = typeof original === 'number' ? Number.isFinite(original) : PLAIN.includes(kind);
    if (isPlain && Object.is(original, value)) return value;
    throw new TypeError(`A gated function takes JSON values, but "${key}" holds this ${kind}, which is not one.`);
  }) as string | undefined;
  return parseJson(text ?? '{}') as GateRequest['args'];
}

const PLAIN = ['Object', 'Array', 'String', 'Boolean', 'Null', 'Undefined'];
