import type { Client } from './client.ts';
import { dice } from './dice.ts';
import type { Case } from './evidence.ts';
import { GATEWAY_MEMBER } from './gateway-agent.ts';

export const PEOPLE = ['ada', 'grace', 'linus'];
const GOAL = 'deal';

export const configFor = (bankHost: string, modelUrl: string) => ({
  members: {
    ...Object.fromEntries(PEOPLE.map((name) => [name, { role: 'admin' }])),
    [GATEWAY_MEMBER]: { role: 'agent' },
  },
  http: { allow: [bankHost] },
  mcp: { bank: { url: `http://${bankHost}/mcp` } },
  tools: [{ match: 'bank.pay', effect: 'write' }],
  models: { default: { provider: 'openai-compatible', model: 'mock', base_url: `${modelUrl}/v1` } },
  gate: { hold: '100ms' },
});

/** What each kind of case pays, and how many people must agree to each payment. */
const KINDS = {
  single: { pays: ['single'], quorum: 1 },
  quorum: { pays: ['quorum'], quorum: 2 },
  hurried: { pays: ['hurried'], quorum: 1 },
  chain: { pays: ['first', 'second'], quorum: 1 },
  parallel: { pays: ['left', 'middle', 'right'], quorum: 1 },
  [GOAL]: { pays: ['deposit', 'balance'], quorum: 1 },
  retried: { pays: ['retried'], quorum: 1 },
  mcp: { pays: ['mcp'], quorum: 1 },
  agent: { pays: ['agent'], quorum: 1 },
  gateway: { pays: ['gateway'], quorum: 1 },
};
const MIX = [...Object.keys(KINDS), 'single', 'quorum'];

/** Every third block of MIX.length cases belongs to the sealed tenant, so each tenant gets every kind. */
export function caseOf(seed: number, n: number): Case {
  const block = Math.floor(n / MIX.length);
  const kind = dice(seed, 'cases', block).shuffle(MIX)[n % MIX.length];
  const { pays, quorum } = KINDS[kind];
  const tenant = block % 3 === 1 ? 'sealed' : 'plain';
  const name = `${tenant}${n}`;
  const refs = pays.map((step) => `${name}.${step}`);
  const gateway = kind === 'gateway' ? { label: `call-${n}`, args: { json: { ref: refs[0], amount: n } } } : undefined;
  return { name, tenant, kind, is_goal: kind === GOAL, refs, quorum, gateway };
}

export const startOf = ({ name, kind, is_goal }: Case): [path: string, body: object] =>
  is_goal
    ? ['/goals', { orchestration: kind, objective: name, input: { name } }]
    : [`/automations/${kind}/runs`, { input: { name } }];

export async function define(client: Client, bankUrl: string): Promise<void> {
  // Enough tries to outlast any fault. A write uses another only if it never left.
  const retry = { attempts: 100, delay: '500ms', max_delay: '2s' };
  const paying = (ids: string[], more = {}) => ({
    inputs: { name: { type: 'string' } },
    steps: [
      { id: 'quote', tool: 'http.get', args: { url: `${bankUrl}/quote` }, retry },
      ...ids.map((id) => {
        const json = { ref: `\${{ input.name }}.${id}`, amount: '${{ steps.quote.json.amount }}' };
        return { id, tool: 'http.post', args: { url: `${bankUrl}/payments`, json }, retry, ...more };
      }),
    ],
  });
  const automations = {
    single: paying(KINDS.single.pays),
    quorum: paying(KINDS.quorum.pays, { approval: { quorum: KINDS.quorum.quorum } }),
    hurried: paying(KINDS.hurried.pays, { approval: { expires_after: '2s' } }),
    chain: paying(KINDS.chain.pays),
    parallel: paying(KINDS.parallel.pays, { needs: ['quote'] }),
    retried: paying(KINDS.retried.pays, { check: 'result.json.is_paid' }),
    mcp: paying(KINDS.mcp.pays, {
      tool: 'bank.pay',
      args: { json: { ref: '${{ input.name }}.mcp', amount: '${{ steps.quote.json.amount }}' } },
    }),
    agent: {
      inputs: { name: { type: 'string' } },
      steps: [{ id: 'agent', agent: { prompt: '${{ input.name }}.agent', tools: ['bank.pay'] }, retry }],
    },
    deposit: paying(['deposit']),
    balance: paying(['balance']),
  };
  for (const [name, automation] of Object.entries(automations))
    await client.must('PUT', `/automations/${name}`, { name, ...automation });
  await client.must('PUT', `/orchestrations/${GOAL}`, {
    ...{ name: GOAL, root: 'deposit' },
    nodes: { deposit: { automation: 'deposit' }, balance: { automation: 'balance' }, done: { terminal: 'complete' } },
    edges: [
      { from: 'deposit', transition: 'paid', to: 'balance', approval: { quorum: 1 } },
      { from: 'balance', transition: 'paid', to: 'done' },
    ],
  });
  await client.must('POST', `/orchestrations/${GOAL}/publish`, {});
}
