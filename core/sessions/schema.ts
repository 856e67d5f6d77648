import { z } from 'zod';
import { Capability, Identity, Lineage, SuspendedAt } from '../members/roles.ts';
import { Id, Name } from '../names.ts';
import { Timestamp } from '../time.ts';

export const SESSION_LIMITS = { link_minutes: 15, session_days: 7 } as const;

/** It begins as a link, and starts when the link is spent. */
export const Session = z
  .object({
    id: Id,
    member: Name,
    created_by: Name.describe('Who made its link'),
    created_with: z.string().describe('The credential that made its link. Revoking that token ends the session'),
    created_in_session: Lineage.shape.created_in_session,
    created_at: Timestamp,
    started_at: Timestamp.nullable().describe('Null until its link is spent'),
    expires_at: Timestamp,
    ended_at: Timestamp.nullable(),
    suspended_at: SuspendedAt,
  })
  .meta({ id: 'Session' });
export type Session = z.infer<typeof Session>;

export const SignInLink = Session.pick({ id: true, member: true, expires_at: true })
  .extend({ url: z.string().describe('It works once. Treat it as a password until then') })
  .meta({ id: 'SignInLink' });
export type SignInLink = z.infer<typeof SignInLink>;

export const NewSignInLink = z.strictObject({
  member: Name.optional().describe('Default: yourself. Only an admin may name another'),
});
export type NewSignInLink = z.infer<typeof NewSignInLink>;

export const SignIn = z.strictObject({ secret: z.string().max(200) });

export interface SignedIn {
  session: Session;
  /** Sent as the bearer token. It is worth nothing without the cookie, nor the cookie without it. */
  csrf_token: string;
}

export const Abilities = Identity.extend({ capabilities: z.array(Capability), may_run: z.array(Name) });
export type Abilities = z.infer<typeof Abilities>;
