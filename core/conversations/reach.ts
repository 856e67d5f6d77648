import { matchesAny, PROFILES } from '../chat/authority.ts';
import type { Bounds, SlackConfig } from '../chat/schema.ts';
import type { Config } from '../config/schema.ts';
import { Refusal } from '../errors.ts';
import { own } from '../json.ts';
import { basesBound, BUILT_IN, toolsOfBase } from '../knowledge/bases.ts';
import { can, requireCapability } from '../members/roles.ts';
import type { Identity } from '../members/roles.ts';
import type { ToolNature } from '../policy/classes.ts';
import { judge } from '../policy/judge.ts';
import type { Origin } from './schema.ts';

// What a person can reach by talking. It is never more than both they and the place allow.

/** Who talks, and where. A guest's name is no member's. */
export interface Seat {
  requested_by: string;
  origin: Origin;
}

type PlaceBounds = Bounds & Pick<SlackConfig, 'guest_tools' | 'room_memory'>;

const CLOSED: PlaceBounds = {
  profile: 'public_demo',
  tools: [],
  strict_kb_grounding: false,
  guest_tools: [],
  room_memory: 'none',
};

export const guestName = (platform: string, user_id: string): string => `guest@${platform}.${user_id}`;

export const boundsOf = ({ channels, conversations }: Config, { platform }: Origin): PlaceBounds =>
  platform === 'api' ? { ...CLOSED, tools: undefined, ...conversations.api } : (channels[platform] ?? CLOSED);

/** Nobody else reads along. */
const isPrivate = ({ channel }: Origin): boolean => channel === null || channel.startsWith('@');

/** In a public demo, a member is served as a guest is. */
export const isTrusted = (config: Config, { requested_by, origin }: Seat): boolean =>
  can(config, requested_by, 'read') && boundsOf(config, origin).profile !== 'public_demo';

/** With no list of their own, a member gets only what their role reaches without talking. */
const toolsOfRole = (config: Config, member: string): string[] =>
  can(config, member, 'automation.write') ? ['*'] : ['kb.*', 'memory.*'];

export const isMemoryTool = (name: string): boolean => name.startsWith('memory.');

function isListed(
  config: Config,
  seat: Seat,
  tool: ToolNature,
  unlisted = toolsOfRole(config, seat.requested_by),
): boolean {
  const { profile, tools = ['*'], guest_tools } = boundsOf(config, seat.origin);
  const { gate, effect } = judge(config, { tool });
  if (gate === 'deny' || !matchesAny(tools, tool.name)) return false;
  if (effect === 'read' && !isMemoryTool(tool.name) && matchesAny(guest_tools, tool.name)) return true;
  return (
    isTrusted(config, seat) &&
    PROFILES[profile].mayUse(tool.name) &&
    matchesAny(own(config.members, seat.requested_by)?.tools ?? unlisted, tool.name)
  );
}

/** `memory.*` and `kb.*` reach all that a member may read, so they are only for where nobody reads along. */
export function mayUse(config: Config, seat: Seat, tool: ToolNature): boolean {
  const isPersonal = isMemoryTool(tool.name) || tool.name.startsWith(`${BUILT_IN}.`);
  return (!isPersonal || (isPrivate(seat.origin) && isTrusted(config, seat))) && isListed(config, seat, tool);
}

/** `chat.post` could carry what a person was shown to a channel, unasked. */
export const mayConverseWith = (config: Config, seat: Seat, tool: ToolNature): boolean =>
  tool.name !== 'chat.post' && mayUse(config, seat, tool);

/** The knowledge bases that answers here are checked against. No server is asked, so one that is down still binds. */
export function basesAt(config: Config, seat: Seat): string[] {
  // Making a channel strict opens the knowledge bases to its members, unless one has a list of their own.
  const unlisted = boundsOf(config, seat.origin).strict_kb_grounding ? ['*'] : undefined;
  const declared = { effect: 'read', by: '`knowledge`' } as const;
  return basesBound(config, { tools: ['*'] }).filter((base) =>
    Object.values(toolsOfBase(config, base)).some((name) => isListed(config, seat, { name, declared }, unlisted)),
  );
}

/** Whether a collection of these departments may be quoted here. */
export function mayQuote(config: Config, seat: Seat, departments: string[] | null): boolean {
  const scopes = scopesAt(config, seat);
  return departments?.some((name) => scopes.includes(`department:${name}`)) ?? true;
}

/** The scopes of memory that an answer may draw on here. */
export function scopesAt(config: Config, seat: Seat): string[] {
  if (!isTrusted(config, seat)) return [];
  const departments = (own(config.members, seat.requested_by)?.departments ?? []).map((name) => `department:${name}`);
  if (isPrivate(seat.origin)) return ['tenant', ...departments, 'private'];
  const { room_memory } = boundsOf(config, seat.origin);
  return { none: [], tenant: ['tenant'], department: ['tenant', ...departments] }[room_memory];
}

export const mayAuthor = (config: Config, seat: Seat): boolean =>
  isTrusted(config, seat) && can(config, seat.requested_by, 'automation.write');

export function requireAuthor(config: Config, who: Identity, origin: Origin): void {
  requireCapability(config, who, 'automation.write');
  if (!mayAuthor(config, { requested_by: who.member, origin }))
    throw new Refusal('forbidden', 'Automations cannot be made in a public channel.');
}

/** Whether there is anything to answer messages with. */
export const converses = (config: Config, platform: Origin['platform']): boolean =>
  own(config.models, config.conversations.model) !== undefined ||
  boundsOf(config, { platform, channel: null, thread: null }).strict_kb_grounding;
