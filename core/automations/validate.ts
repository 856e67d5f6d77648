import { agentProblems } from '../agents/validate.ts';
import { recipientProblems } from '../chat/routing.ts';
import type { Config } from '../config/schema.ts';
import { findSchemaSizeProblems } from '../documents/json-schema.ts';
import type { Salvaged } from '../documents/shape.ts';
import { messageOf } from '../errors.ts';
import type { Reference } from '../expressions/cel.ts';
import { isTemplate } from '../expressions/template.ts';
import { writtenOrigin } from '../expressions/url.ts';
import { isObject } from '../json.ts';
import type { JsonObject } from '../json.ts';
import { unknownMember } from '../members/roles.ts';
import { isReserved, RESERVED } from '../names.ts';
import { REQUIRED, under, unknownName } from '../problems.ts';
import type { Path, Problem } from '../problems.ts';
import { GOAL_FIELDS } from '../runs/state.ts';
import { triggerProblems } from '../triggers/validate.ts';
import { waitProblems } from '../waits/validate.ts';
import { sitesIn, sitesOf } from './expressions.ts';
import type { Site } from './expressions.ts';
import { Graph } from './graph.ts';
import { inputSchemaProblems } from './inputs.ts';
import { STEP_KINDS } from './schema.ts';
import type { Automation, Step } from './schema.ts';

export type DraftStep = Salvaged<Step>;
export type Draft = Salvaged<Automation>;

/** What an expression may name at one place. */
interface View {
  variables: string[];
  inputs: string[];
  ids: string[];
  sees: (id: string) => boolean;
}

const ALWAYS = ['input', 'steps', 'outcomes', 'run', 'goal', 'artifact'];
const FIELDS: Record<string, string[]> = {
  run: ['id', 'automation', 'version', 'requested_by', 'started_at'],
  error: ['step', 'message'],
  goal: GOAL_FIELDS,
  artifact: ['type', 'value', 'path', 'digest'],
};

export const stepsOf = (draft: Draft): { step: DraftStep; path: Path }[] =>
  (['steps', 'on_failure'] as const).flatMap((list) =>
    (draft[list] ?? []).flatMap((step, i) => (step ? [{ step, path: [list, i] }] : [])),
  );

/** The mistakes that a schema cannot see: names that lead nowhere, circles, and faulty expressions. */
export function* meaningProblems(draft: Draft, config: Config): Generator<Problem> {
  if (isReserved(draft.name ?? ''))
    yield { path: ['name'], message: `Names that start with "${RESERVED}" are Tollgate’s own.` };
  const sizeProblems = findSchemaSizeProblems(draft.inputs, ['inputs']);
  yield* sizeProblems;
  if (sizeProblems.length === 0) {
    yield* triggerProblems(draft, config);
    for (const [name, schema] of Object.entries(draft.inputs ?? {}))
      yield* inputSchemaProblems(name, schema as JsonObject);
  }

  const all = stepsOf(draft);
  const ids = all.flatMap(({ step }) => step.id ?? []);
  const inputs = Object.keys(draft.inputs ?? {});
  const mainIds = new Set((draft.steps ?? []).map((step) => step?.id));
  const seen = new Set<string>();

  for (const list of ['steps', 'on_failure']) {
    const entries = all.filter(({ path }) => path[0] === list);
    const unique = entries.map(({ step, path }) => {
      const id = step.id === undefined || seen.has(step.id) ? path.join('.') : step.id;
      seen.add(id);
      return { id, needs: step.needs?.filter((need) => need !== undefined), step, path };
    });
    const graph = new Graph(unique);
    for (const { id, step, path } of unique) {
      const sees = (other: string): boolean =>
        graph.precedes(other, id) || (list === 'on_failure' && mainIds.has(other));
      const variables = [...ALWAYS, 'feedback', ...(list === 'on_failure' ? ['error'] : [])];
      yield* under(path, [
        ...orderProblems(step, id, graph),
        ...stepProblems(step, config),
        ...(step.agent ? under(['agent'], [...agentProblems(step.agent, draft, config)]) : []),
        ...sitesOf(step).flatMap((site) => siteProblems(site, viewAt(site, step, { variables, inputs, ids, sees }))),
      ]);
    }
  }
  for (const [i, notice] of (draft.notify ?? []).entries()) {
    for (const [n, to] of (notice?.to ?? []).entries()) {
      if (to !== undefined) yield* recipientProblems(config, to, ['notify', i, 'to', n]);
    }
  }
  const outputView = { variables: ALWAYS, inputs, ids, sees: (id: string) => mainIds.has(id) };
  for (const key of ['output', 'transition', 'artifact'] as const)
    for (const site of sitesIn(draft[key], [key])) yield* siteProblems(site, outputView);
}

