import type { Event } from '../core/audit/events.ts';
import type { ReceiptFacts } from '../core/audit/receipts.ts';
import type { JsonObject } from '../core/json.ts';
import { timestamp } from '../core/time.ts';
import type { Db } from './schema.ts';
import type { SealedSearch } from './sealing/search.ts';
import { AdminTokens } from './tables/admin-tokens.ts';
import { Approvals } from './tables/approvals.ts';
import { Automations } from './tables/automations.ts';
import { Callbacks } from './tables/callbacks.ts';
import { Conversations } from './tables/conversations.ts';
import { DataKeys } from './tables/data-keys.ts';
import { Drafts } from './tables/drafts.ts';
import { Events } from './tables/events.ts';
import { GateCalls } from './tables/gate.ts';
import { Goals, GoalSnapshots, Handoffs } from './tables/goals.ts';
import { Grants } from './tables/grants.ts';
import { IdempotencyKeys } from './tables/idempotency-keys.ts';
import { Imports } from './tables/imports.ts';
import { Knowledge } from './tables/knowledge.ts';
import { McpLogins } from './tables/mcp-logins.ts';
import { Memory } from './tables/memory.ts';
import { Orchestrations } from './tables/orchestrations.ts';
import { Outbox } from './tables/outbox.ts';
import type { Message } from './tables/outbox.ts';
import { Posts, Prompts } from './tables/posts.ts';
import { Receipts, SigningKeys } from './tables/receipts.ts';
import { Rosters } from './tables/rosters.ts';
import { Retention } from './tables/retention.ts';
import { Runs } from './tables/runs.ts';
import { Sessions } from './tables/sessions.ts';
import { Ledger } from './tables/spend.ts';
import { Steps } from './tables/steps.ts';
import { Tokens } from './tables/tokens.ts';
import { Triggers } from './tables/triggers.ts';
import { Waits } from './tables/waits.ts';
import { WriteAttempts } from './tables/write-attempts.ts';

/** One tenant's tables. */
export class Queries {
  readonly adminTokens: AdminTokens;
  readonly approvals: Approvals;
  readonly automations: Automations;
  readonly events: Events;
  readonly goals: Goals;
  readonly goalSnapshots: GoalSnapshots;
  readonly handoffs: Handoffs;
  readonly idempotencyKeys: IdempotencyKeys;
  readonly ledger: Ledger;
  readonly outbox: Outbox;
  readonly posts: Posts;
  readonly prompts: Prompts;
  readonly receipts: Receipts;
  readonly rosters: Rosters;
  readonly runs: Runs;
  readonly signingKeys: SigningKeys;
  readonly steps: Steps;
  readonly tokens: Tokens;
  readonly gateCalls: GateCalls;
  readonly grants: Grants;
  readonly callbacks: Callbacks;
  readonly waits: Waits;
  readonly writeAttempts: WriteAttempts;
  readonly triggers: Triggers;
  readonly orchestrations: Orchestrations;
  readonly memory: Memory;
  readonly knowledge: Knowledge;
  readonly conversations: Conversations;
  readonly drafts: Drafts;
  readonly sessions: Sessions;
  readonly imports: Imports;
  readonly retention: Retention;
  readonly mcpLogins: McpLogins;
  readonly dataKeys: DataKeys;

  constructor(db: Db, tenant_id: string, search?: SealedSearch) {
    this.adminTokens = new AdminTokens(db, tenant_id);
    this.approvals = new Approvals(db, tenant_id);
    this.automations = new Automations(db, tenant_id);
    this.events = new Events(db, tenant_id);
    this.goals = new Goals(db, tenant_id);
    this.goalSnapshots = new GoalSnapshots(db, tenant_id);
    this.handoffs = new Handoffs(db, tenant_id);
    this.idempotencyKeys = new IdempotencyKeys(db, tenant_id);
    this.ledger = new Ledger(db, tenant_id);
    this.outbox = new Outbox(db, tenant_id);
    this.posts = new Posts(db, tenant_id);
    this.prompts = new Prompts(db, tenant_id);
    this.receipts = new Receipts(db, tenant_id);
    this.rosters = new Rosters(db, tenant_id);
    this.runs = new Runs(db, tenant_id);
    this.signingKeys = new SigningKeys(db, tenant_id);
    this.steps = new Steps(db, tenant_id);
    this.tokens = new Tokens(db, tenant_id);
    this.gateCalls = new GateCalls(db, tenant_id);
    this.grants = new Grants(db, tenant_id);
    this.callbacks = new Callbacks(db, tenant_id);
    this.waits = new Waits(db, tenant_id);
    this.writeAttempts = new WriteAttempts(db, tenant_id);
    this.triggers = new Triggers(db, tenant_id);
    this.orchestrations = new Orchestrations(db, tenant_id);
    this.memory = new Memory(db, tenant_id, search);
    this.knowledge = new Knowledge(db, tenant_id);
    this.conversations = new Conversations(db, tenant_id);
    this.drafts = new Drafts(db, tenant_id);
    this.sessions = new Sessions(db, tenant_id);
    this.imports = new Imports(db, tenant_id);
    this.retention = new Retention(db, tenant_id);
    this.mcpLogins = new McpLogins(db, tenant_id);
    this.dataKeys = new DataKeys(db, tenant_id);
  }
}

/** A tenant's only writer while it lasts. Its events, receipts and messages are stored with it or not at all. */
export class Transaction extends Queries {
  readonly now = Date.now();
  readonly at = timestamp(this.now);
  readonly emitted: Event[] = [];
  readonly recorded: ReceiptFacts[] = [];
  readonly sent: Message[] = [];

  constructor(
    db: Db,
    tenant_id: string,
    private readonly lastSeq: number,
    search?: SealedSearch,
  ) {
    super(db, tenant_id, search);
  }

  /** Gives the event's number, which also orders the rows that it announces. */
  emit(
    type: string,
    about: Partial<Record<'actor' | 'run_id' | 'goal_id' | 'approval_id', string | null>>,
    data: JsonObject = {},
  ): number {
    const seq = this.lastSeq + this.emitted.length + 1;
    const { actor = null, run_id, goal_id, approval_id } = about;
    const ids = { run_id: run_id ?? undefined, goal_id: goal_id ?? undefined, approval_id: approval_id ?? undefined };
    this.emitted.push({ seq, type, at: this.at, actor, ...ids, data });
    return seq;
  }

  record(receipt: ReceiptFacts): void {
    this.recorded.push(receipt);
  }

  send(message: Message): void {
    this.sent.push(message);
  }
}
