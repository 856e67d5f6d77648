import type { TranscriptEntry } from '../../core/agents/schema.ts';
import type { Event, EventQuery, StreamQuery } from '../../core/audit/events.ts';
import type { PublicKey, Receipt, ReceiptQuery } from '../../core/audit/receipts.ts';
import type { Verification } from '../../core/audit/verify.ts';
import type {
  Automation,
  AutomationSummary,
  AutomationVersion,
  Plan,
  SavedAutomation,
} from '../../core/automations/schema.ts';
import type { Identity, Token } from '../../core/members/roles.ts';
import type { Page, PageQuery } from '../../core/pages.ts';
import type { ToolList } from '../../core/policy/schema.ts';
import type { RetryRun } from '../../core/runs/retry.ts';
import type { Run, RunItem, RunQuery, RunSummary, StartRun } from '../../core/runs/schema.ts';
import { approvalsApi } from './approvals.ts';
import { channelsApi, conversationsApi, draftsApi, plannerApi } from './conversations.ts';
import { streamEvents } from './events.ts';
import { gateApi } from './gate.ts';
import { goalsApi } from './goals.ts';
import { grantsApi, policyApi } from './grants.ts';
import { kbApi, memoryApi } from './knowledge.ts';
import { mcpLoginsApi } from './mcp-logins.ts';
import { orchestrationsApi } from './orchestrations.ts';
import { sealingApi } from './sealing.ts';
import { sessionsApi } from './sessions.ts';
import { storageApi } from './storage.ts';
import { path, Transport } from './transport.ts';
import type { RequestOptions } from './transport.ts';
import { triggersApi } from './triggers.ts';
import { waitsApi } from './waits.ts';

export interface TollgateOptions {
  /** Default: `TOLLGATE_URL`, or http://127.0.0.1:7411. */
  url?: string;
  /** Default: `TOLLGATE_API_TOKEN`. */
  token?: string;
}

const RUN_ENDS = ['run.succeeded', 'run.failed', 'run.rejected', 'run.expired', 'run.cancelled'];

export class Tollgate {
  readonly url: string;
  readonly approvals: ReturnType<typeof approvalsApi>;
  readonly gate: ReturnType<typeof gateApi>;
  readonly grants: ReturnType<typeof grantsApi>;
  readonly waits: ReturnType<typeof waitsApi>;
  readonly triggers: ReturnType<typeof triggersApi>;
  readonly orchestrations: ReturnType<typeof orchestrationsApi>;
  readonly goals: ReturnType<typeof goalsApi>;
  readonly memory: ReturnType<typeof memoryApi>;
  readonly kb: ReturnType<typeof kbApi>;
  readonly conversations: ReturnType<typeof conversationsApi>;
  readonly drafts: ReturnType<typeof draftsApi>;
  readonly planner: ReturnType<typeof plannerApi>;
  readonly channels: ReturnType<typeof channelsApi>;
  readonly sessions: ReturnType<typeof sessionsApi>;
  readonly policy: ReturnType<typeof policyApi>;
  readonly sealing: ReturnType<typeof sealingApi>;
  readonly storage: ReturnType<typeof storageApi>;
  readonly mcpLogins: ReturnType<typeof mcpLoginsApi>;
  readonly #http: Transport;

