import { describeStanding, describeTotal, isCapped } from '../../core/budgets/rules.ts';
import type { Artifact } from '../../core/goals/artifacts.ts';
import type { Goal, GoalAction, GoalQuery, Handoff, Recovery } from '../../core/goals/schema.ts';
import type { JsonObject } from '../../core/json.ts';
import { plain } from '../../core/visible.ts';
import type { Tollgate } from '../../sdk/typescript/client.ts';
import { commandLine, connect } from '../connection.ts';
import { printList, wholeList } from '../lists.ts';
import { print, say, styled, table } from '../output.ts';
import type { GlobalOptions } from '../output.ts';
import { shellWord } from '../shell.ts';
import { inputFrom, objectArgument } from '../values.ts';

const statusLines = ({ id, status, node, hops, reason }: Goal): string[] => [
  `${id}: ${styled('bold', status)} at ${node}, hop ${hops}`,
  ...(reason ? [`  ${plain(reason)}`] : []),
];

function wordsFor(
  id: string,
  { action, approval_id = '', wait_id = '', transition = '' }: Recovery['actions'][number],
): string {
  if (action === 'decide') return `pending ${approval_id}`;
  if (action === 'resolve') return `resolve ${wait_id}`;
  return action === 'transition' ? `goal emit ${id} ${shellWord(transition)}` : `goal ${action} ${id}`;
}

export async function show(options: GlobalOptions & Partial<GoalQuery>, id?: string): Promise<void> {
  const { goals } = await connect(options);
  if (id === undefined) {
    const { status, orchestration, limit } = options;
    const page = await goals.list({ status, orchestration, limit });
    printList(
      options,
      page,
      {
        GOAL: (goal) => goal.id,
        ORCHESTRATION: (goal) => `${goal.orchestration} v${goal.version}`,
        STATUS: (goal) => goal.status,
        NODE: (goal) => goal.node,
        BY: (goal) => goal.created_by,
        OBJECTIVE: (goal) => goal.objective.slice(0, 60),
      },
      'No goals.',
    );
    return;
  }
  const [goal, budgets, { actions }] = await Promise.all([goals.get(id), goals.budgets(id), goals.recovery(id)]);
  const limits = [
    `${budgets.hops} of ${budgets.max_hops} hops`,
    isCapped(budgets) ? describeStanding({ ...budgets, scope: 'goal' }) : `spent ${describeTotal(budgets)}`,
    ...(budgets.deadline_at ? [`deadline ${budgets.deadline_at}`] : []),
  ];
  const rows = actions.map((action) => [
    commandLine(options, wordsFor(id, action)),
    action.description + (action.allowed ? '' : ' (not yours to do)'),
  ]);
  print(options, { ...goal, budgets, actions }, () => [
    ...statusLines(goal),
    `  ${goal.orchestration} v${goal.version}, started by ${goal.created_by}: ${plain(goal.objective)}`,
    `  ${limits.join('; ')}`,
    ...(rows.length > 0 ? ['', ...table(['WHAT CAN BE DONE', ''], rows)] : []),
  ]);
}

/** So that typed text is read as each automation declares it. A member who may start it need not be one who may read it. */
async function inputSchemas(client: Tollgate, name: string): Promise<Record<string, JsonObject>> {
  const [latest] = (await client.orchestrations.versions(name, { limit: 1 })).items;
  const { pins } = await client.orchestrations.version(name, latest?.version ?? 0);
  const pinned = Object.entries(pins).map(([automation, version]) => client.automations.get(automation, version));
  return Object.fromEntries(
    (await Promise.all(pinned)).flatMap(({ definition }) => Object.entries(definition.inputs ?? {})),
  );
}

