import type { Automation, Step } from '../automations/schema.ts';
import { destinationOf } from '../conversations/schema.ts';
import type { Schedule } from '../triggers/schema.ts';
import type { DraftState } from './schema.ts';

export const DRAFTED_TURNS = 24;

/** Text that stays as it is where templates are read. */
const literal = (text: string): string => text.replaceAll('${{', () => '${{ "${{" }}');

export const scheduleOf = ({ schedule, timezone }: DraftState): Schedule =>
  schedule?.cron ? { cron: schedule.cron, timezone: timezone ?? 'UTC' } : { every: schedule?.every };

/** The end of the draft's id makes it a name that nothing else has. */
export function nameOf({ id, goal }: DraftState): string {
  const words = goal?.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return [...words.slice(0, 4).map((word) => Array.from(word).slice(0, 20).join('')), id.slice(-6)].join('-');
}

/** With no `to`, `chat.post` goes to the chat in which the automation was made. */
const report = (id: string, text: string): Step => ({ id, tool: 'chat.post', args: { text } });

export function automationOf(draft: DraftState, model: string): Automation {
  const { id, origin, requested_by, goal, tools, profile } = draft;
  const home = destinationOf(origin);
  const system =
    'You do a scheduled task. It is now ${{ run.started_at }}. Your final reply is the report: keep it brief, in plain text.';
  const work: Step = {
    id: 'work',
    agent: { model, system, prompt: literal(goal ?? ''), tools, max_turns: DRAFTED_TURNS },
  };
  const automation = {
    name: nameOf(draft),
    description: `Drafted by ${requested_by} in ${home ?? 'the API'}, under the profile ${profile}. The draft is ${id}.`,
    triggers: [scheduleOf(draft)],
  };
  if (!home) return { ...automation, steps: [work], output: '${{ steps.work.text }}' };
  return {
    ...automation,
    steps: [work, report('report', '${{ steps.work.text }}')],
    on_failure: [report('apologise', 'This run failed. `tollgate runs ${{ run.id }}` says why.')],
  };
}
