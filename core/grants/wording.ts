import type { GrantState } from './schema.ts';

export function describeHolder({ scope, requested_by, automation, agent, run_id }: GrantState): string {
  if (requested_by === null) return 'anyone';
  if (scope === 'member') return `any call by ${requested_by}`;
  if (run_id !== null) return `${requested_by} in ${automation === null ? `its own run "${run_id}"` : run_id}`;
  if (automation !== null) return `${requested_by} in runs of ${automation}`;
  return `${requested_by} ${agent === null ? 'with no agent label' : `calling itself "${agent}"`}`;
}

export function describeArguments({ when, approval_id }: GrantState): string {
  if (when === null) return `the same as those of ${approval_id}`;
  return when === 'true' ? 'any' : when;
}
