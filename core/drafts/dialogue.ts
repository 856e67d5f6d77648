import { readRequest, recurs } from './requests.ts';
import { completed, readSchedule, zoneNamed } from './schedules.ts';
import type { Reading } from './schedules.ts';
import type { DraftState } from './schema.ts';

const WHAT = 'What should it do each time?';
const WHEN = 'When should it run? Say, for example, "every weekday at 9", "Mondays at 17:30" or "every 2 hours".';
const NOT_UNDERSTOOD = 'I did not understand that schedule. For an event, or a rule that I lack, cancel and use /plan.';

function withReading(draft: DraftState, phrase: string, reading: Reading): DraftState {
  const timezone = reading.timezone ?? draft.timezone;
  return 'schedule' in reading
    ? { ...draft, timezone, schedule: reading.schedule, partial: undefined, question: null }
    : { ...draft, timezone, schedule: null, partial: reading.lacks && phrase, question: reading.question };
}

/** Asks for the first thing that is missing, or is ready. */
function next(draft: DraftState): DraftState {
  const { goal, schedule, partial } = draft;
  const open = partial === undefined ? undefined : readSchedule(partial);
  const when = open && 'question' in open ? open.question : draft.question === WHAT ? WHEN : (draft.question ?? WHEN);
  const question = goal ? (schedule ? null : when) : WHAT;
  return { ...draft, question, status: question ? 'collecting' : 'preview_ready' };
}

function withRequest(draft: DraftState, text: string): DraftState {
  const { goal, phrase = '', reading } = readRequest(text);
  const told = { ...draft, goal: goal || null };
  if (reading) return withReading(told, phrase, reading);
  return recurs(text) ? { ...told, schedule: null, partial: undefined, remark: NOT_UNDERSTOOD } : told;
}

/** `task` is an agent's wording of the goal. The schedule comes only from the person's own words. */
export function begun(draft: DraftState, text: string, task?: string): DraftState {
  const told = withRequest(draft, text);
  return next(task === undefined ? told : { ...told, goal: task.trim() || null });
}

/** An answer that neither confirms nor cancels. */
export function answered(before: DraftState, text: string): DraftState {
  const draft = { ...before, remark: undefined };
  if (!draft.goal) return next(withRequest(draft, text));
  const timezone = zoneNamed(text);
  if (timezone) return next({ ...draft, timezone });
  for (const phrase of [...(draft.partial ? [completed(draft.partial, text)] : []), text]) {
    const reading = readSchedule(phrase);
    if (reading) return next(withReading(draft, phrase, reading));
  }
  return { ...draft, remark: draft.schedule ? 'That changed nothing.' : NOT_UNDERSTOOD };
}
