import type { ScheduleRef } from '../core/triggers/schema.ts';
import type { Tenants } from '../services/members/tenants.ts';
import { fireSchedule } from '../services/triggers/schedules.ts';

export interface TriggerActivities {
  /** If nothing was due, gives the milliseconds until something is. */
  fireSchedule: (trigger: ScheduleRef) => Promise<number | null>;
}

export const triggerActivities = (tenants: Tenants): TriggerActivities => ({
  fireSchedule: ({ tenant_id, ...trigger }) => fireSchedule(tenants.get(tenant_id), trigger),
});
