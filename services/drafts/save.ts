import type { Automation } from '../../core/automations/schema.ts';
import { destinationOf } from '../../core/conversations/schema.ts';
import type { Origin } from '../../core/conversations/schema.ts';
import { Refusal } from '../../core/errors.ts';
import type { Transaction } from '../../store/transaction.ts';
import { saveAutomation } from '../automations/versions.ts';
import type { Caller, Tenant } from '../tenant.ts';

/**
 * Saves what a draft or a plan has made, as any automation is saved, and never in place of one that exists.
 * `close` ends the draft or plan in the same commit. It gives false if that was done already.
 */
export async function saveAsNew(
  tenant: Tenant,
  caller: Caller,
  definition: Automation,
  origin: Origin,
  close: (tx: Transaction) => Promise<boolean>,
): Promise<void> {
  const { name } = definition;
  await saveAutomation(tenant, caller, name, JSON.stringify(definition), async (tx, version) => {
    const latest = await tx.automations.latest(name);
    if (!(await close(tx))) {
      if (latest?.version === version) return;
      throw new Refusal('conflict', 'This has been applied already.');
    }
    if (latest) throw new Refusal('conflict', `There is an automation ${name} already. Give another name.`);
    const home = destinationOf(origin);
    if (home) await tx.drafts.homes.add(name, home);
  });
}
