import type { Credential, Directory, Identity } from '../members/roles.ts';
import { matches } from '../policy/judge.ts';
import { splitDestination } from './posts.ts';
import type { Destination } from './posts.ts';
import { accountOf } from './routing.ts';
import type { Audiences } from './routing.ts';
import { Platform } from './schema.ts';
import type { Bounds, Profile } from './schema.ts';

export const COMMAND_NAMES = ['pending', 'rework', 'run', 'status', 'cancel', 'plan', 'mcp', 'login', 'help'] as const;
export type CommandName = (typeof COMMAND_NAMES)[number];

interface Powers {
  commands: readonly CommandName[];
  decides: boolean;
  mayUse: (tool: string) => boolean;
}

export const PROFILES: Record<Profile, Powers> = {
  operator: { commands: COMMAND_NAMES, decides: true, mayUse: () => true },
  trusted_team: { commands: COMMAND_NAMES, decides: true, mayUse: (tool) => !/^file\.(?!read$|list$)/.test(tool) },
  public_demo: {
    commands: ['run', 'status', 'cancel', 'mcp', 'help'],
    decides: false,
    mayUse: (tool) => ['http.get', 'http.head', 'chat.post'].includes(tool),
  },
};

export const matchesAny = (globs: readonly string[], tool: string): boolean =>
  globs.some((glob) => matches(glob, tool));

export const allowsTool = ({ profile, tools = ['*'] }: Pick<Bounds, 'profile' | 'tools'>, tool: string): boolean =>
  PROFILES[profile].mayUse(tool) && matchesAny(tools, tool);

/** A relay's identities are matched exactly, as its protocol says; ids elsewhere in any letter case. */
const sameAccount = (platform: Platform, a: string, b: string): boolean =>
  platform === 'relay' ? a === b : a.toLowerCase() === b.toLowerCase();

export const credentialOf = (platform: Platform, user_id: string): Credential => ({
  id: `channel:${platform}:${user_id}`,
  created_by: null,
});

/** The member who holds an account. The account is their credential, so that receipts name it. */
export function memberWith(config: Directory, platform: Platform, user_id: string): Identity | undefined {
  const found = Object.entries(config.members).find(([member]) => {
    const account = accountOf(config, member, platform);
    return account !== undefined && sameAccount(platform, account, user_id);
  });
  return (
    found && {
      member: found[0],
      role: found[1].role,
      credential: credentialOf(platform, user_id),
    }
  );
}

/** Whether `credential_id` is a chat account that no member of `directory` holds. */
export function isUnassignedAccount(directory: Directory, credential_id: string): boolean {
  const platform = Platform.options.find((name) => credential_id.startsWith(credentialOf(name, '').id));
  return !!platform && !memberWith(directory, platform, credential_id.slice(credentialOf(platform, '').id.length));
}

/** The member whose direct chat this is. Undefined for a room, where others read along. */
export function soleReaderOf(config: Audiences, destination: Destination): Identity | undefined {
  const { platform, address } = splitDestination(destination);
  return address.startsWith('@') ? memberWith(config, platform, address.slice(1)) : undefined;
}

export function isGuest(allowed_users: (string | number)[], user_id: string, username?: string): boolean {
  const names = ['*', user_id, `@${user_id}`, ...(username ? [`@${username}`] : [])].map((name) => name.toLowerCase());
  return allowed_users.some((entry) => names.includes(String(entry).toLowerCase()));
}
