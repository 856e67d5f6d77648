import type { CallEntry, ProposedCall } from '../../../../core/agents/journal.ts';
import { nameForModels } from '../../../../core/agents/prompts.ts';
import { ASK } from '../../../../core/agents/schema.ts';
import { approvalId, newApproval } from '../../../../core/approvals/lifecycle.ts';
import { callOf } from '../../../../core/automations/compile.ts';
import { describeProblem, invalid, Refusal } from '../../../../core/errors.ts';
import { hashOf, inexactValues, isObject } from '../../../../core/json.ts';
import type { JsonObject } from '../../../../core/json.ts';
import { LIMITS } from '../../../../core/limits.ts';
import { strictest, unreachableQuorum } from '../../../../core/policy/terms.ts';
import type { StepState } from '../../../../core/runs/state.ts';
import { ASK_TOOL } from '../../../agents/toolbox.ts';
import { end, isHalted, refusalOf } from '../endings.ts';
import { subjectOf, waitFor } from '../gates.ts';
import { resolveApprovers } from '../step-policy.ts';
import { moveStep } from '../steps.ts';
import type { Sitting } from './sitting.ts';

/** Why a proposed call cannot even be put to policy. */
function objectionTo(
  { name, input, error }: ProposedCall,
  tool: string | undefined,
  place: number,
): string | undefined {
  if (tool === undefined)
    return `There is no tool called ${JSON.stringify(name.slice(0, 100))}. Use only those that you were given.`;
  if (place >= LIMITS.calls_per_turn) return `One reply may make ${LIMITS.calls_per_turn} calls at most.`;
  if (error ?? !isObject(input)) return 'The arguments are not a JSON object.';
  return inexactValues(input).slice(0, 3).map(describeProblem).join(' ') || undefined;
}

/** A person has had their say on these, or the time for it has passed. */
const hasStandingAnswer = ({ status, edited }: StepState): boolean =>
  status === 'rejected' || status === 'expired' || edited === true;

/** Adds a reply's calls to the journal. `offered` are the tools that the model was shown. */
export async function proposeCalls(sitting: Sitting, calls: ProposedCall[], offered: string[]): Promise<void> {
  const earlier = (await sitting.read([])).flatMap(({ state }) =>
    state.entry?.kind === 'call' ? { ...state.entry, state } : [],
  );
  for (const [place, call] of calls.entries()) {
    const tool = offered.find((name) => nameForModels(name) === call.name);
    const error = objectionTo(call, tool, place);
    const args = error ? undefined : call.input;
    const entry = {
      kind: 'call',
      call_id: call.call_id,
      name: call.name,
      tool: tool ?? '',
      args_hash: hashOf(args ?? null),
    } as const;
    const alike = earlier.filter((one) => one.tool === tool);
    const same = alike.find(
      ({ args_hash, state }) =>
        args_hash === entry.args_hash && state.item >= sitting.state.agent.from && hasStandingAnswer(state),
    );
    if (error) sitting.append(entry, { status: 'failed', error });
    else if (same) sitting.append({ ...entry, same_as: same.state.item }, { status: 'skipped' }, { args });
    else sitting.append(entry, { follows_doubt: alike.some(({ state }) => state.in_doubt) || undefined }, { args });
  }
}

/** A person's "no" stops the agent before any of its other calls can go. */
export function heedRefusals(sitting: Sitting): void {
  for (const { approval_id = '', status, entry } of sitting.liveEntries()) {
    const approval =
      status === 'waiting' && entry?.kind === 'call' ? sitting.progress.approvals.get(approval_id) : undefined;
    if (approval?.source === 'uncertain_write') {
      if (approval.winning_decision?.choice === 'fail' || ['rejected', 'expired'].includes(approval.status))
        sitting.stop('failed', `A call to ${approval.tool} may have happened. ${refusalOf(approval)}`);
    } else if (approval?.status === 'rejected') sitting.stop('rejected', refusalOf(approval));
  }
}

export async function moveCall(sitting: Sitting, state: StepState, { tool }: CallEntry): Promise<void> {
  const { stretch, progress, entryStep } = sitting;
  const approval = progress.approvals.get(state.approval_id ?? '');
  if (approval?.source === 'question' && approval.status === 'approved') {
    const { actor = null, reason = null } = approval.winning_decision ?? {};
    return void end(progress, entryStep, state, {
      status: 'succeeded',
      result: { answer: reason, answered_by: actor },
      bytes: 0,
    });
  }
  const begins = state.status !== 'running' && !state.approval_id && !isHalted(progress, entryStep);
  if (begins && !stretch.mayStart(entryStep)) return;
  const args = begins ? ((await sitting.read(['args'], state))[0]?.args as JsonObject) : undefined;
  if (!args || tool !== ASK) return moveStep(stretch, { ...entryStep, tool, args }, state);
  try {
    await putQuestion(sitting, state, args);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    end(progress, entryStep, state, { status: 'failed', error: error.message });
  }
}

async function putQuestion(
  { progress, entryStep, state: owner }: Sitting,
  state: StepState,
  args: JsonObject,
): Promise<void> {
  const { run, tenant } = progress;
  const problems = ASK_TOOL.check(args);
  if (problems.length > 0) throw invalid('The question', problems);
  const step = { ...entryStep, tool: ASK };
  const people = resolveApprovers(progress, step, await progress.scope(step.reads, step, owner.item));
  // An answer releases nothing, so one is enough, from anyone whom the step names.
  const terms = strictest([
    { ...callOf(run.automation, step, ASK_TOOL, people).demand, risk: 'normal', quorum: 1, exclude_requester: false },
  ]);
  const outOfReach = unreachableQuorum(tenant.config, terms);
  if (outOfReach) throw new Refusal('invalid', outOfReach);
  const request = {
    ...subjectOf(progress, step, state),
    ...{ id: approvalId(run.id, state.step_id, state.item), source: 'question' as const, terms },
    ...{ title: `${run.automation}: ${step.id} has a question`, reason: 'the agent asks for an answer' },
  };
  waitFor(progress, step, state, newApproval(request, args, Date.now()), args);
}
