import { workflowOfRun } from '../../core/workflows.ts';
import type { Workflow } from '../../core/workflows.ts';
import type { Queries } from '../../store/transaction.ts';
import { openConversationIds } from '../conversations/follow.ts';

/** False for a run or a goal that the store shows as finished, whose workflow would have nothing to do. */
export async function mayHaveWork(from: Queries, { workflow, id }: Workflow): Promise<boolean> {
  if (workflow === 'run') return (await from.runs.find(id))?.open ?? false;
  if (workflow !== 'goal') return true;
  const goal = await from.goals.find(id);
  if (goal?.ended_at === null) return true;
  return goal?.run_id ? mayHaveWork(from, { workflow: 'run', id: goal.run_id }) : false;
}

/** Every workflow that has work left. */
export async function openWork(from: Queries): Promise<Workflow[]> {
  const named = (workflow: Workflow['workflow'], ids: string[]): Workflow[] => ids.map((id) => ({ workflow, id }));
  return [
    ...(await from.runs.open()).map(workflowOfRun),
    ...named('goal', await from.goals.openIds()),
    ...named('conversation', await openConversationIds(from)),
    ...named('approval', await from.approvals.openIds()),
  ];
}
