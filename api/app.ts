import type { Express, RequestHandler } from 'express';
import { parseShape } from '../core/documents/shape.ts';
import { Refusal } from '../core/errors.ts';
import { Labels } from '../core/gate/schema.ts';
import { hashOf } from '../core/json.ts';
import type { Tenants } from '../services/members/tenants.ts';
import { yieldToPendingIo } from '../store/time-slice.ts';
import { UNMETERED_BYTES } from '../tools/buffer-budget.ts';
import { admission } from './admission.ts';
import type { Admit } from './admission.ts';
import { bareApp } from './bare-app.ts';
import { exactJsonOf, jsonOf, textReader } from './body.ts';
import type { ServeMcp } from './mcp/endpoint.ts';
import { requireOwnAddress } from './mcp/origin.ts';
import { adoptMessages } from './messages.ts';
import { openApiDocument } from './openapi.ts';
import { problemHandler } from './problems.ts';
import { IdempotencyKey, NoQuery } from './route.ts';
import type { Route } from './route.ts';
import { ROUTES } from './routes.ts';
import { gateRoutes } from './routes/gate.ts';
import { sendJson } from './send-json.ts';

export interface AppOptions {
  tenants: Tenants;
  /** The routes that take no token. */
  open: RequestHandler[];
  /** Without the role `api`, only those are served. */
  servesApi: boolean;
  version: string;
}

export function createApp({ tenants, open, servesApi, version }: AppOptions): Express {
  const app = bareApp();
  adoptMessages(app);
  const admit = admission(tenants);
  const routes = servesApi ? ROUTES : [];
  let openApi: object | undefined;

  if (servesApi) {
    // Express tries routes in turn, so those that come before each of an agent's calls go first.
    app.all('/mcp', mcpHandler(admit, version));
    for (const route of new Set([...gateRoutes, ...ROUTES]))
      app[route.method](expressPath(route), handlerFor(route, admit));
    app.get('/openapi.json', (_request, response) => response.json((openApi ??= openApiDocument(ROUTES, version))));
  }
  app.use(open);

  for (const route of routes) {
    const allowed = routes.filter(({ path }) => path === route.path).map(({ method }) => method.toUpperCase());
    app.all(expressPath(route), (request, response) => {
      response.set('allow', allowed.join(', '));
      throw new Refusal('method_not_allowed', `${route.path} takes ${allowed.join(' or ')}, not ${request.method}.`);
    });
  }
  app.use(({ method, path }) => {
    const hint = servesApi ? '/openapi.json lists them all' : 'This process does not have the role api';
    throw new Refusal('not_found', `There is no route ${method} ${path}. ${hint}.`);
  });
  return app.use(problemHandler(tenants.home.log));
}

const expressPath = ({ path }: Route): string => path.replace(/\{(\w+)\}/g, ':$1');

function handlerFor(route: Route, admit: Admit): RequestHandler {
  const textOf = textReader(route.max_bytes);
  return async (request, response) => {
    const { tenant, caller, reauthenticate } = await admit(request);

    const params = route.params?.safeParse(request.params);
    if (params?.error) throw new Refusal('not_found', `There is nothing at ${request.path}.`);
    const query = parseShape('The query', route.query ?? NoQuery, request.query);
    const text = route.body || route.document ? await textOf(request, response) : '';
    const json = route.body && (await exactJsonOf(text));
    if (text.length > UNMETERED_BYTES) await yieldToPendingIo();
    const body = route.body && parseShape('The request', route.body, json);

    const key =
      route.method === 'post'
        ? parseShape('Idempotency-Key', IdempotencyKey.optional(), request.get('idempotency-key'))
        : undefined;
    if (key)
      caller.repeatable = { key: hashOf([route.id, params?.data ?? null, key]), fingerprint: hashOf(body ?? null) };

    const answer = await route.handle({
      tenant,
      caller,
      params: params?.data,
      query,
      body,
      text,
      response,
      reauthenticate,
    });
    if (typeof route.answer === 'string') response.end();
    else sendJson(response, route.status ?? 200, answer);
  };
}

function mcpHandler(admit: Admit, version: string): RequestHandler {
  const textOf = textReader();
  let serving: Promise<ServeMcp> | undefined;
  return async (request, response) => {
    const { tenant, caller, reauthenticate } = await admit(request, requireOwnAddress);
    const labels = parseShape('The query', Labels, request.query);
    const body = request.method === 'POST' ? jsonOf(await textOf(request, response)) : undefined;
    // Loaded at its first use, as many servers never need it.
    const serve = await (serving ??= import('./mcp/endpoint.ts').then(({ mcpEndpoint }) => mcpEndpoint(version)));
    await serve({ tenant, caller, reauthenticate, labels, request, body, response });
  };
}
