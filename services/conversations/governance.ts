import { nameForModels } from '../../core/agents/prompts.ts';
import type { ApprovalState } from '../../core/approvals/schema.ts';
import { boundsOf, isMemoryTool } from '../../core/conversations/reach.ts';
import { NO_MEMORY } from '../../core/conversations/schema.ts';
import type {
  ConversationQuery,
  ConversationState,
  Governance,
  GovernanceReceipt,
  TurnState,
} from '../../core/conversations/schema.ts';
import { hashOf, isObject, own } from '../../core/json.ts';
import { POLICY, requireCapability } from '../../core/members/roles.ts';
import type { Page } from '../../core/pages.ts';
import { createScope, mayReadContent } from '../../core/visibility/rule.ts';
import type { Transaction } from '../../store/transaction.ts';
import { callsOf } from '../agents/errands.ts';
import type { ErrandCall } from '../agents/errands.ts';
import type { Caller, Tenant } from '../tenant.ts';

const distinct = (names: string[]): string[] => [...new Set(names)].sort();

function decisionOn(
  { state }: ErrandCall,
  approval?: ApprovalState,
): Governance['policy_decisions'][number]['decision'] {
  if (approval) return approval.winning_decision?.actor === POLICY ? 'released_by_rule' : 'approval_required';
  return state.effect ? 'allowed' : 'refused';
}

/** The notes that a call of `memory.*` gave. */
function notesFrom({ tool, result }: ErrandCall): string[] {
  if (!isMemoryTool(tool) || !isObject(result)) return [];
  const notes = Array.isArray(result.items) ? result.items : tool === 'memory.get' ? [result] : [];
  return notes.flatMap((note) => (isObject(note) && typeof note.id === 'string' ? note.id : []));
}

/** Says what governed a turn so far, and puts the hash of that in the signed chain. */
export async function recordGovernance(
  { config, store }: Tenant,
  tx: Transaction,
  { origin, requested_by }: ConversationState,
  turn: TurnState,
  redacted: boolean,
): Promise<Governance> {
  const { conversation_id, number, run_id, handled_as, status, message_id, received_at, credential, reply } = turn;
  const { memory = NO_MEMORY, offered = [], hidden = [], used = [], sources = [] } = turn.offer ?? {};
  const calls = run_id ? await callsOf(tx, run_id, offered.some(isMemoryTool) ? ['result'] : []) : [];
  const ids = [...new Set([...turn.approval_ids, ...calls.flatMap(({ state }) => state.approval_id ?? [])])];
  const approvals = await tx.approvals.states(ids);
  const approvalOf = ({ state }: ErrandCall) => approvals.find(({ id }) => id === state.approval_id);
  const toolsOf = (test: (call: ErrandCall) => boolean): string[] => calls.filter(test).map(({ tool }) => tool);
  const { role = null, departments = [] } = own(config.members, requested_by) ?? {};

  const governance: Governance = {
    conversation_id,
    turn: number,
    run_id,
    handled_as,
    status,
    sources,
    redacted,
    tenant: store.tenant_name,
    request: { ...origin, message_id, received_at, text_hash: hashOf(turn.text) },
    principal: { member: requested_by, role, departments, credential },
    profile: boundsOf(config, origin).profile,
    memory: { ...memory, returned: [...new Set([...memory.returned, ...calls.flatMap(notesFrom)])] },
    tools: {
      offered: distinct(offered),
      hidden_by_scope: distinct(hidden),
      used: distinct([...used, ...toolsOf(({ state }) => state.effect !== undefined && state.attempts > 0)]),
      blocked_by_approval: distinct(toolsOf((call) => approvalOf(call)?.claimed_at === null)),
    },
    policy_decisions: calls.map((call) => ({
      // A name that is no tool's is the model's own text, and is not kept.
      tool: call.tool || (hidden.find((name) => [name, nameForModels(name)].includes(call.name)) ?? 'unknown'),
      decision: decisionOn(call, approvalOf(call)),
      args_hash: call.args_hash,
    })),
    approvals: approvals.map(({ id, tool, status }) => ({ id, tool, status })),
    reply_hash: reply === null ? null : hashOf(reply),
  };
  tx.record({
    decision: 'govern',
    status,
    actor: POLICY,
    source: 'conversation',
    run_id,
    requested_by,
    automation: null,
    step_id: null,
    item: null,
    tool: 'conversation',
    args_hash: hashOf(governance),
    risk: 'normal',
    quorum: 1,
    votes: [],
  });
  return governance;
}

export async function listGovernance(
  tenant: Tenant,
  caller: Caller,
  query: ConversationQuery,
): Promise<Page<GovernanceReceipt>> {
  requireCapability(tenant.config, caller, 'read');
  const page = await tenant.store.read.conversations.turns.withReceipts(query);
  const items = page.items.flatMap(({ governance, text, reply }) => {
    if (!governance) return [];
    const said = mayReadContent(tenant.config, caller, createScope(governance.principal.member, true))
      ? { text, reply }
      : { text: null, reply: null };
    return { ...governance, hash: hashOf(governance), ...said };
  });
  return { ...page, items };
}
