import { AUTOMATE, errandOwner } from '../../../../core/agents/errands.ts';
import { inputBound, messagesOf } from '../../../../core/agents/journal.ts';
import type { Reply, ReplyEntry } from '../../../../core/agents/journal.ts';
import { CUT_OFF, nameForModels, readAnswer, systemPrompt } from '../../../../core/agents/prompts.ts';
import { DEFAULT_MODEL } from '../../../../core/agents/schema.ts';
import type { Model } from '../../../../core/agents/schema.ts';
import { NOTHING, priced } from '../../../../core/budgets/rules.ts';
import type { Failure, Outcome } from '../../../../core/calls/outcome.ts';
import { Refusal } from '../../../../core/errors.ts';
import { asText, render } from '../../../../core/expressions/template.ts';
import { own, tooLarge } from '../../../../core/json.ts';
import { LIMITS } from '../../../../core/limits.ts';
import type { StepState } from '../../../../core/runs/state.ts';
import { ToolFailure } from '../../../../tools/tool.ts';
import { errandTools, toolbox } from '../../../agents/toolbox.ts';
import { toFailure } from '../../../calls/tool-call.ts';
import { askModelInSpan } from '../../../spans.ts';
import { end, isHalted } from '../endings.ts';
import { handleCallFailure } from '../step-outcomes.ts';
import { dropHold, hearRaise, holdBudget, settleBudget } from './budget.ts';
import { proposeCalls } from './calls.ts';
import type { Sitting } from './sitting.ts';

export type ReplyState = StepState & { entry: ReplyEntry };

/** The outcome of a model call. It names the tools that were offered, as only those may be called. */
type Answer = (Reply | { broken: string }) & { offered: string[] };

const MODEL_TIMEOUT = '5m';
const REPAIRS = 2;
const FREE = { input: 0, output: 0 };

/** Moves one model call. */
export async function moveReply(sitting: Sitting, state: ReplyState): Promise<void> {
  const { stretch, progress, entryStep } = sitting;
  const halted = isHalted(progress, entryStep);
  if (state.status === 'running') {
    const outcome = await stretch.take(state);
    if (outcome) await hear(sitting, state, outcome);
    else if (halted) {
      stretch.drop(state);
      end(progress, entryStep, settleBudget(sitting, state, state.entry.held ?? NOTHING), { status: 'cancelled' });
    }
  } else if (state.status === 'waiting') hearRaise(sitting, state);
  else if (halted) end(progress, entryStep, settleBudget(sitting, state, NOTHING), { status: 'cancelled' });
  else if (progress.run.status === 'paused') await dropHold(sitting, state);
  else if ((state.retry_at ?? 0) <= Date.now() && stretch.mayStart(entryStep)) {
    try {
      await askModel(sitting, state);
    } catch (error) {
      if (!(error instanceof Refusal || error instanceof ToolFailure)) throw error;
      await failReply(sitting, { ...state, attempts: state.attempts + 1 }, toFailure(error));
    }
  }
}

const modelOf = ({ progress, spec }: Sitting): Model | undefined =>
  own(progress.tenant.config.models, spec.model ?? DEFAULT_MODEL);

