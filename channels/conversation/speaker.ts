import { credentialOf, isGuest, memberWith } from '../../core/chat/authority.ts';
import type { Destination } from '../../core/chat/posts.ts';
import type { Bounds, Platform } from '../../core/chat/schema.ts';
import { guestName } from '../../core/conversations/reach.ts';
import type { Origin } from '../../core/conversations/schema.ts';
import { Refusal } from '../../core/errors.ts';
import { hashOf } from '../../core/json.ts';
import type { Caller, Tenant } from '../../services/tenant.ts';

/** Who did something, as a verified request tells it. */
export interface Speaker {
  platform: Exclude<Platform, 'relay'>;
  user_id: string;
  username?: string;
  /** From a team or guild that is not ours. */
  is_foreign: boolean;
  /** Where it happened, as a destination's address. */
  address: string;
  /** A Slack thread or a Telegram topic in that room. */
  thread?: string;
  /** The platform's id for this delivery. A redelivery has the same one, and does nothing twice. */
  delivery_id: string;
}

export interface Standing {
  /** Undefined for a guest. */
  caller?: Caller;
  /** For conversations alone, which take guests too. */
  sender: Caller;
  bounds: Bounds;
}

/** Refuses anyone who is neither a member nor a guest. With nobody listed, that is everyone. */
export function standingOf(
  { config }: Tenant,
  { platform, user_id, username, is_foreign, delivery_id }: Speaker,
): Standing {
  const bounds = config.channels[platform];
  if (!bounds || is_foreign) throw new Refusal('forbidden', 'Tollgate does not serve this workspace.');
  const identity = memberWith(config, platform, user_id);
  const repeatable = { key: hashOf([platform, delivery_id]), fingerprint: '' };
  if (identity) return { bounds, caller: { ...identity, repeatable }, sender: { ...identity, repeatable } };
  if (isGuest(bounds.allowed_users, user_id, username)) {
    const credential = credentialOf(platform, user_id);
    return { bounds, sender: { member: guestName(platform, user_id), role: 'agent', credential, repeatable } };
  }
  throw new Refusal(
    'forbidden',
    `Tollgate does not know you. An admin can add "${platform}: ${user_id}" to your entry under members.`,
  );
}

export function requireMember({ caller }: Standing): Caller {
  if (!caller) throw new Refusal('forbidden', 'Guests may talk, but only members may do this.');
  return caller;
}

/** The shared chat that sees the reply to a command. Undefined if only the speaker does, as on Slack and Discord. */
export const getReplyRoom = ({ platform, address }: Speaker): Destination | undefined =>
  platform === 'telegram' && !address.startsWith('@') ? `${platform}:${address}` : undefined;

export const originOf = ({ platform, address, thread }: Speaker): Origin => ({
  platform,
  channel: address,
  thread: thread ?? null,
});
