import { compileAutomation } from '../../core/automations/compile.ts';
import type { CompiledAutomation } from '../../core/automations/compile.ts';
import { sitesIn, sitesOf } from '../../core/automations/expressions.ts';
import type { Automation } from '../../core/automations/schema.ts';
import { yieldIfBusy } from '../../store/time-slice.ts';

/** `compileAutomation`, after filling the cache of compiled expressions in time slices. */
export async function compileInSlices(definition: Automation): Promise<CompiledAutomation> {
  const { steps, on_failure = [], output, transition, artifact } = definition;
  for (const site of [...[...steps, ...on_failure].flatMap(sitesOf), ...sitesIn([output, transition, artifact], [])]) {
    await yieldIfBusy();
    site.references();
  }
  await yieldIfBusy();
  return compileAutomation(definition);
}
