import type { RunningServer } from '../workers/server.ts';

/** Resolves at the first request to stop. A second one ends the process at once. */
export function interruption(): Promise<void> {
  let firstAt: number | undefined;
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
      process.on(signal, () => {
        // npm passes on the Ctrl-C that the terminal has already sent, so one keypress arrives twice.
        if (Date.now() - (firstAt ??= Date.now()) > 500) process.exit(130);
        resolve();
      });
    }
  });
}

/** Does the work, then stops the server however the work ended. */
export async function whileServing<T>(server: RunningServer, work: () => Promise<T>): Promise<T> {
  try {
    return await Promise.race([work(), server.running.then(() => Promise.reject(new Error('The worker stopped.')))]);
  } finally {
    await server.stop();
  }
}
