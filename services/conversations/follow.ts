import { errandOwner } from '../../core/agents/errands.ts';
import type { Queries, Transaction } from '../../store/transaction.ts';
import { heedDecision } from '../planner/capabilities.ts';
import type { Tenant } from '../tenant.ts';

const STOPS = /^(run\.(waiting|paused|succeeded|failed|rejected|expired|cancelled)|approval\.requested)$/;

/** Adds to a transaction what follows from its events. Those that are no conversation's or plan's cost no query. */
export async function followForConversations(tenant: Tenant, tx: Transaction): Promise<void> {
  const owners = new Set<string>();
  for (const { type, run_id, approval_id, data } of [...tx.emitted]) {
    const owner = run_id && STOPS.test(type) && errandOwner(run_id);
    if (owner) owners.add(owner);
    if (approval_id && data.source === 'blocked_capability' && 'decision' in data)
      await heedDecision(tenant, tx, approval_id);
  }
  for (const id of owners) tx.send({ kind: 'wake', workflow: 'conversation', id });
}

/** All that should have a `conversation` workflow. */
export const openConversationIds = async ({ conversations, drafts }: Queries): Promise<string[]> => [
  ...(await conversations.openIds()),
  ...(await drafts.openIds()),
  ...(await drafts.plans.openIds()),
];
