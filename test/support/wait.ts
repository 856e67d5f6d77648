import { setTimeout as sleep } from 'node:timers/promises';

/** Polls until `probe` gives something truthy without throwing, and gives that. */
export async function eventually<T>(probe: () => T | Promise<T>, withinMs = 45_000): Promise<NonNullable<T>> {
  const deadline = Date.now() + withinMs;
  for (;;) {
    let failure: unknown;
    try {
      const value = await probe();
      if (value) return value;
    } catch (error) {
      failure = error;
    }
    if (Date.now() > deadline) throw failure ?? new Error(`Never became true: ${probe}`);
    await sleep(25);
  }
}
