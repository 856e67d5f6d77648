import { firings } from '../triggers/schedule.ts';
import { localTime } from '../triggers/zones.ts';
import { scheduleOf } from './automation.ts';
import { isOpen } from './schema.ts';
import type { Draft, DraftState } from './schema.ts';

const FIRINGS = 3;
const TOOLS_NAMED = 12;

function nextFirings(draft: DraftState, now: number): Draft['next'] {
  if (!draft.schedule || (!isOpen(draft) && draft.status !== 'applied')) return [];
  return firings(scheduleOf(draft), now, FIRINGS).map(({ at }) => ({
    at,
    local: localTime(draft.timezone ?? 'UTC', Date.parse(at)),
  }));
}

const weekday = new Intl.DateTimeFormat('en', { weekday: 'short', timeZone: 'UTC' });
const onTheClock = ({ local }: { local: string }): string =>
  `${weekday.format(new Date(local.slice(0, 10)))} ${local.slice(0, 16).replace('T', ' ')}`;

function previewOf({ goal, schedule, timezone, tools, origin }: DraftState, next: Draft['next']): string {
  const more = tools.length > TOOLS_NAMED ? `, and ${tools.length - TOOLS_NAMED} more` : '';
  return [
    `Task: ${goal ?? ''}`,
    `When: ${schedule?.words ?? ''}, ${timezone ?? 'UTC (no time zone is set for you)'}`,
    `Next: ${next.map(onTheClock).join('; ')}`,
    `Tools: ${tools.length > 0 ? `${tools.slice(0, TOOLS_NAMED).join(', ')}${more}. Writes wait for approval.` : 'none'}`,
    `Reports: ${origin.platform === 'api' ? 'as each run’s output' : 'in this chat'}`,
    '',
    'Reply "confirm" to create it, or "cancel". To change when, reply with a schedule, or a time zone such as Europe/Berlin.',
  ].join('\n');
}

export function presentDraft(state: DraftState, now: number): Draft {
  const { partial, remark, ...draft } = state;
  const next = nextFirings(state, now);
  const messages: Record<Draft['status'], () => string> = {
    collecting: () => draft.question ?? '',
    preview_ready: () => previewOf(state, next),
    applied: () => `Created ${draft.automation ?? ''}. It next runs on ${next.slice(0, 1).map(onTheClock).join()}.`,
    cancelled: () => 'The draft is cancelled. Nothing was created.',
    expired: () => 'The draft has expired. Nothing was created.',
  };
  return { ...draft, next, message: [isOpen(draft) && remark, messages[draft.status]()].filter(Boolean).join('\n') };
}
