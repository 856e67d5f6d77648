import type { Event } from '../core/audit/events.ts';
import type { Store } from './store.ts';

/** The event with which each kind of work begins. */
export const BEGINNINGS = { run: 'run.started', goal: 'goal.started', approval: 'approval.requested' } as const;
export type Kind = keyof typeof BEGINNINGS;

/** A trigger's own events may come before that of the run which it starts. */
const FIRST_EVENTS = 4;

/** Undefined for an id that is only an outside caller's label, and for an approval that nobody was asked. */
export async function beginningOf(store: Store, kind: Kind, id: string): Promise<Event | undefined> {
  const events = await (kind === 'approval'
    ? eventsFromApproval(store, id)
    : store.read.events.list({ [`${kind}_id`]: id }, 0, FIRST_EVENTS));
  return events.find((event) => event.type === BEGINNINGS[kind] && event[`${kind}_id`] === id);
}

async function eventsFromApproval({ backend, tenant_id, read }: Store, id: string): Promise<Event[]> {
  const approval = await backend.db
    .selectFrom('approvals')
    .select('position')
    .where((eb) => eb.and({ tenant_id, id }))
    .executeTakeFirst();
  return approval ? read.events.list({}, approval.position - 1, 1) : [];
}
