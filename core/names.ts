import { randomUUID } from 'node:crypto';
import { z } from 'zod';

export const Name = z.string().regex(/^[\p{L}\p{N}_][\p{L}\p{N}_.@-]{0,99}$/u, {
  error: 'A name is up to 100 letters, digits and "_", "-", "." or "@", with no spaces.',
});

/** Tollgate's own automations carry its model calls. Nobody else may save, start or refer to one. */
export const RESERVED = 'tollgate.';
export const isReserved = (name: string): boolean => name.toLowerCase().startsWith(RESERVED);

export const Id = z.string().regex(/^[\w-]{1,100}$/, { error: 'This is not an id.' });

/** A caller's own word for something. Tollgate gives it no meaning. */
export const Label = z
  .string()
  .regex(/^[^\p{Cc}\p{Cs}]{1,200}$/u, { error: 'A label is one line of up to 200 characters.' });

/** An outside caller's `run_id`, changed if it could pass for one of Tollgate's own ids. */
export const outsideRunId = (label: string | undefined): string | null =>
  label === undefined ? null : label.replace(/^(?=(run|goal|apr)_)/, 'outside-').slice(0, 200);

/** Starts with the time, so that new rows land together in each index. */
export const newId = (prefix: string, now: number): string => `${prefix}_${now.toString(36)}${randomUUID().slice(-12)}`;

export const fullName = (tenant: Record<'org_id' | 'workspace_id' | 'deployment_id', string>): string =>
  `${tenant.org_id}/${tenant.workspace_id}/${tenant.deployment_id}`;
