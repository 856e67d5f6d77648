import { z } from 'zod';
import { Name } from '../names.ts';
import { Timestamp } from '../time.ts';

export const SuspendedItem = z
  .object({
    kind: z.enum(['token', 'session', 'link', 'grant', 'trigger', 'mcp_login']),
    id: z.string().describe('For a trigger, `trigger:{automation}/{id}`. For an MCP login, `mcp:{server}`'),
    member: Name.nullable().describe('Whose authority it carries'),
    description: z.string(),
    created_at: Timestamp.nullable(),
  })
  .meta({ id: 'SuspendedItem' });
export type SuspendedItem = z.infer<typeof SuspendedItem>;

export const Confirmation = z
  .strictObject({
    ids: z.array(z.string().max(500)).min(1).optional().describe('The items to confirm'),
    all: z.boolean().optional().describe('Instead of `ids`: every item that is still suspended'),
  })
  .refine(({ ids, all = false }) => (ids !== undefined) !== all, { error: 'Give either `ids` or `all: true`.' })
  .meta({ id: 'Confirmation' });
export type Confirmation = z.infer<typeof Confirmation>;

export const describeSuspension = (subject: string): string =>
  `${subject} is suspended, because the store was restored. An admin can confirm it with \`tollgate storage confirm\`.`;
