import type { Dice as Random } from '../chaos/dice.ts';
import { LOOP_ITEMS, TOOLS } from './history.ts';
import type { Policy, StepSpec } from './history.ts';

export const MEMBERS = ['ada', 'grace', 'linus'];

/** The steps of each automation. They are the same in every version. */
export const AUTOMATIONS: Record<string, Pick<StepSpec, 'id' | 'kind'>[]> = {
  single: [{ id: 'pay', kind: 'single' }],
  chain: ['first', 'second', 'third'].map((id) => ({ id, kind: 'single' })),
  loop: [
    { id: 'deposit', kind: 'single' },
    { id: 'each', kind: 'loop' },
  ],
  rollback: [
    { id: 'deploy', kind: 'single' },
    { id: 'announce', kind: 'single' },
    { id: 'revert', kind: 'on_failure' },
  ],
};

/** Draws each step's gate again. Its amount and tool mostly stay as they are in `previous`. */
export function generateSteps(random: Random, automation: string, previous?: StepSpec[]): StepSpec[] {
  return AUTOMATIONS[automation].map((step, index) => ({
    ...step,
    tool: previous && random.chance(0.9) ? previous[index].tool : random.pick(['http.post', ...TOOLS]),
    amount: previous && random.chance(0.7) ? previous[index].amount : random.between(1, 999),
    gate: random.pick(['skip_approval', 'skip_approval', 'default', 'high_risk']),
  }));
}

export const generatePolicy = (random: Random) =>
  Object.fromEntries(
    TOOLS.map((tool) => [
      tool,
      { auto_approve: random.chance(0.35), idempotent: random.chance(0.2), deny: random.chance(0.08) },
    ]),
  ) as Policy;

function renderStep({ id, tool, amount, gate, kind }: StepSpec, serviceUrl: string) {
  const json = { ref: `\${{ input.name }}.${id}${kind === 'loop' ? '.${{ item }}' : ''}`, amount };
  return {
    id,
    tool,
    // A held request must not time out.
    timeout: '1h',
    retry: { attempts: 2, delay: '10ms' },
    ...(tool === 'http.post'
      ? { args: { url: `${serviceUrl}/payments`, json }, check: 'result.json.is_paid' }
      : { args: { json } }),
    ...(kind === 'loop' && { for_each: `\${{ ${JSON.stringify(LOOP_ITEMS)} }}`, concurrency: 1 }),
    ...{ skip_approval: { skip_approval: true }, high_risk: { risk: 'high' } }[gate],
  };
}

/** `revision` makes the text unique, since saving an unchanged definition makes no new version. */
export function renderAutomation(name: string, steps: StepSpec[], serviceUrl: string, revision: number) {
  const { main, on_failure } = Object.groupBy(steps, ({ kind }) => (kind === 'on_failure' ? kind : 'main'));
  return {
    name,
    description: `Revision ${revision}`,
    inputs: { name: { type: 'string' } },
    steps: main.map((step) => renderStep(step, serviceUrl)),
    on_failure: on_failure?.map((step) => renderStep(step, serviceUrl)),
  };
}

export const renderConfig = (policy: Policy, serviceUrl: string) => ({
  members: Object.fromEntries(MEMBERS.map((name) => [name, { role: 'approver' }])),
  http: { allow: [new URL(serviceUrl).host] },
  mcp: { bank: { url: `${serviceUrl}/mcp` } },
  tools: TOOLS.map((match) => {
    const { deny, idempotent } = policy[match];
    // A conditional denial does not stop an automation that uses the tool from being saved.
    return deny ? { match, deny, when: 'args.json.amount > 0' } : { match, effect: 'write', idempotent };
  }),
  approval_policy: {
    auto_approve: TOOLS.filter((tool) => policy[tool].auto_approve).map((tool) => ({ risk: 'normal', tool })),
  },
});
