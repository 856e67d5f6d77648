import type {
  ChannelStatus,
  Conversation,
  ConversationQuery,
  GovernanceReceipt,
  Message,
  Turn,
} from '../../core/conversations/schema.ts';
import type { Draft, DraftQuery } from '../../core/drafts/schema.ts';
import type { Page, PageQuery } from '../../core/pages.ts';
import type { ApplyPlan, PlannerQuery, PlannerSession } from '../../core/planner/schema.ts';
import { path } from './transport.ts';
import type { RequestOptions, Transport } from './transport.ts';

export type { ChannelStatus, Conversation, Draft, GovernanceReceipt, PlannerSession, Turn };

type Waiting = RequestOptions & Partial<Pick<Message, 'wait'>>;

export const conversationsApi = (http: Transport) => ({
  start: (text: string, { wait, ...options }: Waiting = {}): Promise<Turn> =>
    http.json('POST', '/conversations', { body: { text, wait }, ...options }),
  send: (id: string, text: string, { wait, ...options }: Waiting = {}): Promise<Turn> =>
    http.json('POST', path`/conversations/${id}/turns`, { body: { text, wait }, ...options }),
  list: (query?: Partial<ConversationQuery>): Promise<Page<Conversation>> =>
    http.json('GET', '/conversations', { query }),
  get: (id: string): Promise<Conversation> => http.json('GET', path`/conversations/${id}`),
  turns: (id: string, query?: Partial<PageQuery>): Promise<Page<Turn>> =>
    http.json('GET', path`/conversations/${id}/turns`, { query }),
  turn: (id: string, number: number, { wait, signal }: Waiting = {}): Promise<Turn> =>
    http.json('GET', path`/conversations/${id}/turns/${String(number)}`, { query: { wait }, signal }),
  receipts: (query?: Partial<ConversationQuery>): Promise<Page<GovernanceReceipt>> =>
    http.json('GET', '/governance-receipts', { query }),
});

export const draftsApi = (http: Transport) => ({
  start: (text: string, options?: RequestOptions): Promise<Draft> =>
    http.json('POST', '/drafts', { body: { text }, ...options }),
  /** Only those that are pending. */
  list: (query?: Partial<DraftQuery>): Promise<Page<Draft>> => http.json('GET', '/drafts', { query }),
  get: (id: string): Promise<Draft> => http.json('GET', path`/drafts/${id}`),
  answer: (id: string, text: string, options?: RequestOptions): Promise<Draft> =>
    http.json('POST', path`/drafts/${id}/answer`, { body: { text }, ...options }),
  confirm: (id: string, options?: RequestOptions): Promise<Draft> =>
    http.json('POST', path`/drafts/${id}/confirm`, options),
  cancel: (id: string, options?: RequestOptions): Promise<Draft> =>
    http.json('POST', path`/drafts/${id}/cancel`, options),
});

const POLL_MS = 250;

export const plannerApi = (http: Transport) => ({
  start: (text: string, options?: RequestOptions): Promise<PlannerSession> =>
    http.json('POST', '/planner/sessions', { body: { text }, ...options }),
  list: (query?: Partial<PlannerQuery>): Promise<Page<PlannerSession>> =>
    http.json('GET', '/planner/sessions', { query }),
  get: (id: string): Promise<PlannerSession> => http.json('GET', path`/planner/sessions/${id}`),
  /** Until the planner has questions, a draft or an error. */
  async wait(id: string, { signal }: RequestOptions = {}): Promise<PlannerSession> {
    for (;;) {
      const session = await http.json<PlannerSession>('GET', path`/planner/sessions/${id}`, { signal });
      if (session.status !== 'planning') return session;
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  },
  answer: (id: string, text: string, options?: RequestOptions): Promise<PlannerSession> =>
    http.json('POST', path`/planner/sessions/${id}/answer`, { body: { text }, ...options }),
  apply: (id: string, body: ApplyPlan = {}, options?: RequestOptions): Promise<PlannerSession> =>
    http.json('POST', path`/planner/sessions/${id}/apply`, { body, ...options }),
  cancel: (id: string, options?: RequestOptions): Promise<PlannerSession> =>
    http.json('POST', path`/planner/sessions/${id}/cancel`, options),
});

export const channelsApi = (http: Transport) => ({
  list: (): Promise<Page<ChannelStatus>> => http.json('GET', '/channels'),
});