  constructor({ url, token }: TollgateOptions = {}) {
    const { env } = (globalThis as { process?: { env: Record<string, string | undefined> } }).process ?? {};
    this.url = url ?? env?.TOLLGATE_URL ?? 'http://127.0.0.1:7411';
    this.#http = new Transport(this.url, token ?? env?.TOLLGATE_API_TOKEN);
    this.goals = goalsApi(this.#http);
    this.memory = memoryApi(this.#http);
    this.kb = kbApi(this.#http);
    this.conversations = conversationsApi(this.#http);
    this.drafts = draftsApi(this.#http);
    this.planner = plannerApi(this.#http);
    this.channels = channelsApi(this.#http);
    this.sessions = sessionsApi(this.#http);
    this.sealing = sealingApi(this.#http);
    this.storage = storageApi(this.#http);
    this.mcpLogins = mcpLoginsApi(this.#http);
    this.policy = policyApi(this.#http);
    this.approvals = approvalsApi(this.#http);
    this.gate = gateApi(this.#http);
    this.grants = grantsApi(this.#http);
    this.waits = waitsApi(this.#http);
    this.triggers = triggersApi(this.#http);
    this.orchestrations = orchestrationsApi(this.#http);
  }

  /** A definition is an object, or the text of a YAML or JSON file. */
  readonly automations = {
    save: (name: string, body: Automation | string): Promise<SavedAutomation> =>
      this.#http.json('PUT', path`/automations/${name}`, { body }),
    plan: (body: Automation | string): Promise<Plan> => this.#http.json('POST', '/plans', { body }),
    get: (name: string, version?: number): Promise<AutomationVersion> =>
      this.#http.json('GET', path`/automations/${name}`, { query: { version } }),
    list: (query?: Partial<PageQuery>): Promise<Page<AutomationSummary>> =>
      this.#http.json('GET', '/automations', { query }),
  };

  readonly runs = {
    start: (automation: string, body: Partial<StartRun> = {}, options?: RequestOptions): Promise<Run> =>
      this.#http.json('POST', path`/automations/${automation}/runs`, { body, ...options }),
    get: (id: string, query?: { result_of?: string }): Promise<Run> =>
      this.#http.json('GET', path`/runs/${id}`, { query }),
    list: (query?: Partial<RunQuery>): Promise<Page<RunSummary>> => this.#http.json('GET', '/runs', { query }),
    items: (id: string, step_id: string, query?: Partial<PageQuery>): Promise<Page<RunItem>> =>
      this.#http.json('GET', path`/runs/${id}/steps/${step_id}/items`, { query }),
    transcript: (
      id: string,
      step_id: string,
      query?: Partial<PageQuery> & { item?: number },
    ): Promise<Page<TranscriptEntry>> =>
      this.#http.json('GET', path`/runs/${id}/steps/${step_id}/transcript`, { query }),
    pause: (id: string, options?: RequestOptions): Promise<Run> =>
      this.#http.json('POST', path`/runs/${id}/pause`, options),
    resume: (id: string, options?: RequestOptions): Promise<Run> =>
      this.#http.json('POST', path`/runs/${id}/resume`, options),
    cancel: (id: string, options?: RequestOptions): Promise<Run> =>
      this.#http.json('POST', path`/runs/${id}/cancel`, options),
    retry: (id: string, { version, from_step, ...options }: RetryRun & RequestOptions = {}): Promise<Run> =>
      this.#http.json('POST', path`/runs/${id}/retry`, { ...options, body: { version, from_step } }),
    /** Resolves with the run once it has ended, however it ended. `onEvent` sees each of its events, from the first. */
    wait: async (
      id: string,
      { signal, onEvent }: { signal?: AbortSignal; onEvent?: (event: Event) => unknown } = {},
    ): Promise<Run> => {
      await this.runs.get(id);
      for await (const event of this.events.stream({ run_id: id, since: '1970-01-01' }, signal)) {
        await onEvent?.(event);
        // A run that was retried has an ending in its past.
        const run = RUN_ENDS.includes(event.type) ? await this.runs.get(id) : undefined;
        if (run?.ended_at) return run;
      }
      throw signal?.reason;
    },
  };

  readonly events = {
    list: (query?: Partial<EventQuery>): Promise<Page<Event>> => this.#http.json('GET', '/events', { query }),
    /** `onConnection` is told when the stream begins, breaks and resumes. */
    stream: (
      query: StreamQuery = {},
      signal?: AbortSignal,
      onConnection?: (isConnected: boolean) => void,
    ): AsyncGenerator<Event> => streamEvents(this.#http, query, signal, onConnection),
  };

  readonly receipts = {
    list: (query?: Partial<ReceiptQuery>): Promise<Page<Receipt>> => this.#http.json('GET', '/receipts', { query }),
    /** The server checks its own chain. To doubt the server too, check an export. */
    verify: (): Promise<Verification> => this.#http.json('GET', '/receipts/verification'),
    keys: (): Promise<Page<PublicKey>> => this.#http.json('GET', '/receipts/keys'),
    /** The response's body is JSON lines, ending in a signed trailer. */
    export: (): Promise<Response> => this.#http.send('GET', '/receipts/export'),
  };

  readonly tokens = {
    create: (member: string, options?: RequestOptions): Promise<Token & { token: string }> =>
      this.#http.json('POST', '/tokens', { body: { member }, ...options }),
    list: (query?: Partial<PageQuery>): Promise<Page<Token>> => this.#http.json('GET', '/tokens', { query }),
    revoke: (id: string): Promise<Token> => this.#http.json('DELETE', path`/tokens/${id}`),
  };

  readonly tools = { list: (): Promise<ToolList> => this.#http.json('GET', '/tools') };

  me(): Promise<Identity> {
    return this.#http.json('GET', '/me');
  }

  /** Rejects unless the server is ready for work. */
  async ready(signal?: AbortSignal): Promise<void> {
    await this.#http.json('GET', '/readyz', { signal });
  }
}

/** Walks a list: `for await (const run of everyItem((cursor) => tollgate.runs.list({ cursor })))`. */
export async function* everyItem<Item>(pageAt: (cursor?: string) => Promise<Page<Item>>): AsyncGenerator<Item> {
  let cursor: string | undefined;
  do {
    const page = await pageAt(cursor);
    yield* page.items;
    cursor = page.next_cursor ?? undefined;
  } while (cursor !== undefined);
}
