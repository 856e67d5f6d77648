import type { RequestListener } from 'node:http';
import express from 'express';
import type { RequestHandler } from 'express';
import { parseShape } from '../../core/documents/shape.ts';
import { Refusal } from '../../core/errors.ts';
import { SignIn } from '../../core/sessions/schema.ts';
import type { Tenants } from '../../services/members/tenants.ts';
import { signIn } from '../../services/sessions/links.ts';
import { bareApp } from '../bare-app.ts';
import { problemHandler } from '../problems.ts';
import { cookieName, joinSessionHalves } from './cookies.ts';
import { assets, page } from './files.ts';

const PANEL_PATH = /^\/((sign-in)?(\?|$)|assets\/)/;

const spendLink =
  (tenants: Tenants): RequestHandler =>
  async (request, response) => {
    // Another site cannot send JSON without a preflight, which nothing here grants.
    if (!request.is('json')) throw new Refusal('malformed', 'Send the link’s secret as application/json.');
    const { secret } = parseShape('The request', SignIn, request.body);
    const { cookie, ...signedIn } = await signIn((await tenants.holderOf(secret)).tenant, secret);
    response.cookie(cookieName(request), cookie, {
      httpOnly: true,
      sameSite: 'strict',
      secure: request.get('origin')?.startsWith('https:'),
      expires: new Date(signedIn.session.expires_at),
    });
    response.json(signedIn);
  };

/** Serves the control panel and its sign-in, and hands every other request to the API. */
export function withPanel(tenants: Tenants, api: RequestListener): RequestListener {
  const panel: RequestListener = bareApp()
    .get('/', page)
    .get('/assets/:name', assets())
    .post('/sign-in', express.json(), spendLink(tenants))
    .use(api)
    .use(problemHandler(tenants.home.log));

  return (request, response) => {
    joinSessionHalves(request);
    (PANEL_PATH.test(request.url ?? '') ? panel : api)(request, response);
  };
}
