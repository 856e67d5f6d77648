import { ADMIN } from '../../core/members/roles.ts';
import type { Explanation, PolicyQuestion } from '../../core/policy/explanation.ts';
import { plain } from '../../core/visible.ts';
import { print, someOf, styled } from '../output.ts';
import type { GlobalOptions } from '../output.ts';
import { onServerOrHere } from '../rulebook.ts';
import { objectArgument } from '../values.ts';

type ExplainOptions = GlobalOptions &
  Omit<PolicyQuestion, 'tool' | 'args' | 'run_id'> & { args?: string; run?: string };

const OUTCOMES = {
  pass: 'passes',
  release: 'is approved by a rule',
  grant: 'is approved by a grant',
  ask: 'asks',
  deny: 'is denied',
};
const PLACES = { step: 'in a step', tool_gate: 'at the tool gate', gateway: 'at the gateway' };
const OFFLINE = 'No server was asked, so grants and saved steps are not counted.';

export async function explain(options: ExplainOptions, tool: string): Promise<void> {
  const { source, member, automation, step, agent, run: run_id } = options;
  const args = options.args === undefined ? undefined : await objectArgument('--args', options.args);
  const question = { tool, args, source, member, automation, step, agent, run_id };
  const show = (explanation: Explanation, ...notes: string[]): void =>
    print(options, explanation, () => [...linesOf(explanation), ...notes]);
  await onServerOrHere(
    options,
    async (server) => show(await server.policy.explain(question)),
    async (rulebook) => {
      const { explainByConfig } = await import('../../services/policy/explain.ts');
      show((await explainByConfig(rulebook, { ...question, member: member ?? ADMIN })).explanation, OFFLINE);
    },
  );
}

function linesOf(explanation: Explanation): string[] {
  const { tool, member, source, gate, reason, rule, effect, risk, needs_people, obstacle } = explanation;
  const rows = (label: string, texts: (string | false | null)[]): string[] =>
    texts.flatMap((text) => (text ? `  ${styled('dim', label.padEnd(7))} ${plain(text)}` : []));
  const asks = gate === 'ask';
  return [
    styled('bold', `${plain(tool)}, by ${member} ${PLACES[source]}, ${OUTCOMES[gate]}.`),
    ...rows('why', [gate === 'release' ? `${rule ?? ''}: ${reason}` : reason]),
    ...rows('class', [gate !== 'deny' && (gate === 'pass' ? effect : `${effect}, ${risk} risk`)]),
    ...rows('who', [asks && `${explanation.quorum} of ${someOf(explanation.approvers) || 'nobody'}`]),
    ...rows('note', [asks && needs_people && `no rule can approve it, because ${needs_people}`]),
    ...rows('rule', explanation.rules.map(describeRule)),
    ...rows(
      'grant',
      explanation.grants.map(({ id, created_by, why_not }) => `${id} by ${created_by}: ${why_not ?? 'it covers this'}`),
    ),
    ...rows('doubt', [explanation.depends_on.length > 0 && `may change with: ${explanation.depends_on.join('; ')}`]),
    ...rows('but', [obstacle]),
  ];
}

function describeRule({ rule, when, holds, error }: Explanation['rules'][number]): string {
  if (when === null) return rule;
  return `${rule} when ${when}: ${error ?? (holds === null ? 'give --args to evaluate it' : String(holds))}`;
}
