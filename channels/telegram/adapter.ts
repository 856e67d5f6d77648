import { Api, Bot } from 'grammy';
import type { TelegramConfig } from '../../core/chat/schema.ts';
import { interactionsPath, REQUEST_MS } from '../channel.ts';
import type { Adapter } from '../channel.ts';
import { COMMANDS } from '../conversation/commands.ts';
import { telegramInlet, UPDATES } from './inlet.ts';
import { telegramOutlet } from './outlet.ts';

// A long poll is held for 30 s.
const POLL_SECONDS = 45;

export function telegramAdapter(config: TelegramConfig, public_url: string): Adapter {
  const { bot_token, secret_token, channel, topics } = config;
  const apiRoot = config.api_url.replace(/\/+$/, '');
  const api = new Api(bot_token, { apiRoot, timeoutSeconds: REQUEST_MS / 1000 });
  const webhook = public_url + interactionsPath('telegram');
  return {
    outlet: telegramOutlet(api, topics),
    listen: (conversation) =>
      telegramInlet(config, new Bot(bot_token, { client: { apiRoot, timeoutSeconds: POLL_SECONDS } }), conversation),

    async setUp() {
      const commands = Object.entries(COMMANDS).map(([command, { description }]) => ({ command, description }));
      await api.setMyCommands(commands);
      if (secret_token) await api.setWebhook(webhook, { secret_token, allowed_updates: UPDATES });
      return `Registered ${commands.length} commands. ${secret_token ? `The webhook is ${webhook}` : 'The server will poll.'}`;
    },

    async check() {
      const { username } = await api.getMe();
      if (channel !== undefined && (await api.getChat(channel)).is_forum !== true && topics)
        throw new Error(`The chat ${channel} has no topics.`);
      if (secret_token && (await api.getWebhookInfo()).url !== webhook)
        throw new Error('The webhook is not set. Run `tollgate channel setup telegram`.');
      return `@${username}, by ${secret_token ? 'webhook' : 'polling'}`;
    },
  };
}
