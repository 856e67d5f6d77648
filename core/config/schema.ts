import { z } from 'zod';
import { Model } from '../agents/schema.ts';
import { Budgets } from '../budgets/schema.ts';
import { Channels, WebAddress } from '../chat/schema.ts';
import { ConversationSettings } from '../conversations/settings.ts';
import { GateSettings } from '../gate/settings.ts';
import { Headers } from '../headers.ts';
import { KnowledgeSettings } from '../knowledge/settings.ts';
import { Member, RateLimit } from '../members/roles.ts';
import { MemorySettings } from '../memory/settings.ts';
import { Name } from '../names.ts';
import { AutoApproveRule, ToolRule } from '../policy/schema.ts';
import { RetentionSettings } from '../retention/settings.ts';
import { SealingSettings } from '../sealing/settings.ts';
import { Webhook } from '../triggers/schema.ts';
import { EgressSettings } from './egress.ts';
import { FunctionSource } from './functions.ts';
import { McpServer } from './mcp.ts';
import { HostedTenant, TenantKey } from './tenants.ts';

const Host = z.string().regex(/^(\*\.)?([\p{L}\p{N}_-]+(\.[\p{L}\p{N}_-]+)*|\[[\da-fA-F:]+\])(:\d{1,5})?$/u, {
  error: 'Write a host or host:port, with no scheme or path, such as api.example.com or "127.0.0.1:8080".',
});

const SourceName = z.string().regex(/^[A-Za-z][\w-]{0,49}$/, {
  error: 'This becomes the first part of tool names, so use letters, digits, "_" and "-".',
});

export const TenantName = z.strictObject({
  org_id: Name.default('local').describe('The organisation'),
  workspace_id: Name.default('default').describe('A workspace of it'),
  deployment_id: Name.default('default').describe('A deployment of that, such as production'),
});
export type TenantName = z.infer<typeof TenantName>;

export const Config = z
  .strictObject({
    tenant: TenantName.prefault({}).describe('The tenant that this file sets up'),
    tenants: z.record(TenantKey, HostedTenant).default({}).describe('Further tenants on this server'),
    members: z.record(Name, Member).default({}).describe('People and outside agents. The member `admin` is built in'),
    groups: z
      .record(Name, z.array(Name))
      .default({})
      .describe('Lists of members. `group:NAME` is valid wherever a member is'),
    requests_per_minute: RateLimit.default(300_000).describe(
      'The rate limit of each token or session, in each API process',
    ),
    http: z
      .strictObject({
        allow: z.array(Host).default([]).describe('`http.*` reaches no other host, redirects included'),
        headers: z.record(Host, Headers).default({}).describe('Credentials to add, by host'),
      })
      .prefault({})
      .describe('What the `http.*` tools may reach'),
    files: z
      .strictObject({
        root: z.string().min(1).default('./workspace').describe('The folder that `file.*` stays inside'),
      })
      .prefault({})
      .describe('What the `file.*` tools may reach'),
    egress: EgressSettings.prefault({}).describe('Where outbound requests may lead'),
    mcp: z
      .record(SourceName, McpServer)
      .default({})
      .describe('MCP servers, each with a `command` or a `url`. Their tools are SERVER.TOOL'),
    functions: z
      .record(SourceName, FunctionSource)
      .default({})
      .describe('Your own code as tools: a `module`, or a `task_queue` with `activities`'),
    models: z
      .record(Name, Model)
      .default({})
      .describe('Language and embedding models. Agents use `default` unless they name another'),
    budgets: Budgets.prefault({}).describe('Caps on model spend'),
    webhooks: z.record(Name, Webhook).default({}).describe('Each is called at POST /webhooks/NAME'),
    tools: z
      .array(ToolRule)
      .default([])
      .describe('Rules that class each call. Any deny wins; otherwise the first match decides'),
    gate: GateSettings.prefault({}).describe('The tool gate and the gateway'),
    memory: MemorySettings.prefault({}).describe('How notes and documents are searched'),
    knowledge: KnowledgeSettings.prefault({}).describe('How questions are answered from documents'),
    conversations: ConversationSettings.prefault({}).describe('Conversations, drafts and the planner'),
    sealing: SealingSettings.optional().describe('Encrypts the store under one of `key_file`, `aws_kms` and `vault`'),
    retention: RetentionSettings.prefault({}).describe('How long things are kept. Each age is a duration or `forever`'),
    channels: Channels.prefault({}).describe('Chat platforms and the relay'),
    public_url: WebAddress.optional().describe(
      'Where chat platforms, relays and people reach this server. Default: its local address',
    ),
    approval_policy: z
      .strictObject({
        auto_approve: z
          .array(AutoApproveRule)
          .default([])
          .describe('Each needs one of `automation`, `step` and `tool`'),
      })
      .prefault({})
      .describe('Rules that release writes in place of a person'),
  })
  .meta({ title: 'tollgate.yaml' });
export type Config = z.infer<typeof Config>;

/** The sections that a running server takes from a changed file. The others open connections, and need a restart. */
export const RELOADED = ['members', 'groups', 'tools', 'approval_policy', 'budgets', 'requests_per_minute'] as const;
