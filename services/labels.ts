import type { Label, Workflow } from '../core/workflows.ts';
import type { Tenant } from './tenant.ts';

/** Undefined for the other kinds of workflow. */
export async function labelOf({ store }: Tenant, { workflow, id }: Workflow): Promise<Label | undefined> {
  const run = workflow === 'run' && (await store.read.runs.find(id));
  if (run) return label(run.automation, run.version, run.status, run.requested_by);
  const goal = workflow === 'goal' && (await store.read.goals.find(id));
  return goal ? label(goal.orchestration, goal.version, goal.status, goal.created_by) : undefined;
}

const label = (name: string, version: number, status: string, member: string): Label => ({
  name,
  status,
  summary: `\`${name}\` v${version}, for \`${member}\``,
});
