import type { Config } from '../config/schema.ts';
import { conversationProblems } from '../conversations/validate.ts';
import type { Salvaged } from '../documents/shape.ts';
import type { Directory } from '../members/roles.ts';
import type { Problem } from '../problems.ts';
import { accountOf, recipientProblems } from './routing.ts';
import { Platform } from './schema.ts';

export function* chatProblems(config: Salvaged<Config>, directory: Directory): Generator<Problem> {
  const { channels = {} } = config;
  yield* conversationProblems(config);
  for (const platform of Platform.options) {
    const holders = new Map<string, string>();
    for (const member of Object.keys(directory.members)) {
      const account = accountOf(directory, member, platform)?.toLowerCase();
      if (account === undefined) continue;
      // One person with two members would have two votes.
      const holder = holders.get(account);
      if (holder)
        yield {
          path: ['members', member, platform],
          message: `${holder} has this account already.`,
          suggestion: 'Give each person one member.',
        };
      holders.set(account, member);
    }
  }
  if (channels.slack && !channels.slack.signing_secret && !channels.slack.app_token) {
    const suggestion = 'Give `signing_secret` (HTTP) or `app_token` (Socket Mode).';
    yield { path: ['channels', 'slack'], message: 'Slack’s clicks would have no way in.', suggestion };
  }
  for (const [i, route] of (channels.routes ?? []).entries()) {
    for (const [n, recipient = 'approvers'] of (route?.to ?? []).entries()) {
      if (recipient !== 'approvers')
        yield* recipientProblems({ ...directory, channels }, recipient, ['channels', 'routes', i, 'to', n]);
    }
  }
}
