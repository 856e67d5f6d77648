import { z } from 'zod';
import { can, expand } from '../members/roles.ts';
import type { Capability, Directory } from '../members/roles.ts';
import { Duration, milliseconds } from '../time.ts';

export const Risk = z.enum(['low', 'normal', 'high']);
export type Risk = z.infer<typeof Risk>;

export const Effect = z.enum(['read', 'write']);
export type Effect = z.infer<typeof Effect>;

export const ApprovalRules = z.strictObject({
  quorum: z.int().min(1).max(100).optional().describe('How many different members must approve. Default: 1'),
  approvers: z.array(z.string()).min(1).optional().describe('Members and `group:` names. Default: all who may decide'),
  exclude_requester: z.boolean().optional().describe('Whoever started the run may not decide'),
  expires_after: Duration.optional().describe('When it expires undecided. Default: 3d'),
  escalate_after: Duration.optional().describe('When to tell `escalate_to` that this is still open'),
  remind_every: Duration.refine((text) => milliseconds(text) >= 1000, { error: 'Remind once a second at most.' })
    .optional()
    .describe('How often chat reminds those who have not voted'),
  escalate_to: z.array(z.string()).optional().describe('Who else is told. It gives them no vote'),
});
export type ApprovalRules = z.infer<typeof ApprovalRules>;

/** What one source (a rule, a step, an earlier approval) asks of a gate. It may be silent on any point. */
export interface Demand {
  risk?: Risk;
  quorum?: number;
  approver_lists?: string[][];
  exclude_requester?: boolean;
  expires_after_ms?: number;
  escalate_after_ms?: number;
  remind_every_ms?: number;
  escalate_to?: string[];
}

export type Terms = Required<Omit<Demand, 'escalate_after_ms' | 'remind_every_ms'>> &
  Demand & {
    /** What a member needs in order to vote. Default: approval.decide */
    capability?: Capability;
  };

const THREE_DAYS = 3 * 86_400_000;

export function demandOf(
  risk: Risk | undefined,
  rules: Omit<ApprovalRules, 'approvers'> & { approvers?: string[] } = {},
): Demand {
  return {
    risk,
    quorum: rules.quorum,
    approver_lists: rules.approvers && [rules.approvers],
    exclude_requester: rules.exclude_requester,
    expires_after_ms: rules.expires_after ? milliseconds(rules.expires_after) : undefined,
    escalate_after_ms: rules.escalate_after ? milliseconds(rules.escalate_after) : undefined,
    remind_every_ms: rules.remind_every ? milliseconds(rules.remind_every) : undefined,
    escalate_to: rules.escalate_to,
  };
}

/** The loosest terms that satisfy every demand. */
export function strictest(demands: Demand[]): Terms {
  const shortest = (key: keyof Demand & `${string}_ms`): number | undefined =>
    demands.flatMap((demand) => demand[key] ?? []).sort((a, b) => a - b)[0];
  const lists = demands.flatMap((demand) => demand.approver_lists ?? []);
  return {
    risk: Risk.options.findLast((risk) => demands.some((demand) => demand.risk === risk)) ?? 'normal',
    quorum: Math.max(1, ...demands.map((demand) => demand.quorum ?? 1)),
    approver_lists: [...new Map(lists.map((list) => [JSON.stringify(list), list])).values()],
    exclude_requester: demands.some((demand) => demand.exclude_requester),
    expires_after_ms: shortest('expires_after_ms') ?? THREE_DAYS,
    escalate_after_ms: shortest('escalate_after_ms'),
    remind_every_ms: shortest('remind_every_ms'),
    escalate_to: [...new Set(demands.flatMap((demand) => demand.escalate_to ?? []))],
  };
}

/** Why no rule may stand in for people under these terms, if that is so. */
export function needsPeople(terms: Terms): string | undefined {
  if (terms.risk === 'high') return 'the risk is high';
  if (terms.quorum > 1) return `it needs a quorum of ${terms.quorum}`;
  if (terms.approver_lists.length > 0) return 'it has named approvers';
  return terms.exclude_requester ? 'it needs someone other than the requester' : undefined;
}

type Electorate = Pick<Terms, 'approver_lists' | 'exclude_requester' | 'capability'> & { requested_by?: string };

/** Who may decide today. Groups are read afresh, so a member who has left one has lost its vote. */
export function deciders(
  directory: Directory,
  { approver_lists, exclude_requester, requested_by, capability = 'approval.decide' }: Electorate,
): string[] {
  const lists = approver_lists.map((list) => new Set(expand(directory, list)));
  return Object.keys(directory.members).filter(
    (member) =>
      can(directory, member, capability) &&
      lists.every((list) => list.has(member)) &&
      !(exclude_requester && member === requested_by),
  );
}

export function unreachableQuorum(directory: Directory, terms: Electorate & { quorum: number }): string | undefined {
  const members = deciders(directory, terms);
  if (members.length >= terms.quorum) return undefined;
  if (members.length === 0) return 'Nobody is left who may approve this.';
  return `This needs ${terms.quorum} approvers, but only ${members.join(', ')} may decide it.`;
}