export async function start(
  options: GlobalOptions & { input?: string[]; idempotencyKey?: string },
  orchestration: string,
  words: string[],
): Promise<void> {
  const client = await connect(options);
  const input = await inputFrom(options.input ?? [], await inputSchemas(client, orchestration).catch(() => ({})));
  const goal = await client.goals.start(
    { orchestration, objective: words.join(' '), input },
    { idempotency_key: options.idempotencyKey },
  );
  print(options, goal, () => [
    ...statusLines(goal),
    `Follow it with: ${commandLine(options, `goal follow ${goal.id}`)}`,
  ]);
}

export async function follow(options: GlobalOptions, id: string): Promise<number> {
  const { goals } = await connect(options);
  say(options, ...statusLines(await goals.get(id)));
  const goal = await goals.wait(id, {
    onEvent({ type, at, approval_id = '', data }) {
      const { transition, to } = data as Pick<Handoff, 'transition' | 'to'>;
      if (type === 'goal.transitioned') say(options, `${at}  ${plain(transition)} → ${to}`);
      if (type === 'approval.requested') say(options, `${at}  asks: ${commandLine(options, `pending ${approval_id}`)}`);
      if (type === 'goal.awaiting_transition' || type === 'goal.paused')
        say(options, `${at}  stands still: ${commandLine(options, `goals ${id}`)}`);
    },
  });
  print(options, goal, () => statusLines(goal));
  return goal.status === 'completed' ? 0 : 1;
}

const control =
  (action: GoalAction) =>
  async (options: GlobalOptions & { reason?: string }, id: string): Promise<void> => {
    const goal = await (await connect(options)).goals[action](id, { reason: options.reason });
    print(options, goal, () => statusLines(goal));
  };
export const [pause, resume, cancel, rerun] = [
  control('pause'),
  control('resume'),
  control('cancel'),
  control('rerun'),
];

export async function retry(options: GlobalOptions & { fromStep?: string }, id: string): Promise<void> {
  const goal = await (await connect(options)).goals.retry(id, { from_step: options.fromStep });
  print(options, goal, () => statusLines(goal));
}

const emitter =
  (method: 'emitHandoff' | 'complete') =>
  async (
    options: GlobalOptions & { artifact?: string; idempotencyKey?: string },
    id: string,
    transition?: string,
  ): Promise<void> => {
    const artifact =
      options.artifact === undefined ? undefined : ((await objectArgument('--artifact', options.artifact)) as Artifact);
    const { goals } = await connect(options);
    const handoff = await goals[method](id, { transition, artifact }, { idempotency_key: options.idempotencyKey });
    print(options, handoff, () => [
      `${handoff.id}: from ${handoff.from} to ${handoff.to}, ${handoff.status} ${handoff.approval_id ?? ''}`.trim(),
    ]);
  };
export const [emit, complete] = [emitter('emitHandoff'), emitter('complete')];

export async function history(options: GlobalOptions, id: string): Promise<void> {
  const { goals } = await connect(options);
  printList(options, await wholeList((cursor) => goals.handoffs(id, { cursor })), {
    HOP: (handoff) => handoff.hop,
    FROM: (handoff) => handoff.from,
    TRANSITION: (handoff) => handoff.transition,
    TO: (handoff) => handoff.to,
    STATUS: (handoff) => handoff.status,
    AFTER: (handoff) => handoff.source_run_id ?? handoff.source_wait_id,
    ARTIFACT: (handoff) => handoff.artifact?.type,
    AT: (handoff) => handoff.emitted_at,
  });
}

export async function state(options: GlobalOptions & { cursor?: string }, id: string): Promise<void> {
  const found = await (await connect(options)).goals.state(id, { cursor: options.cursor });
  const rows = Object.entries(found.nodes).map(([node, { state, visits, run_id, wait_id }]) => [
    node,
    state,
    String(visits),
    run_id ?? wait_id ?? '',
  ]);
  print(options, found, () => [
    `As of event ${found.cursor}: ${found.status}, hop ${found.hops}`,
    ...table(['NODE', 'STATE', 'VISITS', ''], rows),
  ]);
}
