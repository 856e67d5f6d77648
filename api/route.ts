import type { Response } from 'express';
import { z } from 'zod';
import { Id } from '../core/names.ts';
import type { Line } from '../services/gate/hold.ts';
import type { Caller, Tenant } from '../services/tenant.ts';
import { closingOf } from './closing.ts';

export const ById = z.object({ id: Id });
export const NoQuery = z.strictObject({});
export const IdempotencyKey = z.string().min(1).max(255);

export interface Call<Params, Query, Body> {
  tenant: Tenant;
  caller: Caller;
  params: Params;
  query: Query;
  body: Body;
  /** The body as sent, for routes that take a YAML or JSON document and report mistakes by line. */
  text: string;
  response: Response;
  /** Throws once the caller's credential no longer holds. */
  reauthenticate: () => Promise<unknown>;
}

/** For a service that may hold the request. */
export const lineOf = ({ response, reauthenticate }: Call<unknown, unknown, unknown>): Line => ({
  hangUp: () => closingOf(response),
  reauthenticate,
});

/** One description gives a route its parsing, its handler's types and its part of the OpenAPI document. */
export interface Route<Params = unknown, Query = unknown, Body = unknown, Answer = unknown> {
  id: string;
  method: 'get' | 'post' | 'put' | 'delete';
  /** As OpenAPI writes it: `/runs/{id}`. */
  path: string;
  summary: string;
  params?: z.ZodType<Params>;
  query?: z.ZodType<Query>;
  body?: z.ZodType<Body>;
  document?: z.ZodType;
  /** For a body that may be larger than others. */
  max_bytes?: number;
  /** The handler honours `If-Match`. */
  conditional?: true;
  status?: 201;
  /** A media type means that the handler writes the response itself. */
  answer: z.ZodType<Answer> | 'text/event-stream' | 'application/jsonl';
  handle(call: Call<Params, Query, Body>): Promise<NoInfer<Answer>>;
}

export const route = <Params, Query, Body, Answer>(definition: Route<Params, Query, Body, Answer>): Route => definition;
