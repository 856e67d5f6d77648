import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Request, Response } from 'express';

/** What a request came to. Each field has few values, whatever callers send. */
export interface Exchange {
  tenant: string;
  method: string;
  route: string;
  status: number;
}

const METHODS = new Set(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS']);
/** As nginx writes it. */
const CLIENT_LEFT = 499;

const templates = new Map<unknown, string>([[undefined, 'unmatched']]);

/** As OpenAPI writes it: `/runs/{id}`. */
function templateOf(path: unknown): string {
  let template = templates.get(path);
  if (template === undefined) templates.set(path, (template = String(path).replace(/:(\w+)/g, '{$1}')));
  return template;
}

export function exchangeOf(request: IncomingMessage, response: ServerResponse): Exchange {
  const { method = '', route } = request as Partial<Omit<Request, 'route'>> & { route?: { path: unknown } };
  return {
    tenant: ((response as Partial<Response>).locals?.tenant as string | undefined) ?? 'none',
    method: METHODS.has(method) ? method : 'OTHER',
    route: templateOf(route?.path),
    status: response.headersSent ? response.statusCode : CLIENT_LEFT,
  };
}

export const isProbe = ({ url }: IncomingMessage): boolean => url === '/healthz' || url === '/readyz';
