import { z } from 'zod';
import { Identity, Token } from '../../core/members/roles.ts';
import { Name } from '../../core/names.ts';
import { pageOf, PageQuery } from '../../core/pages.ts';
import { createToken, listTokens, revokeToken } from '../../services/members/tokens.ts';
import { ById, route } from '../route.ts';

export const memberRoutes = [
  route({
    id: 'getMe',
    method: 'get',
    path: '/me',
    summary: 'Say whose token this is',
    answer: Identity,
    handle: ({ caller: { member, role, credential } }) => Promise.resolve({ member, role, credential }),
  }),
  route({
    id: 'createToken',
    method: 'post',
    path: '/tokens',
    summary: 'Make a token for a member. Only its hash is stored',
    body: z.strictObject({ member: Name }),
    status: 201,
    answer: Token.extend({ token: z.string() }),
    handle: ({ tenant, caller, body }) => createToken(tenant, caller, body.member),
  }),
  route({
    id: 'listTokens',
    method: 'get',
    path: '/tokens',
    summary: 'List tokens',
    query: PageQuery,
    answer: pageOf(Token),
    handle: ({ tenant, caller, query }) => listTokens(tenant, caller, query),
  }),
  route({
    id: 'revokeToken',
    method: 'delete',
    path: '/tokens/{id}',
    summary: 'Revoke a token',
    params: ById,
    answer: Token,
    handle: ({ tenant, caller, params }) => revokeToken(tenant, caller, params.id),
  }),
];
