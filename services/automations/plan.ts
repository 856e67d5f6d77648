import { callOf } from '../../core/automations/compile.ts';
import type { CompiledStep } from '../../core/automations/compile.ts';
import type { Automation, Plan, PlannedStep } from '../../core/automations/schema.ts';
import { stepsOf } from '../../core/automations/validate.ts';
import type { DraftStep } from '../../core/automations/validate.ts';
import { invalid, messageOf, Refusal } from '../../core/errors.ts';
import { isTemplate, templatesIn } from '../../core/expressions/template.ts';
import { writtenOrigin } from '../../core/expressions/url.ts';
import { isContainer, isObject, valueAt } from '../../core/json.ts';
import type { JsonObject } from '../../core/json.ts';
import { LIMITS } from '../../core/limits.ts';
import { judge } from '../../core/policy/judge.ts';
import { deciders, demandOf, needsPeople, strictest, unreachableQuorum } from '../../core/policy/terms.ts';
import { under } from '../../core/problems.ts';
import type { Path, Problem } from '../../core/problems.ts';
import { yieldIfBusy } from '../../store/time-slice.ts';
import { runDefinitionTask } from '../../tools/documents/definitions.ts';
import { ToolFailure } from '../../tools/tool.ts';
import type { Tool } from '../../tools/tool.ts';
import { planAgent, toolListProblems } from '../agents/plan.ts';
import type { Rulebook } from '../tenant.ts';
import { compileInSlices } from './compile.ts';

interface Findings {
  problems: Problem[];
  warnings: Problem[];
}

/** Reads an automation's YAML or JSON and says what each step will meet, or refuses with every mistake in it. */
export async function planAutomation(
  rulebook: Rulebook,
  text: string,
  expectedName?: string,
): Promise<{ definition: Automation; plan: Plan }> {
  const { config } = rulebook;
  const locate = async (found: Problem[]): Promise<Problem[]> =>
    found.length === 0 ? [] : runDefinitionTask(config, 'locateProblems', text, found.slice(0, LIMITS.problems));
  const reading = await runDefinitionTask(config, 'readAutomation', text, config, expectedName);
  const { definition, problems, misshapen } = reading;
  const tools = new Map<string, Tool | Problem[]>();
  for (const { step, path } of stepsOf(definition ?? reading.draft ?? {})) {
    if (problems.length >= LIMITS.problems) break;
    await yieldIfBusy();
    problems.push(...under([...path, 'agent', 'tools'], await toolListProblems(rulebook, step.agent?.tools)));
    if (step.tool === undefined) continue;
    const tool = tools.get(step.tool) ?? (await findTool(rulebook, step.tool));
    tools.set(step.tool, tool);
    // A step with a misspelt `args` would also be told that every argument is missing.
    const lostItsArgs =
      step.args === undefined && misshapen.some((faulty) => path.every((key, i) => faulty[i] === key));
    problems.push(...under(path, Array.isArray(tool) ? tool : lostItsArgs ? [] : await argumentProblems(tool, step)));
  }
  if (!definition || problems.length > 0) throw invalid('The automation', await locate(problems));

  const compiled = await compileInSlices(definition);
  const warnings: Problem[] = [];
  const steps: PlannedStep[] = [];
  for (const list of ['steps', 'on_failure'] as const) {
    for (const [i, step] of compiled[list].entries()) {
      await yieldIfBusy();
      if (step.wait ?? step.agent) {
        const { id, tool, needs, agent, is_on_failure: on_failure } = step;
        const met = agent
          ? await planAgent(rulebook, definition.name, step, agent, writtenPeople(step))
          : planWait(rulebook, step);
        steps.push({ id, tool, needs, on_failure, ...met });
        warnings.push(...nearExpressions(agent?.prompt, [list, i, 'agent', 'prompt']));
        continue;
      }
      const found = await planStep(rulebook, definition.name, step, tools.get(step.tool) as Tool, steps);
      steps.push(found.planned);
      problems.push(...under([list, i], found.problems));
      warnings.push(...under([list, i], found.warnings));
    }
  }
  if (problems.length > 0) throw invalid('The automation', await locate(problems));
  return {
    definition,
    plan: { name: definition.name, inputs: definition.inputs ?? {}, steps, warnings: await locate(warnings) },
  };
}

function planWait({ config }: Rulebook, { wait }: CompiledStep): Awaited<ReturnType<typeof planAgent>> {
  const asks = wait?.approval;
  const terms = strictest([demandOf(asks?.risk, { quorum: asks?.quorum, ...writtenPeople({ approval: asks }) })]);
  return {
    effect: 'read',
    gate: asks ? 'ask' : 'pass',
    reason: asks ? 'it waits for a decision' : 'it only waits',
    depends_on: [],
    risk: terms.risk,
    quorum: terms.quorum,
    approvers: asks ? deciders(config, terms) : [],
  };
}

