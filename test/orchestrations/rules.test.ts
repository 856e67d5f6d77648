import * as fc from 'fast-check';
import { stringify } from 'yaml';
import { parseConfig } from '../../core/config/parse.ts';
import { compareOrchestrations } from '../../core/orchestrations/compare.ts';
import { compileOrchestration } from '../../core/orchestrations/compile.ts';
import { readOrchestration } from '../../core/orchestrations/read.ts';
import { chooseEdge } from '../../core/orchestrations/transition.ts';
import { validateOrchestration } from '../../core/orchestrations/validate.ts';
import { changed, idle, launch } from './scene.ts';

const { config } = parseConfig(
  stringify({
    members: { ada: { role: 'approver' } },
    models: { default: { provider: 'openai-compatible', base_url: 'http://127.0.0.1/v1', model: 'small' } },
  }),
  {},
);
const automations = new Map(
  [
    idle('plan'),
    idle('build'),
    idle('shipper', { transition: 'shipped' }),
    idle('thinker', { steps: [{ id: 'think', agent: { prompt: 'Think' } }] }),
    idle('noter', { artifact: { type: 'note' } }),
  ].map((definition) => [definition.name, { definition, version: 1 }]),
);

function check(graph: object | string) {
  const { definition, problems, locate } = readOrchestration(typeof graph === 'string' ? graph : stringify(graph));
  if (!definition) return { valid: false, problems, warnings: [] };
  return validateOrchestration(compileOrchestration(definition), { config, automations }, locate);
}
const briefly = (problems: any[]) => problems.map(({ code, node, edge }) => `${code} ${node ?? edge ?? ''}`.trim());
const edge = (from: string, transition: string, to: string) => ({ from, transition, to });

it('finds nothing wrong with a graph that has a cycle', () => {
  expect(check(launch())).toEqual({ valid: true, problems: [], warnings: [] });
});

