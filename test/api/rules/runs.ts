import { say } from '../../agents/desk.ts';
import { eventually } from '../../support/wait.ts';
import { AGENTS_LIST_THEIR_OWN, DECIDERS, each, EVERYONE, freshName, from, listing } from './rule.ts';
import { OPERATORS, plus, READERS, READERS_ALONE_SEE, shared } from './rule.ts';
import type { Rules, Scene } from './rule.ts';

const SAVE = { id: 'save', tool: 'file.write', args: { path: 'note.txt', text: 'text' } };
export const GATED: any = { name: 'gated', steps: [SAVE] };

const gate = async ({ server, owner }: Scene, step = {}) =>
  server.gate(await server.run({ steps: [{ ...SAVE, ...step }] }, {}, owner));
const approval = async (scene: Scene) => ({ id: (await gate(scene)).id });
const run = async (scene: Scene) => ({ id: (await gate(scene)).run_id });
const anApproval = shared(approval);
const aRun = shared(async (scene) => ({ id: (await gate(scene, { for_each: [1] })).run_id, step_id: 'save' }));

const anAgentsRun = shared(async ({ server, owner, script }) => {
  const id = await server.run({ steps: [{ id: 'work', agent: { prompt: script(say('Done')).prompt } }] }, {}, owner);
  await server.ended(id);
  return { id, step_id: 'work' };
});

async function pausedRun(scene: Scene) {
  return { id: (await scene.owner.runs.pause((await run(scene)).id)).id };
}

async function rejectedRun(scene: Scene) {
  const asked = await gate(scene);
  await scene.reject(asked);
  return { id: (await scene.server.ended(asked.run_id)).id };
}

const QUESTION = { title: 'Deploy', args: { version: 4 } };
const question = async ({ owner }: Scene) => ({ id: (await owner.approvals.request(QUESTION)).id });

/** It covers one run, which asks nothing more. */
const grant = async (scene: Scene) => ({
  id: (await scene.owner.grants.create({ approval_id: (await gate(scene)).id })).id,
});
const aGrant = shared(grant);

async function wait({ server, owner }: Scene) {
  const run_id = await server.run({ steps: [{ id: 'hold', wait: { timer: '1d' } }] }, {}, owner);
  return { id: (await eventually(async () => (await owner.waits.list({ run_id })).items[0])).id };
}
const aWait = shared(wait);

async function trigger({ owner }: Scene) {
  const name = freshName();
  await owner.automations.save(name, { ...GATED, name, triggers: [{ id: 'monthly', every: '30d' }] });
  return { name, id: 'monthly' };
}

async function pausedTrigger(scene: Scene) {
  const made = await trigger(scene);
  await scene.owner.triggers.pause(made.name, made.id);
  return made;
}

const gated = () => ({ name: 'gated' });
const OUTSIDERS = { serves: ['agent', ...from('operator')] };

export const runRules: Rules = {
  ...each('listAutomations listTools listTriggers', READERS),
  getAutomation: { ...READERS, target: gated },
  planAutomation: { ...READERS, target: () => ({ body: GATED }) },
  saveAutomation: { ...OPERATORS, target: () => ({ ...gated(), body: GATED }) },

  startRun: { ...OPERATORS, target: gated },
  listRuns: { ...AGENTS_LIST_THEIR_OWN, target: listing(aRun) },
  ...each('getRun listRunItems', { ...READERS_ALONE_SEE, target: aRun }),
  getTranscript: { ...READERS_ALONE_SEE, target: anAgentsRun },
  ...each('pauseRun cancelRun', { ...OPERATORS, target: run }),
  resumeRun: { ...OPERATORS, target: pausedRun },
  retryRun: { ...OPERATORS, target: rejectedRun },

  listPendingApprovals: { ...AGENTS_LIST_THEIR_OWN, target: listing(anApproval) },
  getApproval: { ...READERS_ALONE_SEE, target: anApproval },
  decide: { ...DECIDERS, target: plus(approval, { body: { decision: 'approve' } }) },
  decideMany: { ...DECIDERS, target: plus(question, ({ id }) => ({ body: { decision: 'approve', ids: [id] } })) },
  requestApproval: { ...OUTSIDERS, target: () => ({ body: QUESTION }) },
  withdrawApproval: { ...OPERATORS, hides: ['agent'], target: question },
  gateToolCall: { ...OUTSIDERS, target: () => ({ body: { tool: SAVE.tool, args: SAVE.args, wait: 0 } }) },

  createGrant: { ...DECIDERS, target: plus(approval, ({ id }) => ({ body: { approval_id: id } })) },
  listGrants: { ...READERS, target: listing(aGrant) },
  getGrant: { ...READERS, target: aGrant },
  revokeGrant: { ...DECIDERS, target: grant },
  explainPolicy: { ...READERS, target: () => ({ body: { tool: SAVE.tool, args: SAVE.args } }) },

  listWaits: { ...AGENTS_LIST_THEIR_OWN, target: listing(aWait) },
  getWait: { ...READERS_ALONE_SEE, target: aWait },
  resolveWait: { ...OPERATORS, target: wait },

  previewSchedule: { ...EVERYONE, target: () => ({ query: { cron: '0 9 * * *' } }) },
  pauseTrigger: { ...OPERATORS, target: trigger },
  resumeTrigger: { ...OPERATORS, target: pausedTrigger },
};