async function askModel(sitting: Sitting, state: ReplyState): Promise<void> {
  const { stretch, progress, step, spec } = sitting;
  const model = modelOf(sitting);
  if (!model) throw new Refusal('invalid', `The model "${spec.model ?? DEFAULT_MODEL}" is no longer in tollgate.yaml.`);
  const offered = await (errandOwner(progress.run.id)
    ? errandTools(progress.tenant, progress.run.input.tools as string[])
    : toolbox(progress.tenant, spec));
  const tools = offered.map(({ name, description, input_schema }) => ({
    name: nameForModels(name),
    description,
    input_schema,
  }));
  const authors =
    spec.system && asText(render(spec.system, await progress.scope(step.reads, step, sitting.state.item)));
  const system = systemPrompt(authors, spec.output, tools.length > 0);

  await stretch.commit();
  const journal = await sitting.read(['args', 'result']);
  const messages = messagesOf(journal);
  if (JSON.stringify(messages).length > LIMITS.transcript_bytes)
    throw tooLarge('The transcript', LIMITS.transcript_bytes);
  const held = await holdBudget(sitting, state, model, inputBound(journal, messages, [system, tools]));
  if (!held) return;

  const request = { system, messages, tools, max_output_tokens: held.output_tokens, streams: !state.entry.is_plain };
  const call = async (_args: unknown, { signal }: { signal: AbortSignal }): Promise<Answer> => ({
    ...(await askModelInSpan(progress.tenant.config, model, request, signal)),
    offered: offered.map(({ name }) => name),
  });
  const asking = { ...state, effect: 'read', approval_id: undefined, entry: { ...state.entry, held } } as const;
  stretch.prepare({ ...step, timeout: step.timeout ?? MODEL_TIMEOUT }, asking, { call }, {});
  // With the call on record, its reply can be stored whichever stretch it ends in.
  progress.urgent = true;
}

async function failReply(sitting: Sitting, state: ReplyState, failure: Failure): Promise<void> {
  // A call that may have reached the model is charged all that was held for it.
  const mayBeBilled = failure.kind === 'unknown' || failure.kind === 'lost';
  const settled = settleBudget(sitting, state, (mayBeBilled && state.entry.held) || NOTHING);
  const error = await handleCallFailure(sitting.progress, sitting.entryStep, settled, failure);
  if (sitting.liveEntries().length === 0) sitting.stop('failed', error);
}

async function hear(sitting: Sitting, state: ReplyState, outcome: Outcome): Promise<void> {
  const { progress, entryStep, spec } = sitting;
  if ('failure' in outcome) return failReply(sitting, state, outcome.failure);
  const { offered, ...reply } = outcome.result as unknown as Answer;
  const { held = { ...NOTHING, input_tokens: 0, output_tokens: 0 } } = state.entry;
  if ('broken' in reply) {
    const again = settleBudget(sitting, { ...state, entry: { ...state.entry, is_plain: true } }, held);
    const error = progress.tenant.redact(`The model's stream broke. ${reply.broken}`).slice(0, 1000);
    return void progress.put({ ...again, status: 'retrying', call: undefined, attempts: state.attempts - 1, error });
  }
  const model = modelOf(sitting);
  const {
    input = held.input_tokens,
    output = Math.min(held.output_tokens, Buffer.byteLength(JSON.stringify(reply.content))),
  } = reply.usage ?? {};
  const settled = settleBudget(sitting, state, priced(input, output, model?.price ?? FREE));
  end(progress, entryStep, settled, { status: 'succeeded', result: reply as never, bytes: 0 });

  const handOver = offered.includes(AUTOMATE) && reply.calls.find(({ name }) => name === AUTOMATE);
  if (reply.finish === 'refused') sitting.stop('failed', 'The model refused to answer.');
  else if (reply.finish === 'cut_off') {
    if (held.output_tokens < (model?.max_output_tokens ?? 0)) sitting.append({ kind: 'reply', needs_room: true });
    else repair(sitting, CUT_OFF);
  } else if (handOver) sitting.result = { hand_over: handOver.input };
  else if (reply.calls.length > 0) {
    await proposeCalls(sitting, reply.calls, offered);
    sitting.change({ repairs: 0 });
    await sitting.stretch.commit();
  } else {
    const answer = readAnswer(reply.text, spec.output);
    if ('result' in answer) sitting.result = answer.result;
    else repair(sitting, answer.complaint);
  }
}

function repair(sitting: Sitting, complaint: string): void {
  const repairs = sitting.state.agent.repairs + 1;
  if (repairs > REPAIRS)
    return void sitting.stop(
      'failed',
      `${repairs} replies in a row could not be used. The model was told: ${complaint}`,
    );
  sitting.change({ repairs });
  sitting.tell(complaint);
}