it.each<[string, (graph: any) => unknown]>([
  ['invalid_document', (g) => (g.created_by = 'ada')],
  ['missing_root', (g) => delete g.root],
  ['missing_root', (g) => (g.root = 'plna')],
  ['root_is_terminal done', (g) => (g.root = 'done')],
  ['missing_terminal', (g) => delete g.nodes.done && g.edges.pop()],
  ['invalid_max_hops', (g) => (g.policy = { max_hops: 0 })],
  ['invalid_policy', (g) => (g.policy = { deadline: 'soon' })],
  ['invalid_node_id', (g) => (g.nodes[''] = { terminal: 'fail' })],
  ['invalid_node_id a b', (g) => (g.nodes['a b'] = { terminal: 'fail' })],
  ['invalid_node build', (g) => (g.nodes.build = {})],
  ['invalid_node build', (g) => (g.nodes.build.automation = '')],
  ['invalid_node done', (g) => (g.nodes.done.automation = 'plan')],
  ['invalid_node done', (g) => (g.nodes.done.emits = ['plan'])],
  ['invalid_allowed_transition_key plan', (g) => (g.nodes.plan.transitions = ['planned', ''])],
  ['invalid_allowed_transition_key plan', (g) => (g.nodes.plan.transitions = ['planned', 'planned'])],
  ['invalid_wait cool_off', (g) => (g.nodes.cool_off.wait = { timer: 'a while' })],
  ['invalid_wait cool_off', (g) => (g.nodes.cool_off.wait.until = '2030-01-01')],
  ['invalid_wait cool_off', (g) => (g.nodes.cool_off.wait = { webhook: 'nowhere', key: 'a' })],
  ['invalid_wait cool_off', (g) => (g.nodes.cool_off.wait.on_timeout = 'explode')],
  ['invalid_expression cool_off', (g) => (g.nodes.cool_off.wait.timer = '${{ steps.look.delay }}')],
  ['invalid_expression cool_off', (g) => (g.nodes.cool_off.wait.timer = '${{ goal.hops }}')],
  ['invalid_expression 0', (g) => (g.edges[0].approval.title = '${{ 1 + }}')],
  ['missing_automation build', (g) => (g.nodes.build.automation = 'biuld')],
  ['missing_outgoing_transition cool_off, unreachable_node build, unreachable_node done', (g) => g.edges.splice(1, 1)],
  ['unreachable_node toString', (g) => (g.nodes.toString = { terminal: 'fail' })],
  [
    'no_terminal_path loop',
    (g) => [
      (g.nodes.loop = { automation: 'plan' }),
      g.edges.push(edge('build', 'in', 'loop'), edge('loop', 'on', 'loop')),
    ],
  ],
  ['unpriced_model build', (g) => [(g.policy = { max_cost: 5 }), (g.nodes.build.automation = 'thinker')]],
  ['invalid_edge 1', (g) => delete g.edges[1].to],
  ['unknown_edge_node 1', (g) => (g.edges[1].to = 'biuld')],
  ['unknown_edge_node 2', (g) => (g.edges[2].from = 'valueOf')],
  ['invalid_transition_key 2', (g) => (g.edges[2].transition = '')],
  ['duplicate_transition_key 3', (g) => (g.edges[2].transition = 'built')],
  ['unknown_transition_key 1', (g) => (g.edges[1].transition = 'done')],
  ['unknown_transition_key 2', (g) => (g.nodes.build.transitions = ['built'])],
  ['unknown_transition_key plan', (g) => (g.nodes.plan = { automation: 'shipper', transitions: ['planned'] })],
  ['terminal_has_outgoing_edge 4', (g) => g.edges.push(edge('done', 'again', 'plan'))],
  ['invalid_artifact_type 0', (g) => (g.edges[0].artifact.type = '')],
  ['invalid_artifact_schema 0', (g) => (g.edges[0].artifact.schema = { type: 'objcet' })],
  ['invalid_artifact_schema 0', (g) => (g.edges[0].artifact.schema = { required: true })],
  ['invalid_artifact_schema 0', (g) => (g.edges[0].artifact.schema = { $ref: '#/nowhere' })],
  ['source_artifact_mismatch 0', (g) => (g.nodes.plan.emits = ['note'])],
  ['source_artifact_mismatch 1', (g) => (g.edges[1].artifact = { type: 'note' })],
  ['source_artifact_mismatch plan', (g) => (g.nodes.plan.automation = 'noter')],
  ['target_artifact_mismatch 1', (g) => (g.nodes.build.accepts = ['note'])],
  [
    'target_artifact_mismatch 3',
    (g) => [(g.nodes.done.artifact_type = 'report'), (g.edges[3].artifact = { type: 'a' })],
  ],
  ['invalid_approval 0', (g) => (g.edges[0].approval = { approvers: ['adda'] })],
  ['invalid_approval 0', (g) => (g.edges[0].approval = { quorum: 3 })],
])('reports %s (%#)', (expected, change) => {
  const { valid, problems } = check(changed(change));
  expect([valid, briefly(problems).join(', ')]).toEqual([false, expected]);
  expect(problems[0].line).toBeGreaterThan(0);
});

it.each<[string, (graph: any) => unknown]>([
  ['never_ends', (g) => (g.nodes.done.terminal = 'pause')],
  ['unhandled_transition build', (g) => (g.nodes.build.automation = 'shipper')],
  ['unhandled_transition plan', (g) => (g.nodes.plan.transitions = ['planned', 'gave_up'])],
  [
    'unhandled_transition cool_off',
    (g) => (g.nodes.cool_off.wait = { condition: 'a', timeout: '1d', on_timeout: 'resume' }),
  ],
])('warns of %s, and stays valid', (expected, change) => {
  const { problems, warnings } = check(changed(change));
  expect([problems, briefly(warnings)]).toEqual([[], [expected]]);
});

it('points at the line of a mistake, and suggests the name that was meant', () => {
  const text = 'name: a\nroot: a\nnodes:\n  a: { automation: plan }\n  done: { terminal: complete }\n';
  expect(check(`${text}edges:\n  - { from: a, transition: b, to: dnoe }\n`).problems).toMatchObject([
    { line: 7, column: 31, path: ['edges', 0, 'to'], suggestion: 'Did you mean "done"?' },
  ]);
  expect(check(`${text}  a: { automation: build }\nedges: []\n`).problems).toMatchObject([
    { code: 'duplicate_node_id', node: 'a', line: 6 },
  ]);
});

