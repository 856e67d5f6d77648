import type { HistoryEntry } from './history.ts';
import { findViolations, formatViolation } from './oracle.ts';
import { countEntries, runSequence } from './sequence.ts';

const SEED = 1;
/** Enough for one round of crash, policy changes, backup and restore. */
const COMMAND_COUNT = 300;

it('keeps promises 1 to 3 through a random sequence of commands', async () => {
  const history: HistoryEntry[] = [];
  await runSequence(SEED, COMMAND_COUNT, history);
  expect(findViolations(history).map((violation) => formatViolation(history, violation))).toEqual([]);
  expect(Object.keys(countEntries(history))).toEqual(
    expect.arrayContaining([
      ...['start', 'version', 'policy', 'cancel', 'crash', 'backup', 'restore', 'succeeded'],
      ...['retry', 'retry latest', 'retry from_step'],
      ...['approve', 'edit', 'reject', 'run_again', 'mark_done', 'approve 409'].map((action) => `decision ${action}`),
      ...['ok', 'false_check', '302', '422', '500', 'reset', 'is_error', 'held'].map((kind) => `request ${kind}`),
    ]),
  );
}, 600_000);