function* orderProblems(step: DraftStep, id: string, graph: Graph): Generator<Problem> {
  const known = (): string[] => [...graph.needs.keys()].filter((other) => other !== id);
  if (step.id !== undefined && step.id !== id) {
    yield { path: ['id'], message: `Another step has the id "${step.id}".`, suggestion: 'Give each step its own.' };
  }
  for (const [i, need] of (step.needs ?? []).entries()) {
    if (need !== undefined && !graph.needs.has(need)) yield unknownName('step', need, known(), ['needs', i]);
  }
  if (graph.circular.includes(id)) {
    const suggestion = 'Break the cycle. A step without `needs` waits for every step above it.';
    yield { path: ['needs'], message: `"${id}" ends up waiting for itself.`, suggestion };
  }
  const target = step.approval?.rework;
  const path = ['approval', 'rework'];
  if (target === undefined) return;
  if (!graph.needs.has(target)) yield unknownName('step', target, known(), path);
  else if (target !== id && !graph.precedes(target, id))
    yield { path, message: `"${target}" does not run before this step.` };
  if (step.for_each !== undefined) {
    yield {
      path,
      message: 'One item of a loop cannot be reworked: others may have been written.',
      suggestion: 'Remove `rework`.',
    };
  }
}

/** The keys that mean nothing on a step of each kind. */
const FOREIGN_KEYS = {
  tool: [],
  agent: ['args'],
  wait: ['args', 'retry', 'timeout', 'risk', 'approval', 'skip_approval', 'concurrency'],
};

function* stepProblems(step: DraftStep, config: Config): Generator<Problem> {
  const [kind, second] = STEP_KINDS.filter((key) => key in step);
  if (!kind) yield { path: ['tool'], message: REQUIRED };
  if (second) yield { path: [second], message: `A step has only one of ${STEP_KINDS.join(', ')}.` };
  for (const key of kind && !second ? FOREIGN_KEYS[kind] : []) {
    if (key in step) yield { path: [key], message: `A step with \`${kind ?? ''}\` takes no \`${key}\`.` };
  }
  if (step.wait) yield* under(['wait'], waitProblems(step.wait, config));
  if (step.concurrency !== undefined && step.for_each === undefined) {
    yield {
      path: ['concurrency'],
      message: '`concurrency` limits a loop.',
      suggestion: 'Add `for_each`, or remove it.',
    };
  }
  if (typeof step.args === 'string' && !isTemplate(step.args)) {
    yield { path: ['args'], message: 'Expected a mapping of keys to values, or one expression.' };
  }
  try {
    if (isObject(step.args)) writtenOrigin(step.args.url);
  } catch (error) {
    if (!messageOf(error).includes('closing')) yield { path: ['args', 'url'], message: messageOf(error) };
  }
  for (const key of ['approvers', 'escalate_to'] as const) {
    for (const [i, name] of [step.approval?.[key] ?? []].flat().entries()) {
      if (name !== undefined && !isTemplate(name)) yield* unknownMember(config, name, ['approval', key, i]);
    }
  }
}

function viewAt({ path: [key] }: Site, step: DraftStep, view: View): View {
  const variables = [...view.variables];
  if (step.for_each !== undefined && key !== 'for_each') variables.push('item', 'index');
  if (key !== 'check') return { ...view, variables };
  return { ...view, variables: [...variables, 'result'], sees: (id) => id === step.id || view.sees(id) };
}

function siteProblems(site: Site, view: View): Problem[] {
  try {
    const problems = site.references().flatMap((reference) => referenceProblem(reference, view, site.path) ?? []);
    return [...new Map(problems.map((problem) => [problem.message, problem])).values()];
  } catch (error) {
    return [{ path: site.path, message: messageOf(error) }];
  }
}

function referenceProblem({ variable, field }: Reference, view: View, path: Path): Problem | undefined {
  if (!view.variables.includes(variable)) return unknownName('variable', variable, view.variables, path);
  if (field === undefined) return undefined;
  if (variable === 'steps' || variable === 'outcomes') {
    if (view.sees(field)) return undefined;
    if (view.ids.includes(field)) {
      return { path, message: `"${field}" has not run by then.`, suggestion: 'Move it above, or list it in `needs`.' };
    }
    const dashed = view.ids.find((id) => id.startsWith(`${field}-`));
    const problem = unknownName('step', field, view.ids, path);
    return dashed ? { ...problem, suggestion: `A "-" subtracts. Write ${variable}["${dashed}"].` } : problem;
  }
  const known = variable === 'input' ? view.inputs : FIELDS[variable];
  if (!known || known.includes(field)) return undefined;
  const problem = unknownName(variable === 'input' ? 'input' : `field of ${variable}`, field, known, path);
  return { ...problem, suggestion: problem.suggestion ?? 'Declare it under `inputs`.' };
}
