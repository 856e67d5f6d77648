import { invalid } from '../../core/errors.ts';
import { canonical, hashOf } from '../../core/json.ts';
import { requireCapability } from '../../core/members/roles.ts';
import type {
  OrchestrationDraft,
  OrchestrationQuery,
  OrchestrationSummary,
  SavedOrchestration,
} from '../../core/orchestrations/records.ts';
import type { Page } from '../../core/pages.ts';
import type { Transaction } from '../../store/transaction.ts';
import { runDefinitionTask } from '../../tools/documents/definitions.ts';
import { ownOnly } from '../members/access.ts';
import { once } from '../once.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { ownDraft, requireOwner, requireReader, requireRevision, requireUnarchived } from './access.ts';
import type { Expected } from './access.ts';
import { checkDraft, surroundingsOf } from './checks.ts';

/** Stores the draft as its next revision. */
async function revise(tx: Transaction, { member }: Caller, draft: OrchestrationDraft, event: string): Promise<number> {
  const { name, definition, pins } = draft;
  const revision = draft.revision + 1;
  await tx.orchestrations.save({ ...draft, revision, updated_by: member, updated_at: tx.at });
  tx.emit(`orchestration.${event}`, { actor: member }, { name, revision, hash: hashOf({ definition, pins }) });
  return revision;
}

/** Saves a draft of the right shape, valid or not, and pins today's automations. Saving the same again changes nothing. */
export async function saveDraft(
  tenant: Tenant,
  caller: Caller,
  name: string,
  source: string,
  expected?: Expected,
): Promise<SavedOrchestration> {
  requireCapability(tenant.config, caller, 'orchestration.write');
  const { definition, problems } = await runDefinitionTask(tenant.config, 'readOrchestration', source, name);
  if (!definition) throw invalid('The orchestration', problems);
  const surroundings = await surroundingsOf(tenant, tenant.store.read, definition);
  const validation = await checkDraft({ definition, source }, surroundings);
  const content = { definition, source, pins: surroundings.latest, description: definition.description ?? null };

  const revision = await tenant.store.write((tx) =>
    once(tx, caller, async () => {
      const earlier = await tx.orchestrations.find(name);
      if (earlier) {
        requireOwner(caller, earlier);
        requireUnarchived(earlier);
      }
      requireRevision(name, earlier, expected);
      if (earlier?.source === source && canonical(earlier.pins) === canonical(content.pins))
        return String(earlier.revision);
      const made = { created_by: caller.member, created_at: tx.at, updated_by: caller.member, updated_at: tx.at };
      const base = earlier ?? { name, status: 'draft' as const, revision: 0, version: null, ...made };
      return String(await revise(tx, caller, { ...base, ...content }, 'saved'));
    }),
  );
  return { name, revision: Number(revision), ...validation };
}

export type DraftAction = 'archive' | 'restore' | 'refresh';

const EVENTS = { archive: 'archived', restore: 'restored', refresh: 'refreshed' };

/** Archiving stops edits and new goals, and leaves running goals alone. Refreshing pins today's automations. */
export function changeDraft(
  tenant: Tenant,
  caller: Caller,
  name: string,
  action: DraftAction,
  expected?: Expected,
): Promise<OrchestrationDraft> {
  return tenant.store.write(async (tx) => {
    const draft = await ownDraft(tenant, caller, tx, name);
    await once(tx, caller, async () => {
      requireRevision(name, draft, expected);
      let { status, pins } = draft;
      if (action === 'refresh') {
        requireUnarchived(draft);
        pins = (await surroundingsOf(tenant, tx, draft.definition)).latest;
      } else status = action === 'archive' ? 'archived' : draft.version === null ? 'draft' : 'published';
      if (status !== draft.status || canonical(pins) !== canonical(draft.pins))
        await revise(tx, caller, { ...draft, status, pins }, EVENTS[action]);
      return name;
    });
    return ownDraft(tenant, caller, tx, name);
  });
}

export function listOrchestrations(
  tenant: Tenant,
  caller: Caller,
  query: OrchestrationQuery,
): Promise<Page<OrchestrationSummary>> {
  requireReader(tenant, caller);
  return tenant.store.read.orchestrations.list(query, ownOnly(tenant, caller).requested_by);
}
