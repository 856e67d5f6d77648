import type { Approval } from './schema.ts';

/** One sentence on how an approval ended, the same on every surface. */
export function describeOutcome({
  status,
  winning_decision: won,
  superseded_by,
}: Pick<Approval, 'status' | 'winning_decision' | 'superseded_by'>): string {
  if (!won) return status;
  if (status === 'superseded') return `edited by ${won.actor ?? ''} and replaced by ${superseded_by ?? ''}`;
  const verb = status === 'reworked' ? 'sent back' : status;
  return `${verb}${won.actor ? ` by ${won.actor}` : ''}${won.reason ? `: ${won.reason}` : ''}`;
}

export function voteCount({ votes, quorum }: Pick<Approval, 'votes' | 'quorum'>): string {
  const voters = votes.map(({ member, choice }) => (choice ? `${member}: ${choice}` : member)).join(', ');
  return `${votes.length} of ${quorum}${voters && ` (${voters})`}`;
}

/** In the largest unit of which there are at least two. */
export function timeLeft({ expires_at }: Pick<Approval, 'expires_at'>, now: number): string {
  const left = Math.max(0, Date.parse(expires_at) - now);
  const [unit, size] = Object.entries({ days: 86_400_000, hours: 3_600_000, minutes: 60_000 }).find(
    ([, ms]) => left >= 2 * ms,
  ) ?? ['seconds', 1000];
  return `${Math.round(left / size)} ${unit}`;
}

/** A title is the author's to choose, so this is what tells people which automation asks. */
export function describePlace({ run_id, goal_id, automation }: Approval): string {
  const run = run_id && (automation === null ? `its own run "${run_id}"` : `${automation} (${run_id})`);
  return [run, goal_id].filter(Boolean).join(' of ');
}

export function describeAsker(approval: Approval): string {
  const { requested_by, agent } = approval;
  const place = describePlace(approval);
  return `${requested_by}${agent ? ` (calling itself "${agent}")` : ''}${place && `, in ${place}`}`;
}

export const erasedNote = ({ args_hash, content_hidden, requested_by }: Approval): string =>
  content_hidden
    ? `The arguments are private to ${requested_by}, admins and the approvers who were asked.`
    : `The arguments have been erased. Their hash is ${args_hash}`;

export const isEditable = ({ source }: Pick<Approval, 'source'>): boolean =>
  ['step', 'agent_call', 'gateway'].includes(source);
