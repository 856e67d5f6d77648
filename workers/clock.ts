/** Smaller corrections only delay timers by their own size. */
export const CLOCK_TOLERANCE_MS = 60_000;

/** Returns a function that tells whether the wall clock has been set back since its previous call. */
export function createClockMonitor(): () => boolean {
  const getOffset = (): number => Date.now() - performance.now();
  let offset = getOffset();
  return () => {
    const previous = offset;
    offset = getOffset();
    return previous - offset > CLOCK_TOLERANCE_MS;
  };
}
