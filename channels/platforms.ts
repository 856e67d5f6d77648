import type { Platform } from '../core/chat/schema.ts';
import type { Config } from '../core/config/schema.ts';
import { egressOf } from '../tools/egress/egress.ts';
import type { Adapter } from './channel.ts';

export type Adapters = Partial<Record<Platform, Adapter>>;

/** Each chat library loads only if its platform is in use. `public_url` is where the platforms reach this server. */
export async function openAdapters(config: Config, public_url: string): Promise<Adapters> {
  const { slack, discord, telegram, relay } = config.channels;
  return {
    ...(slack && { slack: (await import('./slack/adapter.ts')).slackAdapter(slack, public_url) }),
    ...(discord && { discord: (await import('./discord/adapter.ts')).discordAdapter(discord, public_url) }),
    ...(telegram && { telegram: (await import('./telegram/adapter.ts')).telegramAdapter(telegram, public_url) }),
    ...(relay && {
      relay: (await import('./relay/adapter.ts')).relayAdapter(egressOf(config), relay, config, public_url),
    }),
  };
}
