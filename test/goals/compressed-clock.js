// Preloaded into a server with --import. A day passes in DAY_MS while the file CLOCK_FILE says that time is flying,
// and the long timers that workflows set in Temporal are shortened to match. The product has no hook for this.
import { readFileSync, watch } from 'node:fs';
import { isMainThread } from 'node:worker_threads';

export const DAY_MS = 30;
const SPEED = 86_400_000 / DAY_MS;
const realNow = Date.now;

/** The clock is `skipped` ahead, and from the real moment `since` gains `flight` more. */
export const virtualNow = ({ skipped, since, flight }) =>
  realNow() + skipped + Math.min(flight, (realNow() - since) * SPEED);

const file = process.env.CLOCK_FILE;
if (file && isMainThread) {
  const read = () => JSON.parse(readFileSync(file, 'utf8'));
  let clock = read();
  watch(file.replace(/[^/]+$/, ''), () => (clock = read())).unref();
  Date.now = () => virtualNow(clock);

  const { Worker } = (await import('@temporalio/worker')).default;
  const { create } = Worker;
  const compressing = (activity) => async (ref) => {
    const next = await activity(ref);
    return next.wake_in_ms > 60_000 ? { ...next, wake_in_ms: Math.max(300, Math.ceil(next.wake_in_ms / SPEED)) } : next;
  };
  Worker.create = ({ activities: { advance, advanceGoal, ...others }, ...options }) =>
    create.call(Worker, {
      ...options,
      activities: { ...others, advance: compressing(advance), advanceGoal: compressing(advanceGoal) },
    });
}
