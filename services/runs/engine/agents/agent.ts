import { journalOf } from '../../../../core/agents/journal.ts';
import { continuation } from '../../../../core/agents/prompts.ts';
import { DEFAULT_TURNS } from '../../../../core/agents/schema.ts';
import type { AgentSpec } from '../../../../core/agents/schema.ts';
import type { CompiledStep } from '../../../../core/automations/compile.ts';
import { Refusal } from '../../../../core/errors.ts';
import { asText, render } from '../../../../core/expressions/template.ts';
import { measure } from '../../../../core/json.ts';
import type { StepState } from '../../../../core/runs/state.ts';
import { timestamp } from '../../../../core/time.ts';
import { end, isHalted } from '../endings.ts';
import { requireCheck } from '../step-outcomes.ts';
import { isReady, isSkipped } from '../steps.ts';
import type { Stretch } from '../stretch.ts';
import { heedRefusals, moveCall } from './calls.ts';
import { moveReply } from './replies.ts';
import { Sitting } from './sitting.ts';

/** Moves an agent step, or one item of a loop of them: a reply, then its calls side by side, then the next reply. */
export async function moveAgent(
  stretch: Stretch,
  step: CompiledStep,
  spec: AgentSpec,
  state: StepState,
): Promise<void> {
  try {
    const { agent } = state;
    const sitting = agent
      ? new Sitting(stretch, step, spec, { ...state, agent })
      : await begin(stretch, step, spec, state);
    if (sitting) await carryOn(sitting);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    end(stretch.progress, step, { ...state, attempts: 1 }, { status: 'failed', error: error.message });
  }
}

async function begin(
  stretch: Stretch,
  step: CompiledStep,
  spec: AgentSpec,
  fresh: StepState,
): Promise<Sitting | undefined> {
  const { progress } = stretch;
  if (isHalted(progress, step)) return void end(progress, step, fresh, { status: 'cancelled' });
  if (!isReady(progress, step) || !stretch.mayStart(step)) return undefined;
  const state = { ...fresh, started_at: timestamp(Date.now()) };
  const scope = await progress.scope(step.reads, step, state.item);
  if (isSkipped(step, state, scope)) return void end(progress, step, state, { status: 'skipped' });

  const prompt = asText(render(spec.prompt, scope));
  if (!prompt.trim()) throw new Refusal('invalid', 'The prompt is empty.');
  measure('The prompt', prompt);
  const { length } = await progress.tenant.store.read.steps.items(progress.run.id, journalOf(state), []);
  const agent = { length, from: length, turns: 0, repairs: 0 };
  const sitting = new Sitting(stretch, step, spec, { ...state, status: 'running', attempts: 1, agent });
  progress.put(sitting.state, { args: { prompt } });
  sitting.tell(length === 0 ? prompt : continuation(prompt, scope.feedback as string));
  return sitting;
}

async function carryOn(sitting: Sitting): Promise<void> {
  const { progress, step, spec } = sitting;
  const { max_turns = DEFAULT_TURNS } = spec;
  const isOver = (): boolean => isHalted(progress, sitting.entryStep) || sitting.result !== undefined;

  if (sitting.liveEntries().length === 0 && !isOver()) {
    if (sitting.state.agent.turns >= max_turns)
      sitting.stop(
        'failed',
        `The agent gave no final answer in ${max_turns} turns. Raise \`max_turns\` if it needs more.`,
      );
    else {
      sitting.append({ kind: 'reply' });
      sitting.change({ turns: sitting.state.agent.turns + 1 });
    }
  }
  heedRefusals(sitting);
  for (const state of sitting.liveEntries()) {
    const { entry } = state;
    if (entry?.kind === 'reply') await moveReply(sitting, { ...state, entry });
    if (entry?.kind === 'call') await moveCall(sitting, state, entry);
  }

  const live = sitting.liveEntries();
  const status = live.length > 0 && live.every((entry) => entry.status === 'waiting') ? 'waiting' : 'running';
  if (status !== sitting.state.status) sitting.change({}, status);
  if (live.length > 0 || !isOver()) return;
  const { result, state } = sitting;
  if (result === undefined) return void end(progress, step, state, state.agent.stop ?? { status: 'cancelled' });
  await requireCheck(progress, step, state, result);
  end(progress, step, state, { status: 'succeeded', result, bytes: measure('The result', result) });
}
