import { writtenOrigin } from '../expressions/url.ts';
import { isObject } from '../json.ts';
import type { JsonObject } from '../json.ts';
import type { ToolNature } from '../policy/classes.ts';
import type { Call } from '../policy/judge.ts';
import { demandOf } from '../policy/terms.ts';
import { isPrivateAutomation } from '../visibility/rule.ts';
import { sitesIn, sitesOf } from './expressions.ts';
import type { Site } from './expressions.ts';
import { Graph } from './graph.ts';
import { inputReader } from './inputs.ts';
import type { Automation, Step } from './schema.ts';

export interface CompiledStep extends Step {
  /** A tool's name, `agent` or `wait`. */
  tool: string;
  needs: string[];
  /** The steps whose results its expressions read. Only these are loaded for it. */
  reads: string[];
  /** The steps that rework runs again, itself included. Empty when there is nothing to rerun. */
  rework_path: string[];
  /** Whether `if` is asked of each item, and not once of the whole loop. */
  filters_items: boolean;
  url_is_supplied: boolean;
  /** Every step below it waits for it. */
  is_barrier: boolean;
  is_on_failure: boolean;
  /** This stands for one call by an agent that has been stopped. */
  is_stopped?: boolean;
}

export interface CompiledAutomation {
  definition: Automation;
  steps: CompiledStep[];
  on_failure: CompiledStep[];
  /** The order of `steps`. */
  graph: Graph;
  output_reads: string[];
  /** Notes or documents. Its runs may then hold what only their requester may read. */
  uses_memory: boolean;
  readInput: (input: JsonObject) => JsonObject;
}

/** Works out once what every run of a valid automation needs to know. */
export function compileAutomation(definition: Automation): CompiledAutomation {
  const mainIds = definition.steps.map(({ id }) => id);
  const stepsRead = (sites: Site[], visible: () => string[]): string[] => {
    const references = sites.flatMap((site) => site.references()).filter(({ variable }) => variable === 'steps');
    const named = references.flatMap(({ field }) => field ?? []);
    return [...new Set(named.length < references.length ? visible().concat(named) : named)];
  };
  const compileList = (steps: Step[], is_on_failure: boolean, graph = new Graph(steps)): CompiledStep[] => {
    const agents = steps.filter(({ agent }) => agent);
    return steps.map((step) => {
      const sites = sitesOf(step);
      const nearestAgent =
        (step.for_each ?? step.agent) ? undefined : agents.findLast(({ id }) => graph.precedes(id, step.id));
      const reworked = step.approval?.rework ?? nearestAgent?.id;
      const visible = (): string[] => [...(is_on_failure ? mainIds : []), ...graph.listAncestors(step.id)];
      const asksOfItem = (site: Site): boolean =>
        site.path[0] === 'if' && site.references().some(({ variable }) => variable === 'item' || variable === 'index');
      return {
        ...step,
        tool: step.tool ?? (step.agent ? 'agent' : 'wait'),
        needs: graph.needs.get(step.id) ?? [],
        reads: stepsRead(sites, visible).filter((id) => id !== step.id),
        rework_path: reworked ? graph.between(reworked, step.id) : [],
        filters_items: sites.some(asksOfItem),
        url_is_supplied: !isObject(step.args) || writtenOrigin(step.args.url) === undefined,
        is_barrier: graph.barriers.has(step.id),
        is_on_failure,
      };
    });
  };
  const graph = new Graph(definition.steps);
  return {
    definition,
    graph,
    steps: compileList(definition.steps, false, graph),
    on_failure: compileList(definition.on_failure ?? [], true),
    output_reads: stepsRead(
      sitesIn([definition.output, definition.transition, definition.artifact], []),
      () => mainIds,
    ),
    uses_memory: isPrivateAutomation(definition),
    readInput: inputReader(definition.inputs),
  };
}

/** A step as policy sees it. `people` are its lists of names, with their expressions evaluated. */
export function callOf(
  automation: string,
  step: CompiledStep,
  tool: ToolNature,
  people: { approvers?: string[]; escalate_to?: string[] },
): Call {
  return {
    tool,
    automation,
    step_id: step.id,
    url_is_supplied: step.url_is_supplied,
    demand: demandOf(step.risk, { ...step.approval, approvers: people.approvers, escalate_to: people.escalate_to }),
    // On an agent, these set the terms of its gates, and leave its reads alone.
    wants_gate: !step.agent && (step.approval !== undefined || step.risk === 'high'),
    skip_approval: step.skip_approval,
  };
}
