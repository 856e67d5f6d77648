import type { ExternalRequest, Withdrawal } from '../../core/approvals/external.ts';
import type { Approval, Decision, DecisionResult, ManyDecisions, PendingQuery } from '../../core/approvals/schema.ts';
import type { Page } from '../../core/pages.ts';
import { path } from './transport.ts';
import type { RequestOptions, Transport } from './transport.ts';

export type { Callback, ExternalRequest } from '../../core/approvals/external.ts';

export const approvalsApi = (http: Transport) => ({
  pending: (query?: Partial<PendingQuery>): Promise<Page<Approval>> =>
    http.json('GET', '/approvals/pending', { query }),
  get: (id: string, options?: RequestOptions): Promise<Approval> => http.json('GET', path`/approvals/${id}`, options),
  /** Asks people on behalf of your own code. It resolves at once, with the pending approval. */
  request: (body: ExternalRequest, options?: RequestOptions): Promise<Approval> =>
    http.json('POST', '/approvals', { body, ...options }),
  withdraw: (id: string, body: Withdrawal = {}, options?: RequestOptions): Promise<Approval> =>
    http.json('POST', path`/approvals/${id}/withdraw`, { body, ...options }),
  decide: (id: string, body: Decision, options?: RequestOptions): Promise<Approval> =>
    http.json('POST', path`/approvals/${id}/decision`, { body, ...options }),
  decideMany: (body: ManyDecisions, options?: RequestOptions): Promise<Page<DecisionResult>> =>
    http.json('POST', '/approvals/decisions', { body, ...options }),
});
