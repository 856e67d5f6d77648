import { z } from 'zod';
import { Accounts } from '../chat/accounts.ts';
import { Refusal } from '../errors.ts';
import { own } from '../json.ts';
import { Id, Name } from '../names.ts';
import { unknownName } from '../problems.ts';
import type { Path, Problem } from '../problems.ts';
import { Timestamp } from '../time.ts';

export const Capability = z.enum([
  'read',
  'approval.decide',
  'automation.write',
  'run.start',
  'run.control',
  'orchestration.write',
  'orchestration.approve',
  'orchestration.resolve_wait',
  'knowledge.write',
]);
export type Capability = z.infer<typeof Capability>;

export const Role = z.enum(['agent', 'viewer', 'approver', 'operator', 'admin']);
export type Role = z.infer<typeof Role>;

/** An agent never has these, whatever its config says. */
export const DECIDING: Capability[] = ['approval.decide', 'orchestration.approve'];

const CAPABILITIES: Record<Role, readonly Capability[]> = {
  agent: [],
  viewer: ['read'],
  approver: ['read', ...DECIDING],
  operator: Capability.options,
  admin: Capability.options,
};

export const RateLimit = z.int().min(1);

export const Member = z.strictObject({
  role: Role.describe('What this member may do'),
  ...Accounts.shape,
  capabilities: z.array(Capability).optional().describe('Single capabilities beyond those of the role'),
  departments: z.array(Name).optional().describe('Whose shared memory this member may read and add to'),
  tools: z
    .array(z.string())
    .optional()
    .describe('The tools that conversations may use for this member. `*` stands for any text'),
  timezone: z.string().optional().describe('Such as Europe/Berlin, for schedules set in chat'),
  requests_per_minute: RateLimit.optional().describe('In place of the tenant’s limit'),
  may_run: z
    .array(Name)
    .optional()
    .describe('Automations and orchestrations that this member may start, whatever the role'),
});
export type Member = z.infer<typeof Member>;

export interface Directory {
  members: Record<string, Member>;
  groups: Record<string, string[]>;
}

export const ADMIN = 'admin';
/** The actor named when a rule decided. No member may have this name. */
export const POLICY = 'policy';

export const Credential = z.object({
  id: z
    .string()
    .describe(
      'A token’s or a session’s id, `admin-token`, `channel:{platform}:{user id}`, or `none` when authentication is off',
    ),
  created_by: z.string().nullable().describe('Who made the token, or the session’s link'),
});
export type Credential = z.infer<typeof Credential>;

/** The credential ids of the admin token, and of a request while authentication is off. */
export const ADMIN_TOKEN_ID = 'admin-token';
export const NO_CREDENTIAL_ID = 'none';

export const Lineage = z.object({
  created_with: z.string().nullable().describe('The token that made it, directly or through a session'),
  created_in_session: Id.nullable().describe('The session that made it, if one did'),
});
export type Lineage = z.infer<typeof Lineage>;

export const SuspendedAt = Timestamp.nullable().describe('Set from a restore until an admin confirms it');

export const Token = z
  .object({
    id: Id,
    member: Name,
    created_by: Name,
    ...Lineage.shape,
    created_at: Timestamp,
    revoked_at: Timestamp.nullable(),
    suspended_at: SuspendedAt,
  })
  .meta({ id: 'Token' });
export type Token = z.infer<typeof Token>;

export const Identity = z.object({ member: Name, role: Role, credential: Credential }).meta({ id: 'Identity' });
export type Identity = z.infer<typeof Identity>;

export function can(directory: Directory, name: string, capability: Capability): boolean {
  const member = own(directory.members, name);
  if (!member || (member.role === 'agent' && DECIDING.includes(capability))) return false;
  return CAPABILITIES[member.role].includes(capability) || (member.capabilities?.includes(capability) ?? false);
}

export function requireCapability(directory: Directory, who: Identity, capability: Capability): void {
  if (can(directory, who.member, capability)) return;
  throw new Refusal('forbidden', `${who.member} has the role ${who.role}, which lacks "${capability}".`);
}

/** Which approvals they may decide is for each approval's terms to say. */
export function requireDecider(directory: Directory, who: Identity): void {
  if (!can(directory, who.member, 'orchestration.approve')) requireCapability(directory, who, 'approval.decide');
}

export function requireAdmin(who: Identity, action: string): void {
  if (who.role !== 'admin') throw new Refusal('forbidden', `Only an admin may ${action}.`);
}

const GROUP = 'group:';

/** The members that a list of names and `group:` names stands for. */
export function expand({ groups }: Directory, names: string[]): string[] {
  const members = (name: string): string[] =>
    name.startsWith(GROUP) ? (own(groups, name.slice(GROUP.length)) ?? []) : [name];
  return [...new Set(names.flatMap(members))];
}

export function unknownMember(directory: Directory, name: string, path: Path): Problem[] {
  const known = [...Object.keys(directory.members), ...Object.keys(directory.groups).map((group) => GROUP + group)];
  return known.includes(name) ? [] : [unknownName('member or group', name, known, path)];
}
