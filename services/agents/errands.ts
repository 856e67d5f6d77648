import { ERRAND_STEP, errandAutomation } from '../../core/agents/errands.ts';
import type { Errand } from '../../core/agents/errands.ts';
import type { CallEntry, JournalRecord } from '../../core/agents/journal.ts';
import { journalOf } from '../../core/agents/journal.ts';
import type { Automation } from '../../core/automations/schema.ts';
import type { Config } from '../../core/config/schema.ts';
import { notFound, Refusal } from '../../core/errors.ts';
import { hashOf, own } from '../../core/json.ts';
import type { JsonObject } from '../../core/json.ts';
import { POLICY } from '../../core/members/roles.ts';
import { WHOLE_STEP } from '../../core/runs/state.ts';
import type { RunState } from '../../core/runs/state.ts';
import type { Queries, Transaction } from '../../store/transaction.ts';
import { compiledVersion } from '../automations/versions.ts';
import { openRun } from '../runs/open.ts';
import type { Tenant } from '../tenant.ts';

export interface ErrandRequest {
  id: string;
  requested_by: string;
  system: string;
  prompt: string;
  tools: string[];
}

export function requireModel({ models }: Config, name: string, what: string): void {
  if (own(models, name)) return;
  throw new Refusal(
    'conflict',
    `${what} needs a model, and none is set up. This is a task for an admin: add \`models.${name}\` to tollgate.yaml, and restart Tollgate.`,
  );
}

/** A change of settings, or a new release, makes a new version. Runs under way keep theirs. */
async function versionOf(tx: Transaction, definition: Automation): Promise<number> {
  const { name } = definition;
  const hash = hashOf(definition);
  for (let version = 1; ; version++) {
    const stored = await tx.automations.find(name, version);
    if (!stored) await tx.automations.add({ name, version, definition, created_by: POLICY, created_at: tx.at }, hash);
    if (!stored || hashOf(stored.definition) === hash) return version;
  }
}

export async function openErrand(
  tenant: Tenant,
  tx: Transaction,
  errand: Errand,
  { id, requested_by, ...input }: ErrandRequest,
): Promise<void> {
  const definition = errandAutomation(errand);
  const version = await versionOf(tx, definition);
  await openRun(tx, await compiledVersion(tenant, definition.name, version, tx), { id, version, requested_by, input });
}

/** `result` is there once it has succeeded. */
export async function findErrand(from: Queries, id: string): Promise<RunState & { result?: JsonObject }> {
  const run = await from.runs.find(id);
  if (!run) throw notFound('run', id);
  if (run.status !== 'succeeded') return run;
  return { ...run, result: (await from.steps.wholeSteps(id, ['result']))[0]?.result as JsonObject };
}

export type ErrandCall = JournalRecord & CallEntry;

export async function callsOf(from: Queries, id: string, columns: ('args' | 'result')[] = []): Promise<ErrandCall[]> {
  const journal = await from.steps.items(id, journalOf({ step_id: ERRAND_STEP, item: WHOLE_STEP }), columns);
  return journal.flatMap((record) => {
    const { entry } = record.state;
    return entry?.kind === 'call' ? { ...record, ...entry } : [];
  });
}
