import { Discord } from '../chat/stand-ins/discord.ts';
import { Slack } from '../chat/stand-ins/slack.ts';
import { Telegram } from '../chat/stand-ins/telegram.ts';

export const DATA_FOLDERS = 'test/fixtures/data-folders';
export const DATABASES = { 'tollgate.db.br': 'tollgate.db', 'temporal.db.br': 'temporal/temporal.db' };

/** The chat platforms and the config with which each stored data folder was recorded. */
export async function chatOffice() {
  const platforms = await Promise.all([new Slack(), new Discord(), new Telegram()].map((platform) => platform.start()));
  const each = (value: (platform: (typeof platforms)[number]) => unknown) =>
    Object.fromEntries(platforms.map((platform) => [platform.name, value(platform)]));
  const config = {
    members: {
      lead: { role: 'approver', ...each((platform) => platform.account(1)) },
      deputy: { role: 'approver', ...each((platform) => platform.account(2)) },
    },
    channels: each((platform) => platform.config()),
  };
  return { platforms, config };
}
