import { interactionsPath } from '../channel.ts';
import { COMMANDS } from '../conversation/commands.ts';

// Slack has commands of its own with these names.
const RESERVED = ['status', 'help'];
// With these, the bot hears a follow-up or an answer that does not mention it.
const HISTORIES = ['im:history', 'channels:history', 'groups:history'];

/** Without an address at which Slack can reach this server, the app uses Socket Mode. */
export function slackManifest(public_url: string | undefined): string {
  const url = public_url && public_url + interactionsPath('slack');
  const own = Object.entries(COMMANDS).filter(([name]) => !RESERVED.includes(name));
  const commands = [
    ['tollgate', { description: 'Approvals and runs', usage: Object.keys(COMMANDS).join(' | ') }] as const,
    ...own,
  ];
  const manifest = {
    display_information: { name: 'Tollgate', description: 'Risky actions wait here for a person.' },
    features: {
      app_home: { home_tab_enabled: true, messages_tab_enabled: true, messages_tab_read_only_enabled: false },
      bot_user: { display_name: 'Tollgate' },
      slash_commands: commands.map(([name, { description, usage }]) => ({
        command: `/${name}`,
        description,
        url,
        should_escape: false,
        usage_hint: usage || undefined,
      })),
    },
    oauth_config: {
      scopes: { bot: ['chat:write', 'chat:write.public', 'commands', 'im:write', 'app_mentions:read', ...HISTORIES] },
    },
    settings: {
      event_subscriptions: {
        request_url: url,
        bot_events: ['app_home_opened', 'app_mention', 'message.im', 'message.channels', 'message.groups'],
      },
      interactivity: { is_enabled: true, request_url: url },
      socket_mode_enabled: !url,
    },
  };
  return JSON.stringify(manifest, null, 2);
}
