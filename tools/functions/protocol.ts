import type { JsonObject } from '../../core/json.ts';
import type { Effect } from '../../core/policy/terms.ts';
import type { Problem } from '../../core/problems.ts';
import type { Failure } from '../../core/calls/outcome.ts';
import type { CallContext } from '../tool.ts';

export interface FunctionDescription {
  name: string;
  description: string;
  effect?: Effect;
  input_schema: JsonObject;
}

export interface FunctionRequest {
  /** Unique among the requests to one module. */
  request_id: number;
  name: string;
  /** Arguments and results cross the process boundary as JSON text, which keeps every number's digits. */
  args_json: string;
}

export type FunctionContext = Omit<CallContext, 'signal' | 'effect' | 'reportSpend'>;
export type FunctionResponse = { result_json: string } | { failure: Failure };

/** What the process of a functions module serves. */
export interface HostMethods {
  loadModule: (file: string) => Promise<FunctionDescription[]>;
  checkArguments: (request: FunctionRequest) => Problem[];
  callFunction: (request: FunctionRequest, context: FunctionContext) => Promise<FunctionResponse>;
  abortCall: (request_id: number) => void;
  ping: () => Promise<void>;
}

/** What that process may ask of the server. */
export interface SupervisorMethods {
  /** The process is in an undefined state: send it no more calls, and stop it when those in flight have ended. */
  retire: () => void;
}
