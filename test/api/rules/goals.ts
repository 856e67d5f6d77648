import { DONE, edges, goalsOn, LIST } from '../../goals/graphs.ts';
import { AGENTS_LIST_THEIR_OWN, each, freshName, from, listing, OPERATORS, plus } from './rule.ts';
import { READERS, READERS_ALONE_SEE, shared } from './rule.ts';
import type { Rules, Scene } from './rule.ts';

const graph = (name: string): any => ({
  name,
  root: 'hold',
  nodes: { hold: { wait: { timer: '1d' } }, done: DONE },
  edges: edges('hold woken done'),
});

/** A draft, after these calls of the SDK on it. */
const draft =
  (...actions: string[]) =>
  async ({ owner }: Scene) => {
    const name = freshName();
    await owner.orchestrations.save(name, graph(name));
    for (const action of actions) await owner.orchestrations[action](name);
    return { name, version: 1 };
  };
const anOrchestration = shared(draft('publish'));

const start = async (scene: Scene) => ({ orchestration: (await anOrchestration(scene)).name, objective: 'Wait' });
const waiting = async (scene: Scene) => ({ id: (await scene.owner.goals.start(await start(scene))).id });
const paused = async (scene: Scene) => ({ id: (await scene.owner.goals.pause((await waiting(scene)).id)).id });

/** A goal that has run one automation, and then has this status. */
const after =
  (status: string, work: object) =>
  async ({ server }: Scene) => {
    const { start, until } = goalsOn(() => server);
    const nodes = { work, hold: { wait: { timer: '1d' } }, done: DONE };
    const id = await start(nodes, edges('work on hold', 'work enough done', 'hold woken done'), { as: 'owner' });
    expect((await until(id, status)).status).toBe(status);
    return { id };
  };
const failed = after('failed', { steps: [{ id: 'read', tool: 'file.read', args: { path: 'missing.txt' } }] });
const stranded = after('awaiting_transition', { steps: [LIST] });
const aGoal = shared(async (scene) => {
  const { id } = await stranded(scene);
  await scene.owner.goals.emitHandoff(id, { transition: 'on', artifact: { type: 'plan', value: { steps: 1 } } });
  return { id };
});

const OWNER_OR_ADMIN = { serves: from('owner') };
const STEERING = { ...OWNER_OR_ADMIN, hides: ['agent'] };

export const goalRules: Rules = {
  ...each(
    `getOrchestration validateOrchestration getStaleReferences listOrchestrationVersions getOrchestrationVersion
    compareOrchestration`,
    { ...READERS, target: anOrchestration },
  ),
  listOrchestrations: { ...READERS, target: listing(anOrchestration) },
  checkOrchestration: { ...READERS, target: () => ({ body: graph('unsaved') }) },
  dryRunOrchestration: { ...READERS, target: plus(anOrchestration, { body: { from: 'hold' } }) },
  saveOrchestration: {
    ...OWNER_OR_ADMIN,
    target: plus(draft(), ({ name }) => ({ body: { ...graph(name), description: 'Changed' } })),
  },
  ...each('publishOrchestration archiveOrchestration refreshReferences', { ...OWNER_OR_ADMIN, target: draft() }),
  restoreOrchestration: { ...OWNER_OR_ADMIN, target: draft('archive') },

  startGoal: { ...OPERATORS, target: async (scene) => ({ body: await start(scene) }) },
  listGoals: { ...AGENTS_LIST_THEIR_OWN, target: listing(aGoal) },
  ...each(
    `getGoal getGoalGraph getGoalState getGoalBudgets getGoalRecovery listGoalRuns listGoalHandoffs listGoalArtifacts
    listGoalWaits listGoalEvents`,
    { ...READERS_ALONE_SEE, target: aGoal },
  ),
  ...each('pauseGoal cancelGoal', { ...STEERING, target: waiting }),
  resumeGoal: { ...STEERING, target: paused },
  ...each('retryGoal rerunGoal', { ...STEERING, target: failed }),
  emitHandoff: { ...STEERING, target: plus(stranded, { body: { transition: 'on' } }) },
  completeGoal: { ...STEERING, target: stranded },
};
