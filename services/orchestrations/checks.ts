import { invalid } from '../../core/errors.ts';
import { own } from '../../core/json.ts';
import { automationsOf, compileOrchestration } from '../../core/orchestrations/compile.ts';
import type { Surroundings } from '../../core/orchestrations/node-checks.ts';
import type { Validation } from '../../core/orchestrations/problems.ts';
import type { DryRun, DryRunRequest, OrchestrationDraft } from '../../core/orchestrations/records.ts';
import type { Orchestration, Pins } from '../../core/orchestrations/schema.ts';
import { chooseEdge } from '../../core/orchestrations/transition.ts';
import { unknownName } from '../../core/problems.ts';
import type { Queries } from '../../store/transaction.ts';
import { runDefinitionTask } from '../../tools/documents/definitions.ts';
import { lostAuthority } from '../automations/versions.ts';
import type { Caller, Rulebook, Tenant } from '../tenant.ts';
import { requireReader, visibleDraft } from './access.ts';
import { publishedVersion } from './published.ts';

/** The latest version of each automation that a definition names, and the pins that stand for them. */
export async function surroundingsOf(
  { config }: Rulebook,
  from: Queries,
  definition: Orchestration,
): Promise<Surroundings & { latest: Pins }> {
  const found = await from.automations.latestOfEach(automationsOf(definition));
  return {
    config,
    automations: new Map(found.map((one) => [one.name, { ...one, lost_authority: lostAuthority(config, one) }])),
    latest: Object.fromEntries(found.map(({ name, version }) => [name, version])),
  };
}

export const checkDraft = (
  { definition, pins, source }: Pick<OrchestrationDraft, 'definition' | 'source'> & { pins?: Pins },
  { config, automations }: Surroundings,
): Promise<Validation> =>
  runDefinitionTask(config, 'validateOrchestration', source, { definition, pins }, config, [...automations]);

export async function validateDraft(tenant: Tenant, caller: Caller, name: string): Promise<Validation> {
  const draft = await visibleDraft(tenant, caller, name);
  return checkDraft(draft, await surroundingsOf(tenant, tenant.store.read, draft.definition));
}

/** Checks a text that has not been saved. */
export async function checkOrchestration(tenant: Tenant, caller: Caller, text: string): Promise<Validation> {
  requireReader(tenant, caller);
  const { definition, problems } = await runDefinitionTask(tenant.config, 'readOrchestration', text);
  if (!definition) return { valid: false, problems, warnings: [] };
  const surroundings = await surroundingsOf(tenant, tenant.store.read, definition);
  return checkDraft({ definition, source: text }, surroundings);
}

/** Asks the rule that a real transition asks, and changes nothing. */
export async function dryRun(tenant: Tenant, caller: Caller, name: string, request: DryRunRequest): Promise<DryRun> {
  const { from, transition, artifact, version } = request;
  const { definition, pins } = await visibleDraft(tenant, caller, name);
  const graph = version ? await publishedVersion(tenant, name, version) : compileOrchestration(definition, pins);
  if (!graph.nodes.has(from))
    throw invalid('The request', [unknownName('node', from, [...graph.nodes.keys()], ['from'])]);
  const choice = chooseEdge(graph, from, transition, artifact);
  const edge = choice.outcome === 'no_match' ? undefined : graph.definition.edges[choice.edge.index];
  return {
    allowed: choice.outcome === 'take',
    edge: edge ?? null,
    target: (edge && own(graph.definition.nodes, edge.to)) ?? null,
    automation_version: (edge && graph.nodes.get(edge.to)?.automation_version) ?? null,
    needs_approval: edge?.approval !== undefined,
    problems: choice.outcome === 'take' ? [] : choice.problems,
  };
}
