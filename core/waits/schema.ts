import { z } from 'zod';
import { JsonObject } from '../json.ts';
import { Name } from '../names.ts';
import { ApprovalRules, Risk } from '../policy/terms.ts';
import { Duration, milliseconds } from '../time.ts';

export const WaitKind = z.enum(['timer', 'until', 'approval', 'webhook', 'condition']);
export type WaitKind = z.infer<typeof WaitKind>;

export const OnTimeout = z.enum(['expire', 'cancel', 'resume', 'escalate', 'remind']);
export type OnTimeout = z.infer<typeof OnTimeout>;

// A chat button has room for no more.
const DecisionName = z.string().regex(/^\w{1,30}$/, { error: 'A decision is up to 30 letters, digits and "_".' });

const People = z.union([z.array(z.string()).min(1), z.string()], {
  error: 'Expected a list of members and groups, or an expression.',
});
const Key = z.union([z.string().min(1), z.number()], { error: 'Expected text, a number or an expression.' });
const Span = z.string({ error: 'Expected a duration with a unit, such as 90s or 2d, or an expression.' });

export const Moment = z.union([z.iso.datetime({ offset: true }), z.iso.date()], {
  error: 'Expected a time with its offset, such as 2027-01-31T09:00:00+01:00, or a date.',
});

export const Interval = Duration.refine((text) => milliseconds(text) >= 1000, { error: 'Once a second at most.' });

const WaitApproval = ApprovalRules.extend({
  title: z.string().optional().describe('What people are asked'),
  summary: z.string().optional().describe('Shown under the title'),
  fields: JsonObject.optional().describe('Labels and values to show'),
  decisions: z.array(DecisionName).min(1).max(10).optional().describe('The answers on offer, besides rejecting'),
  approvers: People.optional().describe('Members and groups, or an expression. Default: all who may decide'),
  risk: Risk.optional().describe('How grave the decision is. Default: normal'),
});

/** A wait as it is written, in a step or in a node. */
export const WaitSpec = z
  .strictObject({
    timer: Span.optional().describe('Wait for this duration'),
    until: z.string().optional().describe('Wait for this moment: a time with its offset, or a date (midnight UTC)'),
    approval: WaitApproval.optional().describe('Wait for people to decide'),
    webhook: Name.optional().describe('Wait for a delivery to this webhook'),
    key: Key.optional().describe('With `webhook`: what the webhook’s own `key` must give'),
    if: z.string().optional().describe('With `webhook`: which deliveries count. It sees only the delivery'),
    condition: Key.optional().describe('Wait until someone resolves this. It is the key by which they find it'),
    schema: JsonObject.optional().describe('With `condition`: a JSON Schema for the payload'),
    timeout: Span.optional().describe(
      'How long to wait before `on_timeout`. Default: none, but an approval still expires',
    ),
    on_timeout: OnTimeout.optional().describe('`escalate` and `remind` go on waiting. Default: expire'),
    escalate_to: People.optional().describe('With `on_timeout: escalate`: who is told'),
    remind_every: Interval.optional().describe('How often to tell them again. Default with `remind`: the timeout'),
  })
  .meta({ id: 'WaitSpec' });
export type WaitSpec = z.infer<typeof WaitSpec>;

export const goesOnWaiting = (action: OnTimeout | undefined): boolean => action === 'escalate' || action === 'remind';
