import pLimit from 'p-limit';
import type { LimitFunction } from 'p-limit';
import { messageOf, Refusal } from '../../core/errors.ts';
import { parseJson } from '../../core/json.ts';
import { LIMITS } from '../../core/limits.ts';
import { yieldIfBusy } from '../../store/time-slice.ts';
import { ProcessExitError, SupervisedProcess } from './supervised-process.ts';
import type { TaskMethods, Tasks } from './task-host.ts';

const IDLE_TIMEOUT_MS = 60_000;
/** A process that has grown past this is not kept for the next task. */
const MAX_IDLE_MEMORY_BYTES = 160 * 1024 * 1024;

/** In characters of JSON, for each owner. */
const MAX_QUEUED_LENGTH = 32 * 1024 * 1024;

type Result<Task> = Task extends (...args: never[]) => infer Returned ? Awaited<Returned> : never;

/**
 * Runs CPU-heavy functions of untrusted input in a child process, one at a time, with limits on time and memory.
 * A worker thread would not do: its limits cover neither buffers nor native allocations.
 */
export class TaskQueue<Served extends Tasks> {
  readonly #queue = pLimit(1);
  readonly #ownerQueues = new WeakMap<object, { limit: LimitFunction; queuedLength: number }>();
  #process?: SupervisedProcess<TaskMethods>;
  #idleTimer?: NodeJS.Timeout;

  constructor(
    /** A module that calls `serveTasks`. */
    private readonly entry: URL,
    private readonly timeout_seconds: number,
  ) {}

  /** Owners take turns, so one with many tasks delays another by one task at most. Arguments and result are JSON values. */
  async runTask<Name extends keyof Served & string>(
    owner: object,
    name: Name,
    ...args: Parameters<Served[Name]>
  ): Promise<Result<Served[Name]>> {
    const ownerQueue = this.#ownerQueues.get(owner) ?? { limit: pLimit(1), queuedLength: 0 };
    this.#ownerQueues.set(owner, ownerQueue);
    if (ownerQueue.queuedLength > MAX_QUEUED_LENGTH)
      throw new Refusal('too_many', 'Too many large documents are waiting to be read. Try again in 5 s.', {
        retry_after: 5,
      });
    const argsJson = args.map((value: unknown) => (value === undefined ? undefined : JSON.stringify(value)));
    const length = argsJson.reduce((sum, text) => sum + (text?.length ?? 0), 0);
    ownerQueue.queuedLength += length;
    try {
      return (await ownerQueue.limit(() => this.#queue(() => this.#execute(name, argsJson)))) as Result<Served[Name]>;
    } finally {
      ownerQueue.queuedLength -= length;
    }
  }

  async #execute(name: string, argsJson: (string | undefined)[]): Promise<unknown> {
    clearTimeout(this.#idleTimer);
    if (this.#process?.rpc.$closed !== false)
      this.#process = new SupervisedProcess({ entry: this.entry, max_memory_bytes: LIMITS.parser_memory_bytes });
    const child = this.#process;
    const stop = (reason?: string): void => {
      this.#process = undefined;
      void child.kill(reason);
    };
    const timer = setTimeout(stop, this.timeout_seconds * 1000, `took over ${this.timeout_seconds} seconds`);
    try {
      const response = await child.rpc.runTask(name, argsJson);
      if (response.memory_bytes > MAX_IDLE_MEMORY_BYTES) stop();
      if ('refusal' in response) throw new Refusal(...response.refusal);
      await yieldIfBusy();
      return parseJson(response.result_json);
    } catch (error) {
      if (!(error instanceof ProcessExitError)) throw error;
      throw new Refusal('too_large', `The document is too complex to read. ${messageOf(error)}`);
    } finally {
      clearTimeout(timer);
      if (this.#process === child) this.#idleTimer = setTimeout(stop, IDLE_TIMEOUT_MS).unref();
    }
  }
}
