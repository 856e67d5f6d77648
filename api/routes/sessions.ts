import { pageOf, PageQuery } from '../../core/pages.ts';
import { Abilities, NewSignInLink, Session, SignInLink } from '../../core/sessions/schema.ts';
import { createSignInLink } from '../../services/sessions/links.ts';
import { abilitiesOf, endSession, listSessions } from '../../services/sessions/sessions.ts';
import { cookieName } from '../panel/cookies.ts';
import { ById, route } from '../route.ts';

export const sessionRoutes = [
  route({
    id: 'getAbilities',
    method: 'get',
    path: '/me/abilities',
    summary: 'Say what this member may do',
    answer: Abilities,
    handle: ({ tenant, caller }) => Promise.resolve(abilitiesOf(tenant, caller)),
  }),
  route({
    id: 'createSignInLink',
    method: 'post',
    path: '/sign-in-links',
    summary: 'Make a single-use link that signs a member in to the control panel',
    body: NewSignInLink,
    status: 201,
    answer: SignInLink,
    handle: ({ tenant, caller, body }) => createSignInLink(tenant, caller, body.member),
  }),
  route({
    id: 'listSessions',
    method: 'get',
    path: '/sessions',
    summary: 'List your open sessions and unspent links. An admin sees everyone’s',
    query: PageQuery,
    answer: pageOf(Session),
    handle: ({ tenant, caller, query }) => listSessions(tenant, caller, query),
  }),
  route({
    id: 'endSession',
    method: 'delete',
    path: '/sessions/{id}',
    summary: 'End a session, or withdraw its link',
    params: ById,
    answer: Session,
    async handle({ tenant, caller, params, response }) {
      const session = await endSession(tenant, caller, params.id);
      if (session.id === caller.credential.id) response.clearCookie(cookieName(response.req));
      return session;
    },
  }),
];
