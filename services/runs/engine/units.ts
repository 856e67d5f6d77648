import type { CompiledStep } from '../../../core/automations/compile.ts';
import type { StepState } from '../../../core/runs/state.ts';
import { moveAgent } from './agents/agent.ts';
import { moveStep } from './steps.ts';
import type { Stretch } from './stretch.ts';
import { moveWait } from './waits.ts';

/** Moves a step, or one item of a loop, as far as it can go without waiting. */
export const moveUnit = (stretch: Stretch, step: CompiledStep, state: StepState): Promise<void> =>
  step.agent ? moveAgent(stretch, step, step.agent, state) : (step.wait ? moveWait : moveStep)(stretch, step, state);
