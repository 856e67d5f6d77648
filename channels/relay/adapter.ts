import { DECISIONS_PATH } from '../../core/chat/hitl.ts';
import type { RelayConfig } from '../../core/chat/schema.ts';
import type { Directory } from '../../core/members/roles.ts';
import type { Egress } from '../../tools/egress/egress.ts';
import type { Adapter } from '../channel.ts';
import { decisionsRoute, judgeDecision } from './inlet.ts';
import { relayOutlet } from './outlet.ts';

export const relayAdapter = (
  egress: Egress,
  config: RelayConfig,
  directory: Directory,
  public_url: string,
): Adapter => ({
  outlet: relayOutlet(egress, config, directory, public_url),

  listen: ({ tenant }) => ({
    routes: decisionsRoute(config.secret, (decision) => judgeDecision(tenant, config, decision)),
  }),

  setUp: () =>
    Promise.resolve(`The relay answers to ${public_url}${DECISIONS_PATH}. Test it with \`tollgate hitl verify URL\`.`),

  // Any request to a relay puts a card before people, so this only connects.
  async check() {
    const found = (await egress.knock('relay', config.url)) ? 'takes connections' : 'may be behind the proxy';
    return `${new URL(config.url).host} ${found}; \`tollgate hitl verify\` tests the round trip`;
  },
});
