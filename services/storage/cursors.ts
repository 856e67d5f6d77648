import type { EventFilter } from '../../core/audit/events.ts';
import { Refusal } from '../../core/errors.ts';
import type { Queries } from '../../store/transaction.ts';

/** The earliest cursor after which no event is missing. A run's or a goal's may lie before the whole log's. */
export async function oldestCursor({ retention }: Queries, { run_id, goal_id }: EventFilter): Promise<number> {
  const horizon = await retention.horizon();
  if (horizon === 0) return 0;
  let first: number | undefined;
  if (run_id) first = (await retention.isWhole('runs', run_id)) ? 1 : await retention.firstEventOf(run_id);
  else if (goal_id) first = (await retention.isWhole('goals', goal_id)) ? 1 : await retention.firstSnapshotOf(goal_id);
  return Math.min(horizon, (first ?? Infinity) - 1);
}

/** Call it after reading the events, so that a sweep between the two cannot go unnoticed. */
export async function requireRetained(from: Queries, filter: EventFilter, cursor: number): Promise<void> {
  const oldest = await oldestCursor(from, filter);
  if (cursor >= oldest) return;
  throw new Refusal(
    'gone',
    `Retention has removed events that this needs. The oldest cursor still kept is ${oldest}.`,
    {
      oldest_cursor: String(oldest),
    },
  );
}
