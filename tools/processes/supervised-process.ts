import { fork } from 'node:child_process';
import type { ChildProcess } from 'node:child_process';
import type { Readable } from 'node:stream';
import { createBirpc } from 'birpc';
import type { BirpcReturn } from 'birpc';
import { megabytes } from '../../core/limits.ts';
import type { WatchdogOptions } from './watchdog.ts';

const WATCHDOG_DESCRIPTOR = 4;
const MAX_LINE_LENGTH = 64 * 1024;
/** How long the pipes are read after the exit. A detached descendant could hold them open indefinitely. */
const PIPE_DRAIN_MS = 200;

/** Rejects each request that was pending when the process ended. `reason` completes "The process …". */
export class ProcessExitError extends Error {
  readonly code = 'process_exited';

  constructor(readonly reason: string) {
    super(`The process ${reason}.`);
  }
}

export interface ProcessOptions {
  /** A module that calls `serveParent`. */
  entry: URL;
  /** The limit on resident memory. */
  max_memory_bytes: number;
  /** What the child may call. */
  methods?: object;
  /** Receives whole lines of stdout and stderr. */
  onOutput?: (text: string) => void;
}

/** A Node.js child process with a memory limit, which ends with its parent and takes its own descendants with it. */
export class SupervisedProcess<Methods extends object> {
  readonly rpc: BirpcReturn<Methods, object>;
  readonly exited: Promise<ProcessExitError>;
  readonly #child: ChildProcess;
  #killReason?: string;

  constructor({ entry, max_memory_bytes, methods = {}, onOutput }: ProcessOptions) {
    const watchdog: WatchdogOptions = { descriptor: WATCHDOG_DESCRIPTOR, max_memory_bytes };
    const output = onOutput ? 'pipe' : 'ignore';
    // The heap limit is lower, so that V8 collects garbage before the watchdog counts it.
    const heapMegabytes = Math.floor((0.65 * max_memory_bytes) / 2 ** 20);
    const child = (this.#child = fork(entry, [JSON.stringify(watchdog)], {
      execArgv: [
        ...process.execArgv.filter((flag) => !flag.startsWith('--inspect')),
        `--max-old-space-size=${heapMegabytes}`,
        '--max-semi-space-size=8',
      ],
      // With a process group of its own, a terminal's Ctrl-C does not interrupt a write that the server is draining.
      detached: process.platform !== 'win32',
      serialization: 'advanced',
      stdio: ['ignore', output, output, 'ipc', 'pipe'],
    }));
    this.rpc = createBirpc<Methods, object>(methods, {
      // A failed send means that the process is ending, and its exit rejects the request.
      post: (message: object) => child.send(message, () => undefined),
      on: (listener) => child.on('message', listener),
      timeout: -1,
    });
    for (const stream of [child.stdout, child.stderr]) if (stream && onOutput) forwardLines(stream, onOutput);

    const limit = `its memory limit of ${megabytes(max_memory_bytes)}`;
    child.stdio[WATCHDOG_DESCRIPTOR]?.on('data', () => (this.#killReason = `exceeded ${limit}`)).on(
      'error',
      () => undefined,
    );
    this.exited = new Promise((resolve) => {
      const finish = (reason: string): void => {
        const error = new ProcessExitError(this.#killReason ?? reason);
        this.rpc.$close(error);
        resolve(error);
      };
      child.on('error', ({ message }) => void finish(`could not be started: ${message}`));
      child.once('exit', (code, signal) => {
        this.#killProcessGroup();
        const crash = signal === 'SIGABRT' ? `aborted or exceeded ${limit}` : `was killed by ${signal ?? ''}`;
        const finishExit = (): void => void finish(signal ? crash : `exited with code ${code ?? 0}`);
        child.once('close', finishExit);
        setTimeout(finishExit, PIPE_DRAIN_MS).unref();
      });
    });
  }

  async kill(reason = 'was stopped'): Promise<void> {
    if (this.#child.exitCode === null && this.#child.signalCode === null) {
      this.#killReason ??= reason;
      this.#child.kill('SIGKILL');
    }
    await this.exited;
  }

  #killProcessGroup(): void {
    try {
      if (this.#child.pid) process.kill(-this.#child.pid, 'SIGKILL');
    } catch {
      // The group is empty, or the system has no process groups.
    }
  }
}

/** Splits only at line ends, so that a secret is never divided between two calls of `onOutput`. */
function forwardLines(stream: Readable, onOutput: (text: string) => void): void {
  let partialLine = '';
  stream.setEncoding('utf8').on('data', (chunk: string) => {
    const text = partialLine + chunk;
    const endIndex = text.lastIndexOf('\n');
    partialLine = text.slice(endIndex + 1, endIndex + 1 + MAX_LINE_LENGTH);
    if (endIndex > 0) onOutput(text.slice(0, endIndex));
    // One chunk per iteration of the event loop, however fast the child writes.
    stream.pause();
    setImmediate(() => stream.resume());
  });
  stream.on('end', () => partialLine && onOutput(partialLine));
}
