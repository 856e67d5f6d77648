import { agree, REDIRECT } from '../../tools/protected-server.ts';
import { ADMINS } from './rule.ts';
import type { Rules } from './rule.ts';

/** The scene's config names an OAuth-protected MCP server `locked`. */
const server = 'locked';

export const mcpLoginRules: Rules = {
  listMcpLogins: ADMINS,
  startMcpLogin: { ...ADMINS, target: () => ({ server, body: { redirect_uri: REDIRECT } }) },
  finishMcpLogin: {
    ...ADMINS,
    async target(scene) {
      const { authorization_url } = await scene.server.admin.mcpLogins.start(server, REDIRECT);
      return { server, body: { callback_url: await agree(authorization_url) } };
    },
  },
  endMcpLogin: { ...ADMINS, target: () => ({ server }) },
};
