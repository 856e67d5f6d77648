import { Context } from '@temporalio/activity';

/** Tells Temporal each second that the work is alive, so that another process takes it over soon after a crash. */
export async function withHeartbeat<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const context = Context.current();
  const pulse = setInterval(() => context.heartbeat(), 1000);
  try {
    return await work(context.cancellationSignal);
  } finally {
    clearInterval(pulse);
  }
}
