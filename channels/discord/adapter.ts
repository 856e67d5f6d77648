import { ApplicationCommandOptionType, PermissionFlagsBits as May, REST, Routes } from 'discord.js';
import type { DiscordConfig } from '../../core/chat/schema.ts';
import { interactionsPath, REQUEST_MS } from '../channel.ts';
import type { Adapter } from '../channel.ts';
import { COMMANDS } from '../conversation/commands.ts';
import { discordInlet } from './inlet.ts';
import { discordOutlet } from './outlet.ts';

const PERMISSIONS =
  May.ViewChannel |
  May.SendMessages |
  May.EmbedLinks |
  May.ReadMessageHistory |
  May.CreatePublicThreads |
  May.SendMessagesInThreads;

export function discordAdapter(config: DiscordConfig, public_url: string): Adapter {
  const { api_url, bot_token, application_id, guild_id, channel, public_key } = config;
  const options = { api: api_url.replace(/\/+$/, ''), timeout: REQUEST_MS };
  // Posts hand their waiting and retrying to Temporal. Answers to people, which have none behind them, keep the client's.
  const posting = new REST({ ...options, retries: 0, rejectOnRateLimit: () => true }).setToken(bot_token);
  const rest = new REST(options).setToken(bot_token);
  return {
    outlet: discordOutlet(posting),
    listen: (conversation) => discordInlet({ ...config, api_url: options.api }, rest, conversation),

    async setUp() {
      const body = Object.entries(COMMANDS).map(([name, { description, usage }]) => ({
        name,
        description,
        options: usage
          ? [
              {
                type: ApplicationCommandOptionType.String,
                name: 'text',
                description: usage,
                required: usage.startsWith('<'),
              },
            ]
          : [],
      }));
      await rest.put(Routes.applicationCommands(application_id), { body });
      const invite = new URLSearchParams({
        client_id: application_id,
        scope: 'bot applications.commands',
        permissions: String(PERMISSIONS),
        guild_id,
      });
      return [
        `Registered ${body.length} commands. Invite the bot: https://discord.com/oauth2/authorize?${invite.toString()}`,
        public_key
          ? `Set the Interactions Endpoint URL to ${public_url}${interactionsPath('discord')}`
          : 'Leave the Interactions Endpoint URL empty.',
      ].join('\n');
    },

    async check() {
      const { username } = (await rest.get(Routes.user())) as { username: string };
      const found = channel ? ((await rest.get(Routes.channel(channel))) as { guild_id?: string }) : { guild_id };
      if (found.guild_id !== guild_id) throw new Error(`The channel ${channel ?? ''} is not in the guild ${guild_id}.`);
      return `${username}, over ${public_key ? 'HTTP' : 'the gateway'}`;
    },
  };
}
