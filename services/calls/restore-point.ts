import { parseJson } from '../../core/json.ts';
import type { RunState } from '../../core/runs/state.ts';
import type { Queries, Transaction } from '../../store/transaction.ts';

/** The latest restore. The ledger has lost the attempts that were made after its backup. */
export interface RestorePoint {
  /** When the backup was taken, if that is known. */
  as_of: string | null;
  /** The event number of the restore. A run or goal with a lower position was in the backup. */
  position: number;
}

export const saveRestorePoint = (tx: Transaction, point: RestorePoint): Promise<void> =>
  tx.retention.marks.set('restore_point', JSON.stringify(point));

/** The restore point, if `run` or its goal was in the backup. A failed run counts too: it may have been retried since. */
export async function findPrecedingRestore(
  from: Queries,
  { id, goal_id }: RunState,
): Promise<RestorePoint | undefined> {
  const stored = await from.retention.marks.get('restore_point');
  if (stored === undefined) return undefined;
  const point = parseJson(stored) as RestorePoint;
  const position = await (goal_id === null ? from.runs.getPosition(id) : from.goals.getPosition(goal_id));
  return position < point.position ? point : undefined;
}

export const describeRestore = ({ as_of }: Pick<RestorePoint, 'as_of'>): string =>
  `the store was restored${as_of ? ` as of ${as_of}` : ''}, so this may have been done already`;