async function findTool({ tools, redact }: Rulebook, name: string): Promise<Tool | Problem[]> {
  try {
    return await tools.find(name);
  } catch (error) {
    const problems =
      error instanceof Refusal
        ? (error.details.problems as Problem[])
        : [{ path: [], message: redact(messageOf(error)) }];
    return under(['tool'], problems);
  }
}

/** Checks what is written out. What an expression gives is checked when it runs. */
async function argumentProblems(tool: Tool, { args = {} }: DraftStep): Promise<Problem[]> {
  if (!isObject(args)) return [];
  const isSupplied = ({ path, message }: Problem): boolean =>
    !message.startsWith('Unknown key') &&
    (path.some((_, i) => isTemplate(valueAt(args, path.slice(0, i + 1)))) ||
      (message.includes('match') && hasExpressions(valueAt(args, path))));
  try {
    return under(
      ['args'],
      (await tool.check(args)).filter((problem) => !isSupplied(problem)).slice(0, LIMITS.problems),
    );
  } catch (error) {
    if (!(error instanceof ToolFailure)) throw error;
    return [{ path: ['args'], message: error.message }];
  }
}

const hasExpressions = (value: unknown): boolean => !templatesIn(value).next().done;

/** Other tools write `{{ x }}` or `${x}`. Here that is plain text, which is allowed and seldom meant. */
function nearExpressions(value: unknown, path: Path): Problem[] {
  if (isContainer(value)) {
    const place = (key: string): Path => [...path, Array.isArray(value) ? Number(key) : key];
    return Object.entries(value).flatMap(([key, child]) => nearExpressions(child, place(key)));
  }
  if (typeof value !== 'string' || !/(?:(?<!\$)\{|\$)\{ ?(?:inputs?\.|steps\.|item\b)/.test(value)) return [];
  return [{ path, message: 'This will be sent as it is written.', suggestion: 'Write an expression as ${{ … }}.' }];
}

function writtenPeople({ approval }: { approval?: Partial<Record<'approvers' | 'escalate_to', string | string[]>> }): {
  approvers?: string[];
  escalate_to?: string[];
} {
  const written = (names?: string | string[]): string[] | undefined =>
    names === undefined || hasExpressions(names) ? undefined : [names].flat();
  return { approvers: written(approval?.approvers), escalate_to: written(approval?.escalate_to) };
}

async function planStep(
  { config }: Rulebook,
  automation: string,
  step: CompiledStep,
  tool: Tool,
  above: PlannedStep[],
): Promise<Findings & { planned: PlannedStep }> {
  const args = hasExpressions(step.args) ? undefined : ((step.args ?? {}) as JsonObject);
  const { gate, effect, reason, terms, depends_on } = judge(config, {
    ...callOf(automation, step, tool, writtenPeople(step)),
    args,
  });
  const certain = depends_on.length === 0;
  const problems: Problem[] = [];
  const warnings: Problem[] = [];

  const outOfReach = gate === 'ask' && unreachableQuorum(config, terms);
  if (outOfReach) {
    (certain ? problems : warnings).push({
      path: ['approval'],
      message: outOfReach,
      suggestion: 'Add members who may decide in tollgate.yaml.',
    });
  }
  const crossed =
    step.approval?.rework &&
    above.find(({ id, tool, effect }) => effect === 'write' && tool !== 'agent' && step.rework_path.includes(id));
  if (crossed) {
    const message = `Rework would run "${crossed.id}" again, which is a write.`;
    (crossed.depends_on.length === 0 ? problems : warnings).push({
      path: ['approval', 'rework'],
      message,
      suggestion: 'Name a step after it.',
    });
  }
  warnings.push(...nearExpressions(step.args, ['args']), ...nearExpressions(step.approval, ['approval']));
  if (gate === 'deny') warnings.push({ path: ['tool'], message: `This step will fail: ${reason}.` });
  if (gate === 'ask' && step.skip_approval && certain) {
    warnings.push({
      path: ['skip_approval'],
      message: `This step will still ask, because ${needsPeople(terms) ?? ''}.`,
    });
  }
  if (step.approval?.escalate_after && (terms.escalate_after_ms ?? 0) >= terms.expires_after_ms) {
    warnings.push({
      path: ['approval', 'escalate_after'],
      message: 'The approval expires before it would be escalated.',
    });
  }
  const origin = tool.name.startsWith('http.') && isObject(step.args) ? writtenOrigin(step.args.url) : undefined;
  try {
    const known = origin === undefined ? args : { url: origin };
    if (known) await tool.permit?.(known);
  } catch (error) {
    warnings.push({ path: ['args'], message: `This step will fail. ${messageOf(error)}` });
  }

  const approvers = gate === 'ask' ? deciders(config, terms) : [];
  const { id, needs, is_on_failure: on_failure } = step;
  const planned = {
    id,
    tool: tool.name,
    needs,
    on_failure,
    effect,
    gate,
    reason,
    depends_on,
    risk: terms.risk,
    quorum: terms.quorum,
    approvers,
  };
  return { planned, problems, warnings };
}
