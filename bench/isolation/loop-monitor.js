// Preloaded into the server. On SIGUSR2 it reports the most CPU time that one turn of the event loop has taken.
import { writeFileSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';

if (isMainThread && process.argv.includes('serve')) {
  let [previous, longest_ms] = [process.threadCpuUsage(), 0];
  setInterval(() => {
    const { user, system } = process.threadCpuUsage(previous);
    previous = process.threadCpuUsage();
    longest_ms = Math.max(longest_ms, (user + system) / 1000);
  }, 5).unref();
  process.on('SIGUSR2', () => {
    writeFileSync('loop-delay.txt', String(Math.round(longest_ms)));
    longest_ms = 0;
  });
}
