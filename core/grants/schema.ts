import { z } from 'zod';
import { LIMITS } from '../limits.ts';
import { Credential } from '../members/roles.ts';
import { Id, Label, Name } from '../names.ts';
import { PageQuery } from '../pages.ts';
import { Duration, milliseconds, Timestamp } from '../time.ts';

export const GRANT_LIMITS = { days: 30, uses: 10_000, condition_characters: 2000, active_per_tool: 200 } as const;

export const GrantScope = z
  .enum(['run', 'agent', 'member', 'anyone'])
  .describe('Whose calls it covers: those of one run, of one automation or `agent` label, of one member, or all');
export type GrantScope = z.infer<typeof GrantScope>;

export const Grant = z
  .object({
    id: Id,
    status: z.enum(['active', 'suspended', 'used_up', 'expired', 'revoked']),
    approval_id: Id.describe('The approval that it was made from'),
    tool: z.string(),
    when: z.string().nullable().describe('A CEL condition on `args`'),
    args_hash: z.string().nullable().describe('Without `when`, the only arguments that it covers'),
    scope: GrantScope,
    requested_by: Name.nullable().describe('The member whose calls it covers. The next three hold only within them'),
    automation: Name.nullable(),
    agent: Label.nullable(),
    run_id: Label.nullable(),
    uses: z.int(),
    max_uses: z.int(),
    expires_at: Timestamp,
    reason: z.string().nullable(),
    created_by: Name,
    credential: Credential,
    created_at: Timestamp,
    revoked_by: Name.nullable(),
    revoked_at: Timestamp.nullable(),
  })
  .meta({ id: 'Grant' });
export type Grant = z.infer<typeof Grant>;

/** A grant as stored. Its status follows from the rest, and from the time. */
export type GrantState = Omit<Grant, 'status'> & {
  /** The credential behind `credential`, which is kept because a grant may outlast its session. */
  created_with?: string;
  /** Set from a restore until an admin confirms it. */
  suspended_at?: string;
};

export const NewGrant = z
  .strictObject({
    approval_id: Id.describe('It gives the tool and the scope. If it is pending, it is approved too'),
    when: z
      .string()
      .max(GRANT_LIMITS.condition_characters)
      .optional()
      .describe('A CEL condition on `args`; "true" covers any. Default: only the approval’s own arguments'),
    scope: GrantScope.optional().describe('Default: `run`, or `agent` if the call names no run'),
    expires_after: Duration.refine((text) => milliseconds(text) <= GRANT_LIMITS.days * 86_400_000, {
      error: `A grant lasts ${GRANT_LIMITS.days} days at most. For longer, write an auto_approve rule.`,
    }).default('1h'),
    max_uses: z.int().min(1).max(GRANT_LIMITS.uses).default(50),
    reason: z.string().max(LIMITS.reason_characters).optional(),
  })
  .meta({ id: 'NewGrant' });
export type NewGrant = z.input<typeof NewGrant>;
export type GrantRequest = z.output<typeof NewGrant>;

export const GrantQuery = PageQuery.extend({
  all: z.stringbool().optional().describe('Also those that are used up, expired or revoked'),
});
export type GrantQuery = z.infer<typeof GrantQuery>;
