import type { Page } from '../../core/pages.ts';
import type { Preview, PreviewQuery, SavedTrigger, TriggerQuery } from '../../core/triggers/schema.ts';
import { path } from './transport.ts';
import type { RequestOptions, Transport } from './transport.ts';

export type { Firing, Trigger } from '../../core/triggers/schema.ts';
export type { Preview, SavedTrigger };

export const triggersApi = (http: Transport) => ({
  list: (query?: Partial<TriggerQuery>): Promise<Page<SavedTrigger>> => http.json('GET', '/triggers', { query }),
  preview: (query: Partial<PreviewQuery>): Promise<Preview> => http.json('GET', '/triggers/preview', { query }),
  pause: (automation: string, id: string, options?: RequestOptions): Promise<SavedTrigger> =>
    http.json('POST', path`/automations/${automation}/triggers/${id}/pause`, options),
  resume: (automation: string, id: string, options?: RequestOptions): Promise<SavedTrigger> =>
    http.json('POST', path`/automations/${automation}/triggers/${id}/resume`, options),
});
