import { LogLevel, webApi } from '@slack/bolt';
import type { SlackConfig } from '../../core/chat/schema.ts';
import { REQUEST_MS } from '../channel.ts';
import type { Adapter } from '../channel.ts';
import { slackInlet } from './inlet.ts';
import { slackManifest } from './manifest.ts';
import { slackOutlet } from './outlet.ts';

export function slackAdapter(config: SlackConfig, public_url: string): Adapter {
  // Left to itself the client would retry for half an hour, and posting is not idempotent.
  const clientOptions = {
    slackApiUrl: config.api_url,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    timeout: REQUEST_MS,
    logLevel: LogLevel.ERROR,
  };
  const client = new webApi.WebClient(config.bot_token, clientOptions);
  return {
    outlet: slackOutlet(client),
    listen: (conversation) => slackInlet({ config, client, clientOptions }, conversation),
    setUp: () => Promise.resolve(slackManifest(config.app_token ? undefined : public_url)),
    async check() {
      const { user, team, team_id, response_metadata } = await client.auth.test();
      if (config.team_id && config.team_id !== team_id)
        throw new Error(`The token is for the team ${team_id ?? ''}, not ${config.team_id}.`);
      if (response_metadata?.scopes?.includes('chat:write') === false)
        throw new Error('The token lacks the scope chat:write.');
      if (config.app_token) await new webApi.WebClient(config.app_token, clientOptions).apps.connections.open();
      return `${user ?? ''} in ${team ?? ''}, over ${config.app_token ? 'Socket Mode' : 'HTTP'}`;
    },
  };
}
