import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../../core/errors.ts';
import { signal } from '../processes.ts';
import type { EmbeddedFiles } from './embedded-files.ts';

export interface ServerProcess {
  pid: number;
  /** Resolves once it listens. */
  ready: Promise<void>;
}

export const HOST = '127.0.0.1';
const START_TIMEOUT_MS = 60_000;
const GRPC_RESOURCE_EXHAUSTED = 8;
const SETTINGS = {
  // A signal reaches its worker through this queue, so it is read at once.
  'history.transferProcessorMaxPollRPS': 1000,
  // Nobody waits on these two by the millisecond, and fewer, larger reads cost less.
  'history.visibilityProcessorMaxPollRPS': 2,
  'history.visibilityTaskBatchSize': 1000,
  'history.timerProcessorMaxPollRPS': 5,
  'history.timerTaskBatchSize': 1000,
  // After a suspend or a forward step of the clock, overdue timers are found at the next poll. The default is 5 minutes.
  'history.timerProcessorMaxPollInterval': '5s',
  // The CLI has its server reread them from the database at each use, which is a twentieth of a run's cost there.
  'system.forceSearchAttributesCacheRefreshOnRead': false,
};

export function spawnServer(binary: string, files: EmbeddedFiles, port: number): ServerProcess {
  files.prepare();
  const output = openSync(files.log, 'w', 0o600);
  const args = [
    ...['server', 'start-dev', '--headless', '--ip', HOST, '--port', String(port), '--log-level', 'error'],
    ...['--db-filename', files.database, '--sqlite-pragma', 'journal_mode=WAL', '--sqlite-pragma', 'synchronous=FULL'],
    ...Object.entries(SETTINGS).flatMap(([key, value]) => [
      '--dynamic-config-value',
      `${key}=${JSON.stringify(value)}`,
    ]),
  ];
  const { PATH, HOME, SystemRoot } = process.env;
  const child = spawn(binary, args, { stdio: ['ignore', output, output], env: { PATH, HOME, SystemRoot } });
  closeSync(output);
  let cause: string | undefined;
  // The cause comes first in the log, and a long stack after it.
  child.on('error', (error) => (cause = error.message)).on('exit', () => (cause = files.readLogStart()));
  child.unref();

  const hasSettled = async (): Promise<boolean> => cause !== undefined || (await isListening(port));
  const ready = waitUntil(hasSettled, START_TIMEOUT_MS).then((isSettled) => {
    if (isSettled && cause === undefined) return;
    child.kill('SIGKILL');
    throw new Refusal('conflict', `The embedded Temporal server did not start: ${cause ?? `see ${files.log}`}`);
  });
  return { pid: child.pid ?? NaN, ready };
}

/** Its state is on disk after every commit, and its own shutdown would wait seconds for pollers that have gone. */
export async function killServer(pid: number, port: number): Promise<void> {
  if (await isListening(port)) signal(pid, 'SIGKILL');
  await waitUntil(async () => !(await isListening(port)), 5000);
}

/** The kernel accepts connections for a frozen process too. */
export const isListening = (port: number): Promise<boolean> =>
  new Promise((resolve) => {
    const socket = connect(port, HOST, () => {
      socket.destroy();
      resolve(true);
    });
    socket.on('error', () => resolve(false));
  });

/** Whether the server answers, within `timeoutMs`, a request that reads its database. */
export async function isResponding(port: number, timeoutMs: number): Promise<boolean> {
  // Imported here, so that a server is spawned before this slow import.
  const { Connection, isGrpcServiceError } = await import('@temporalio/client');
  const connection = Connection.lazy({ address: `${HOST}:${port}`, interceptors: [] });
  try {
    await connection.withAbortSignal(AbortSignal.timeout(timeoutMs), () =>
      connection.workflowService.describeNamespace({ namespace: 'default' }),
    );
    return true;
  } catch (error) {
    // A server that sheds load is alive.
    return isGrpcServiceError(error) && (error.code as number) === GRPC_RESOURCE_EXHAUSTED;
  } finally {
    await connection.close();
  }
}

export async function waitUntil(predicate: () => Promise<boolean>, timeoutMs: number): Promise<boolean> {
  const deadline = performance.now() + timeoutMs;
  while (!(await predicate())) {
    if (performance.now() >= deadline) return false;
    await sleep(25);
  }
  return true;
}
