import type { Kysely } from 'kysely';
import type { Destination } from '../core/chat/posts.ts';
import type { TenantName } from '../core/config/schema.ts';
import type { Token } from '../core/members/roles.ts';
import type { AdminTokenRow } from './tables/admin-tokens.ts';
import type { CallbackRows } from './tables/callbacks.ts';
import type { ConversationRows } from './tables/conversations.ts';
import type { KeyRows } from './tables/data-keys.ts';
import type { DraftRows } from './tables/drafts.ts';
import type { GateRows } from './tables/gate.ts';
import type { GoalRows } from './tables/goals.ts';
import type { GrantRows } from './tables/grants.ts';
import type { ImportRows } from './tables/imports.ts';
import type { KnowledgeRows } from './tables/knowledge.ts';
import type { McpLoginRows } from './tables/mcp-logins.ts';
import type { MemoryRows } from './tables/memory.ts';
import type { OrchestrationRows } from './tables/orchestrations.ts';
import type { RosterRows } from './tables/rosters.ts';
import type { SessionRows } from './tables/sessions.ts';
import type { TriggerRows } from './tables/triggers.ts';
import type { WaitRows } from './tables/waits.ts';
import type { WriteAttemptRows } from './tables/write-attempts.ts';

type Owned<Columns> = Columns & { tenant_id: string };

export interface Counters {
  event_seq: number;
  receipt_seq: number;
  receipt_head: string | null;
}

type AllOwned<Rows> = { [Name in keyof Rows]: Owned<Rows[Name]> };

export interface Tables extends AllOwned<
  GoalRows &
    GateRows &
    GrantRows &
    CallbackRows &
    WaitRows &
    WriteAttemptRows &
    TriggerRows &
    OrchestrationRows &
    MemoryRows &
    KnowledgeRows &
    ConversationRows &
    DraftRows &
    McpLoginRows &
    ImportRows &
    KeyRows &
    SessionRows
> {
  migrations: { version: number };
  tenants: TenantName & Counters & { id: string; data_key: number | null };
  tokens: Owned<Token & { position: number; hash: string }>;
  automations: Owned<{
    name: string;
    version: number;
    hash: string;
    created_by: string;
    created_at: string;
    definition: string;
  }>;
  runs: Owned<{
    id: string;
    position: number;
    automation: string;
    requested_by: string;
    status: string;
    open: number;
    revision: number;
    state: string;
    input: string;
    output: string | null;
    goal_id: string | null;
    farewell: string | null;
  }>;
  steps: Owned<{
    run_id: string;
    step_id: string;
    item: number;
    in_play: number;
    call_id: string | null;
    state: string;
    outcome: string | null;
    args: string | null;
    result: string | null;
  }>;
  approvals: Owned<{
    id: string;
    position: number;
    source: string;
    status: string;
    run_id: string | null;
    goal_id: string | null;
    requested_by: string;
    /** While it is pending, a hash of all that says whom it waits for. */
    audience: string;
    /** Whether a workflow of its own has work left. */
    open: number;
    claimed_at: string | null;
    state: string;
    args: string | null;
  }>;
  events: Owned<{ seq: number; type: string; at: string; run_id: string | null; goal_id: string | null; body: string }>;
  receipts: Owned<{ seq: number; run_id: string | null; approval_id: string | null; body: string }>;
  posts: Owned<{
    id: string;
    destination: Destination;
    key: string;
    position: number;
    thread: string;
    approval_id: string | null;
    stale: number;
    revision: number;
    content: string;
    placement: string | null;
  }>;
  rosters: Owned<RosterRows['rosters']>;
  replaced_rosters: Owned<RosterRows['replaced_rosters']>;
  admin_tokens: Owned<AdminTokenRow>;
  prompts: Owned<{ key: string; action: string }>;
  spend: Owned<{ key: string; holder: string; tokens: number; cost: number }>;
  signing_keys: Owned<{ key_id: string; public_key: string }>;
  outbox: Owned<{ id: string; due_at: number; message: string }>;
  idempotency_keys: Owned<{ key: string; fingerprint: string; resource_id: string; created_at: string }>;
}

export type Db = Kysely<Tables>;
