import { ASK } from '../../core/agents/schema.ts';
import type { AgentSpec } from '../../core/agents/schema.ts';
import { callOf } from '../../core/automations/compile.ts';
import type { CompiledStep } from '../../core/automations/compile.ts';
import type { PlannedStep } from '../../core/automations/schema.ts';
import { messageOf } from '../../core/errors.ts';
import { judge, matches } from '../../core/policy/judge.ts';
import { deciders, strictest } from '../../core/policy/terms.ts';
import { unknownName } from '../../core/problems.ts';
import type { Problem } from '../../core/problems.ts';
import type { Rulebook } from '../tenant.ts';
import { toolbox } from './toolbox.ts';

/** Entries of an agent's `tools` that name nothing. Paths start inside the list. */
export async function toolListProblems(
  { tools, redact }: Rulebook,
  patterns: (string | undefined)[] = [],
): Promise<Problem[]> {
  const problems = patterns.map(async (pattern, i): Promise<Problem[]> => {
    try {
      if (pattern === undefined || (await tools.matching(pattern)).length > 0 || matches(pattern, ASK)) return [];
      return [unknownName('tool', pattern, [ASK, ...(await tools.list()).tools.map(({ name }) => name)], [i])];
    } catch (error) {
      return [{ path: [i], message: redact(messageOf(error)) }];
    }
  });
  return (await Promise.all(problems)).flat();
}

/** The strictest that any of its calls could meet. */
export async function planAgent(
  rulebook: Rulebook,
  automation: string,
  step: CompiledStep,
  spec: AgentSpec,
  people: { approvers?: string[] },
): Promise<Omit<PlannedStep, 'id' | 'tool' | 'needs' | 'on_failure'>> {
  const { config } = rulebook;
  const verdicts = (await toolbox(rulebook, spec))
    .filter(({ name }) => name !== ASK)
    .map((tool) => ({ tool, ...judge(config, { ...callOf(automation, step, tool, people), url_is_supplied: true }) }));
  const asking = verdicts.filter(({ gate }) => gate === 'ask');
  const gated = asking.length > 0 ? asking : verdicts.filter(({ gate }) => gate === 'release');
  const terms = strictest(gated.map((verdict) => verdict.terms));
  const names = gated.map(({ tool }) => tool.name);
  return {
    effect: verdicts.some(({ effect }) => effect === 'write') ? 'write' : 'read',
    gate: gated[0]?.gate ?? 'pass',
    reason:
      names.length > 0
        ? `each call to ${names.slice(0, 8).join(', ')}${names.length > 8 ? ', …' : ''} is gated`
        : 'none of its tools is gated',
    depends_on: [],
    risk: terms.risk,
    quorum: terms.quorum,
    approvers: [...new Set(asking.flatMap((verdict) => deciders(config, verdict.terms)))],
  };
}
