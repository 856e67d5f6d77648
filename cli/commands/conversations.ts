import { describePlan } from '../../core/planner/rules.ts';
import type { ApplyPlan, PlannerSession } from '../../core/planner/schema.ts';
import { plainLines } from '../../core/visible.ts';
import { commandLine, connect } from '../connection.ts';
import { printList, wholeList } from '../lists.ts';
import { print, say, styled } from '../output.ts';
import type { GlobalOptions } from '../output.ts';

export async function chat(options: GlobalOptions & { in?: string }, words: string[]): Promise<number> {
  const { conversations } = await connect(options);
  const text = words.join(' ');
  let turn = await (options.in ? conversations.send(options.in, text) : conversations.start(text));
  for (let told = 0; turn.answered_at === null;) {
    for (const id of turn.approval_ids.slice(told))
      say(options, `It waits for a decision: ${commandLine(options, `pending ${id}`)}`);
    told = turn.approval_ids.length;
    turn = await conversations.turn(turn.conversation_id, turn.number, { wait: 5 });
  }
  const { reply, link, conversation_id, status } = turn;
  print(options, turn, () => [
    plainLines(reply ?? ''),
    ...(link ? [`${link.label}: ${link.url}`] : []),
    styled('dim', `To go on: ${commandLine(options, `chat --in ${conversation_id} MESSAGE`)}`),
  ]);
  return status === 'answered' ? 0 : 1;
}

export async function drafts(options: GlobalOptions): Promise<void> {
  const client = await connect(options);
  const page = await wholeList((cursor) => client.drafts.list({ cursor }));
  printList(
    options,
    page,
    {
      DRAFT: (draft) => draft.id,
      BY: (draft) => draft.requested_by,
      IN: (draft) => draft.origin.platform,
      TASK: (draft) => draft.goal?.slice(0, 40),
      'WAITS FOR': (draft) => draft.question?.slice(0, 40) ?? 'Confirmation',
      EXPIRES: (draft) => draft.expires_at,
    },
    'No drafts are pending.',
  );
}

function printPlan(options: GlobalOptions, plan: PlannerSession): number {
  const { id, status, validation_state, yaml, revision } = plan;
  const next = {
    valid: `planner apply ${id} --revision ${revision}`,
    needs_approval: `pending ${plan.approval_id ?? ''}`,
    incomplete: `planner answer ${id} TEXT`,
    blocked: `planner answer ${id} TEXT`,
  }[validation_state];
  print(options, plan, () => [
    `${id}: ${status}`,
    plainLines(describePlan(plan).reply),
    ...(status === 'ready' && yaml ? ['', plainLines(yaml)] : []),
    ...(['ready', 'clarifying', 'failed'].includes(status) ? [`Next: ${commandLine(options, next)}`] : []),
  ]);
  return status === 'failed' ? 1 : 0;
}

export async function startPlan(options: GlobalOptions, words: string[]): Promise<number> {
  const { planner } = await connect(options);
  return printPlan(options, await planner.wait((await planner.start(words.join(' '))).id));
}

export async function answerPlan(options: GlobalOptions, id: string, words: string[]): Promise<number> {
  const { planner } = await connect(options);
  await planner.answer(id, words.join(' '));
  return printPlan(options, await planner.wait(id));
}

export async function showPlan(options: GlobalOptions & { limit: number }, id?: string): Promise<void> {
  const { planner } = await connect(options);
  if (id !== undefined) return void printPlan(options, await planner.get(id));
  const page = await planner.list({ limit: options.limit });
  printList(
    options,
    page,
    {
      SESSION: (plan) => plan.id,
      STATUS: (plan) => plan.status,
      VALIDATION: (plan) => plan.validation_state,
      BY: (plan) => plan.requesting_actor,
      REQUEST: (plan) => plan.request.slice(0, 50),
    },
    'No planner sessions.',
  );
}

export async function applyPlan(options: GlobalOptions & ApplyPlan, id: string): Promise<number> {
  const { name, revision } = options;
  return printPlan(options, await (await connect(options)).planner.apply(id, { name, revision }));
}

export const cancelPlan = async (options: GlobalOptions, id: string): Promise<number> =>
  printPlan(options, await (await connect(options)).planner.cancel(id));
