import { z } from 'zod';
import type { Automation } from '../automations/schema.ts';
import type { AgentSpec } from './schema.ts';

// An errand is a model call of Tollgate's own. It is an ordinary run, so it is durable, journaled and under the budgets.

export interface Errand extends Pick<AgentSpec, 'model' | 'output' | 'max_turns'> {
  kind: 'conversation' | 'planner' | 'consolidation';
}

export const ERRAND_STEP = 'work';

/** All text is input, so nothing that a person wrote is ever read as a template. */
export const errandAutomation = ({ kind, ...agent }: Errand): Automation => ({
  name: `tollgate.${kind}`,
  inputs: { system: { type: 'string' }, prompt: { type: 'string' }, tools: { type: 'array' } },
  steps: [
    {
      id: ERRAND_STEP,
      agent: { ...agent, system: '${{ input.system }}', prompt: '${{ input.prompt }}' },
      approval: { title: `The ${kind} of \${{ run.requested_by }} proposes a call` },
    },
  ],
});

/** The id names the conversation or plan that waits for it, so that its events lead there without a query. */
export const errandId = (owner_id: string, label: string | number): string => `run_${owner_id}-${label}`;

export const errandOwner = (run_id: string): string | undefined => /^run_((?:cnv|plan)_[a-z\d]+)-/.exec(run_id)?.[1];

/** The tool with which a conversation's agent says that it has been asked for an automation. */
export const AUTOMATE = 'automate';

export const HandOver = z.object({
  kind: z
    .enum(['recurring_task', 'workflow'])
    .describe(
      '`recurring_task`: one task, on a schedule, reported in this chat. `workflow`: several steps, named services or an event as its trigger',
    ),
  task: z.string().max(4000).describe('What to do each time, complete in itself and without the schedule'),
});
export type HandOver = z.infer<typeof HandOver>;
