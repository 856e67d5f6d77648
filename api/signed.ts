import express from 'express';
import type { RequestHandler, Router } from 'express';
import type { Resident } from '../services/members/tenants.ts';
import { wholeCard } from './cards.ts';
import { webhookRoutes } from './webhooks.ts';

/** One tenant's routes that take no token, as each checks a signature or a secret of its own. */
export function signedRoutes({ tenant, key }: Resident, chatRoutes: RequestHandler[]): Router {
  const routes = express
    .Router()
    .use(['/channels', '/hitl', '/webhooks', '/cards'], (_request, response, next) => {
      response.locals.tenant = tenant.store.tenant_name;
      next();
    })
    .use([...chatRoutes, webhookRoutes(tenant)])
    .get('/cards/:id', wholeCard(tenant));
  if (key === undefined) return routes;
  // Links to the panel start with the tenant's public URL, and a browser keeps their fragment through a redirect.
  routes.get('/', (_request, response) => response.redirect('../../'));
  return express.Router().use(`/t/${key}`, routes);
}
