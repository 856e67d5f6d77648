import { addAbortListener } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { messageOf } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { ProcessExitError } from '../processes/supervised-process.ts';
import { ToolFailure } from '../tool.ts';
import { HostProcess } from './host-process.ts';
import type { HostOptions, Job } from './host-process.ts';
import type { FunctionDescription } from './protocol.ts';

/** How long a job waits for the first process, so that quick functions all see the same module variables. */
const FIRST_PROCESS_WAIT_MS = 250;
/** How long a job waits at `LIMITS.function_processes` before it joins the jobs of another group. */
const SEPARATE_PROCESS_WAIT_MS = 2000;
const IDLE_TIMEOUT_MS = 60_000;

export interface JobOptions<Response> {
  name: string;
  group: string;
  is_read: boolean;
  /** The same on each attempt of one call. */
  key: string;
  signal: AbortSignal;
  send: (rpc: HostProcess['process']['rpc']) => Promise<Response>;
  onAbort?: (rpc: HostProcess['process']['rpc']) => void;
}

/** The processes of one functions module. Jobs of different groups that overlap in time get different processes. */
export class FunctionPool {
  readonly #hosts = new Set<HostProcess>();
  /** The calls that were in a process when it died. Their later attempts run alone. */
  readonly #suspectKeys = new LRUCache<string, true>({ max: 1000 });
  readonly #idleTimer = setInterval(() => void this.#retireIdleHosts(), IDLE_TIMEOUT_MS).unref();
  #jobEnded = Promise.withResolvers<undefined>();
  #signature?: string;
  #isClosed = false;

  constructor(private readonly options: HostOptions) {}

  /** Starts the first process. */
  open(): Promise<FunctionDescription[]> {
    return this.#waitUntilLoaded(this.#startHost());
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearInterval(this.#idleTimer);
    await Promise.all([...this.#hosts].map((host) => host.process.kill()));
  }

  /** Throws a ToolFailure: `unsent` if the job never reached a process, and otherwise `unknown`. */
  async runJob<Response>(options: JobOptions<Response>): Promise<Response> {
    const { name, group, is_read, key, signal } = options;
    for (;;) {
      const job: Job = { group: this.#suspectKeys.has(key) ? Symbol(key) : group, is_read };
      try {
        const completed = await this.#attemptJob(job, options);
        if (completed) return completed.response;
      } catch (error) {
        const hasExited = error instanceof ProcessExitError;
        if (job.is_sent && (hasExited || signal.aborted)) this.#suspectKeys.set(key, true);
        if (hasExited && is_read && job.has_shared_process) continue;
        const message = hasExited ? `The process of ${name} ${error.reason}.` : messageOf(error);
        throw new ToolFailure(job.is_sent ? 'unknown' : 'unsent', message);
      }
    }
  }

  /** Returns undefined if the assigned process became unavailable before the job was sent. */
  async #attemptJob<Response>(
    job: Job,
    { signal, send, onAbort }: JobOptions<Response>,
  ): Promise<{ response: Response } | undefined> {
    const host = await this.#assignJob(job, signal);
    const { rpc } = host.process;
    const aborted = Promise.withResolvers<never>();
    const listener = addAbortListener(signal, () => {
      if (job.is_sent && !rpc.$closed) onAbort?.(rpc);
      aborted.reject(signal.reason);
    });
    const execute = async () => {
      await this.#waitUntilLoaded(host);
      const sent = await host.sendJob(job, () => send(rpc));
      if (sent) return { response: await sent.response };
      // Otherwise a module that fails whenever it has loaded would be restarted in a tight loop.
      await sleep(FIRST_PROCESS_WAIT_MS);
      return undefined;
    };
    try {
      return await Promise.race([execute(), aborted.promise]);
    } finally {
      listener[Symbol.dispose]();
      host.removeJob(job);
      this.#jobEnded.resolve(undefined);
      this.#jobEnded = Promise.withResolvers();
    }
  }

  async #assignJob(job: Job, signal: AbortSignal): Promise<HostProcess> {
    const startedAt = performance.now();
    for (;;) {
      signal.throwIfAborted();
      if (this.#isClosed) throw new Error('Tollgate is stopping.');
      const host = this.#selectHost(job, performance.now() - startedAt);
      host?.addJob(job);
      if (host) return host;
      await Promise.race([this.#jobEnded.promise, sleep(FIRST_PROCESS_WAIT_MS)]);
    }
  }

  #selectHost({ group }: Job, waited_ms: number): HostProcess | undefined {
    const hosts = [...this.#hosts].filter(({ isAccepting }) => isAccepting);
    const isIdle = (host?: HostProcess): boolean => host?.jobs.size === 0;
    const preferred = hosts.find(({ jobs }) => jobs.values().some((job) => job.group === group));
    if (preferred ?? isIdle(hosts[0])) return preferred ?? hosts[0];
    const busy_ms = hosts[0] ? performance.now() - hosts[0].stateChangedAt : Infinity;
    if (Math.max(busy_ms, waited_ms) < FIRST_PROCESS_WAIT_MS) return undefined;
    if (hosts.some(isIdle)) return hosts.find(isIdle);
    if (this.#hosts.size < LIMITS.function_processes) return this.#startHost();
    if (typeof group === 'symbol' || waited_ms < SEPARATE_PROCESS_WAIT_MS) return undefined;
    return hosts
      .filter(({ jobs }) => jobs.values().every((job) => typeof job.group === 'string'))
      .toSorted((a, b) => a.jobs.size - b.jobs.size)[0];
  }

  #startHost(): HostProcess {
    const host = new HostProcess(this.options);
    this.#hosts.add(host);
    void host.process.exited.then(() => this.#hosts.delete(host));
    return host;
  }

  /** A later process loads the file again. Policy uses the effects from the first load, so they must not differ. */
  async #waitUntilLoaded(host: HostProcess): Promise<FunctionDescription[]> {
    const functions = await host.loaded;
    const signature = JSON.stringify(functions.map(({ name, effect }) => [name, effect]));
    if (signature === (this.#signature ??= signature)) return functions;
    host.retire();
    throw new Error(`The exports of ${this.options.file} or their effects have changed. Restart Tollgate.`);
  }

  #retireIdleHosts(): void {
    for (const host of [...this.#hosts].filter(({ isAccepting }) => isAccepting).slice(1)) {
      if (host.jobs.size === 0 && performance.now() - host.stateChangedAt >= IDLE_TIMEOUT_MS) host.retire();
    }
  }
}
