import { ADMINS, each, EVERYONE, from, listing, READERS, shared } from './rule.ts';
import type { Rules, Scene } from './rule.ts';

const session = async ({ owner }: Scene) => ({ id: (await owner.sessions.link()).id });
const hides = ['agent', 'viewer', 'approver', 'operator'];

export const memberRules: Rules = {
  ...each('getMe getAbilities', EVERYONE),
  createToken: { ...ADMINS, target: () => ({ body: { member: 'viewer' } }) },
  listTokens: ADMINS,
  revokeToken: { ...ADMINS, target: async ({ server }) => ({ id: (await server.admin.tokens.create('viewer')).id }) },

  createSignInLink: READERS,
  listSessions: { ...EVERYONE, hides, target: listing(shared(session)) },
  endSession: { serves: from('owner'), hides, target: session },

  ...each('listEvents streamEvents listReceipts exportReceipts verifyReceipts listReceiptKeys', READERS),
};