it('calls a graph valid exactly when every node lies on a way from the root to a terminal', async () => {
  const pair = fc.tuple(fc.nat(3), fc.nat(4));
  const property = fc.property(fc.array(pair, { minLength: 4, maxLength: 12 }), (pairs) => {
    const leads = (from: number, to: number, steps = 4): boolean =>
      from === to || (steps > 0 && pairs.some(([a, b]) => a === from && leads(b, to, steps - 1)));
    const ids = [0, 1, 2, 3, 4];
    const nodes = Object.fromEntries(
      ids.map((n) => [`n${n}`, n < 4 ? { automation: 'plan' } : { terminal: 'complete' }]),
    );
    const edges = pairs.map(([a, b], i) => edge(`n${a}`, `t${i}`, `n${b}`));
    const graph = compileOrchestration({ name: 'a', root: 'n0', nodes, edges } as any);
    expect(validateOrchestration(graph, { config, automations }).valid).toBe(
      ids.every((n) => leads(0, n) && leads(n, 4)),
    );
  });
  await fc.assert(property, { seed: 5, numRuns: 500 });
});

describe('a transition', () => {
  const plan = { type: 'plan', value: { weeks: 2 } };
  const choose = (change: (graph: any) => unknown, ...request: [string, string?, any?]) => {
    const choice = chooseEdge(compileOrchestration(changed(change)), ...request);
    return choice.outcome === 'take' ? choice.target.id : `${choice.outcome}: ${briefly(choice.problems).join(', ')}`;
  };
  const same = () => undefined;

  it.each<[string, (graph: any) => unknown, [string, string?, any?]]>([
    ['done', same, ['build', 'built']],
    ['cool_off', same, ['plan', undefined, plan]],
    ['cool_off', (g) => (g.edges[0].artifact.required = false), ['plan']],
    ['no_match: no_matching_edge build', same, ['build']],
    ['no_match: no_matching_edge plan', same, ['plan', 'other', plan]],
    ['no_match: no_matching_edge done', same, ['done']],
    ['refused: artifact_required 0', same, ['plan']],
    ['refused: artifact_type_mismatch 0', same, ['plan', 'planned', { type: 'note', value: {} }]],
    ['refused: artifact_schema_mismatch 0', same, ['plan', 'planned', { type: 'plan', value: { weeks: 9 } }]],
    ['refused: artifact_schema_mismatch 0', same, ['plan', 'planned', { type: 'plan', path: 'plan.json' }]],
    ['refused: source_artifact_mismatch 3', (g) => (g.nodes.build.emits = ['report']), ['build', 'built', plan]],
    ['refused: target_artifact_mismatch 2', (g) => (g.nodes.plan.accepts = ['note']), ['build', 'replan', plan]],
    ['refused: target_artifact_mismatch 3', (g) => (g.nodes.done.artifact_type = 'report'), ['build', 'built', plan]],
    ['refused: artifact_required 3', (g) => (g.nodes.done.artifact_type = 'report'), ['build', 'built']],
    ['refused: unknown_edge_node 3', (g) => delete g.nodes.done, ['build', 'built']],
    [
      'refused: invalid_artifact_schema 0',
      (g) => (g.edges[0].artifact.schema = { typo: 1 }),
      ['plan', 'planned', plan],
    ],
  ])('gives %s (%#)', (expected, change, request) => {
    expect(choose(change, ...request)).toBe(expected);
  });
});

it('fills in the policy’s defaults', () => {
  expect(compileOrchestration(changed((g) => (g.policy = { max_cost: 5 }))).policy).toEqual({
    max_hops: 100,
    max_cost: 5,
    on_limit: 'pause_for_review',
  });
});

it('compares by meaning, so the order of edges and keys does not count', () => {
  const later = changed((g) => {
    g.edges.splice(2, 1);
    g.edges.reverse();
    g.nodes.build.emits = ['report'];
    g.policy = { max_hops: 5 };
  });
  const changes = compareOrchestrations(
    { definition: launch(), pins: { plan: 1 } },
    { definition: later, pins: { plan: 2 } },
  );
  expect(changes.map(({ part, id, change }) => `${part} ${id} ${change}`)).toEqual([
    'setting max_hops added',
    'node build changed',
    'edge build:replan removed',
    'pin plan changed',
  ]);
});
