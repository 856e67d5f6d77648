import pLimit from 'p-limit';
import { SupervisedProcess } from '../processes/supervised-process.ts';
import type { ProcessOptions } from '../processes/supervised-process.ts';
import type { FunctionDescription, HostMethods, SupervisorMethods } from './protocol.ts';

const HEARTBEAT_INTERVAL_MS = 500;
/** Missed heartbeats are counted instead of elapsed time, so that a pause of the server is not blamed on the child. */
const MISSED_HEARTBEATS = { unresponsive: 2, kill_without_jobs: 4, kill_with_shared_reads: 10 };
const LOAD_TIMEOUT_MS = 60_000;
const BLOCKED = 'blocked its event loop';

export interface HostOptions extends Pick<ProcessOptions, 'max_memory_bytes' | 'onOutput'> {
  file: string;
}

/** One request for a module's code, from its assignment to a process until its response or its timeout. */
export interface Job {
  /** Jobs of one group share a process. A symbol is a group of one. */
  group: string | symbol;
  /** Whether it can safely run again. */
  is_read: boolean;
  /** False is proof that the function never started. */
  is_sent?: boolean;
  /** Another job ran in the process at the same time, and may be what ended it. */
  has_shared_process?: boolean;
}

/** One process of a functions module, with the heartbeat that detects a blocked event loop. */
export class HostProcess {
  readonly jobs = new Set<Job>();
  readonly process: SupervisedProcess<HostMethods>;
  readonly loaded: Promise<FunctionDescription[]>;
  /** When it last became busy or idle, on the clock of `performance.now`. */
  stateChangedAt = performance.now();
  #isRetired = false;
  #missedHeartbeats = 0;
  #pendingPing?: PromiseWithResolvers<void>;
  readonly #sendQueue = pLimit(1);

  constructor({ file, ...options }: HostOptions) {
    const methods: SupervisorMethods = { retire: () => void this.retire() };
    this.process = new SupervisedProcess({ ...options, methods, entry: new URL('host.js', import.meta.url) });
    const loadTimer = setTimeout(() => {
      void this.process.kill(`did not load the module within ${LOAD_TIMEOUT_MS / 1000} s`);
    }, LOAD_TIMEOUT_MS);
    this.loaded = this.process.rpc.loadModule(file).finally(() => void clearTimeout(loadTimer));
    this.loaded.then(
      () => {
        const heartbeat = setInterval(() => void this.#checkHeartbeat(), HEARTBEAT_INTERVAL_MS).unref();
        void this.process.exited.then(() => void clearInterval(heartbeat));
      },
      () => void this.retire(),
    );
  }

  get isAccepting(): boolean {
    return !this.#isRetired && !this.process.rpc.$closed && this.#missedHeartbeats < MISSED_HEARTBEATS.unresponsive;
  }

  /** Takes no more jobs, and stops the process when it has none. */
  retire(): void {
    this.#isRetired = true;
    if (this.jobs.size === 0) void this.process.kill();
  }

  addJob(job: Job): void {
    if (this.jobs.size === 0) this.stateChangedAt = performance.now();
    this.jobs.add(job);
  }

  removeJob(job: Job): void {
    this.jobs.delete(job);
    if (this.jobs.size === 0) this.stateChangedAt = performance.now();
    if (this.#isRetired) this.retire();
  }

  /**
   * Calls `send` directly after a successful ping, so that no job is queued behind code that blocks.
   * Returns undefined, with nothing sent, if the process stops accepting jobs or `job` is removed first.
   */
  sendJob<Response>(job: Job, send: () => Promise<Response>): Promise<{ response: Promise<Response> } | undefined> {
    return this.#sendQueue(async () => {
      // A ping that is already pending may have been sent before the previous job.
      if (this.isAccepting) await this.#pendingPing?.promise;
      if (this.isAccepting) await this.#ping();
      if (!this.isAccepting || !this.jobs.has(job)) return undefined;
      job.is_sent = true;
      const running = this.#listSentJobs();
      if (running.length > 1) for (const other of running) other.has_shared_process = true;
      return { response: send() };
    });
  }

  #listSentJobs(): Job[] {
    return [...this.jobs].filter(({ is_sent }) => is_sent);
  }

  /** Resolves when the process responds, exits or is found unresponsive. */
  #ping(): Promise<void> {
    if (this.#pendingPing) return this.#pendingPing.promise;
    const { promise, resolve } = (this.#pendingPing = Promise.withResolvers());
    const settle = (): void => {
      this.#pendingPing = undefined;
      this.#missedHeartbeats = 0;
      resolve();
    };
    this.process.rpc.ping().then(settle, settle);
    return promise;
  }

  #checkHeartbeat(): void {
    if (!this.#pendingPing) return void this.#ping();
    if (++this.#missedHeartbeats >= MISSED_HEARTBEATS.unresponsive) this.#pendingPing.resolve();
    // A write, or a read that runs alone, may compute until its own timeout. Shared reads run again, separately.
    const running = this.#listSentJobs();
    if (!running.every(({ is_read, has_shared_process }) => is_read && has_shared_process)) return;
    const limit = MISSED_HEARTBEATS[running.length === 0 ? 'kill_without_jobs' : 'kill_with_shared_reads'];
    if (this.#missedHeartbeats >= limit) void this.process.kill(BLOCKED);
  }
}
