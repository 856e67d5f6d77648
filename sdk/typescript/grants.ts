import type { Grant, GrantQuery, NewGrant } from '../../core/grants/schema.ts';
import type { Page } from '../../core/pages.ts';
import type { Explanation, PolicyQuestion } from '../../core/policy/explanation.ts';
import { path } from './transport.ts';
import type { RequestOptions, Transport } from './transport.ts';

export type { Explanation, Grant, NewGrant, PolicyQuestion };

export const grantsApi = (http: Transport) => ({
  /** A pending approval is approved too. */
  create: (body: NewGrant, options?: RequestOptions): Promise<Grant> =>
    http.json('POST', '/grants', { body, ...options }),
  list: (query?: Partial<GrantQuery>): Promise<Page<Grant>> => http.json('GET', '/grants', { query }),
  get: (id: string): Promise<Grant> => http.json('GET', path`/grants/${id}`),
  revoke: (id: string): Promise<Grant> => http.json('DELETE', path`/grants/${id}`),
});

export const policyApi = (http: Transport) => ({
  explain: (body: PolicyQuestion): Promise<Explanation> => http.json('POST', '/policy/explain', { body }),
});
