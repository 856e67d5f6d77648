import type { Page } from '../../core/pages.ts';
import type { Resolution, Wait, WaitQuery, WaitSummary } from '../../core/waits/wait.ts';
import { path } from './transport.ts';
import type { RequestOptions, Transport } from './transport.ts';

export type { WaitSpec } from '../../core/waits/schema.ts';
export type { Resolution, Wait, WaitSummary };

export const waitsApi = (http: Transport) => ({
  list: (query?: Partial<WaitQuery>): Promise<Page<WaitSummary>> => http.json('GET', '/waits', { query }),
  get: (id: string): Promise<Wait> => http.json('GET', path`/waits/${id}`),
  resolve: (id: string, body: Resolution = {}, options?: RequestOptions): Promise<Wait> =>
    http.json('POST', path`/waits/${id}/resolve`, { body, ...options }),
});
