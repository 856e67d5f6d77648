import type { z } from 'zod';
import { approvalId, newApproval } from '../approvals/lifecycle.ts';
import type { ApprovalState } from '../approvals/schema.ts';
import { renderPeople, renderWording } from '../approvals/written.ts';
import type { SpendAgainstCaps } from '../budgets/schema.ts';
import type { Config } from '../config/schema.ts';
import { shapeProblems } from '../documents/shape.ts';
import { describeProblem, Refusal } from '../errors.ts';
import type { Scope } from '../expressions/cel.ts';
import { render } from '../expressions/template.ts';
import { sha256 } from '../json.ts';
import type { Json, JsonObject } from '../json.ts';
import { demandOf, strictest } from '../policy/terms.ts';
import type { Demand } from '../policy/terms.ts';
import { requireReachableQuorum } from '../policy/validate.ts';
import { Duration, milliseconds, timestamp } from '../time.ts';
import { withDueTime } from './lifecycle.ts';
import { keyOf } from './keys.ts';
import { goesOnWaiting, Interval, Moment } from './schema.ts';
import type { WaitSpec } from './schema.ts';
import { correlationProblems } from './validate.ts';
import type { WaitState } from './wait.ts';

/** Whose wait it is. A goal's node has a `goal_id`, its name as `step_id`, and neither `run_id` nor `automation`. */
export type WaitPlace = Pick<WaitState, 'id' | 'step_id' | 'requested_by'> &
  Partial<Pick<WaitState, 'run_id' | 'goal_id' | 'automation' | 'item'>>;

export interface Circumstances {
  config: Config;
  scope: Scope;
  now: number;
  /** Shown on an approval wait's card. */
  spend?: SpendAgainstCaps;
}

export interface NewWait {
  wait: WaitState;
  approval?: { state: ApprovalState; args: JsonObject };
}

const LONGEST_MS = milliseconds('10 years');

/** The same place always gets the same id, so that reaching it again after a crash cannot make a second wait. */
export const waitId = (...place: Json[]): string => `wait_${sha256(JSON.stringify(place)).slice(0, 20)}`;

/** Evaluates a wait's expressions, once. Throws a `Refusal` if they give something that cannot be waited for. */
export function newWait(spec: WaitSpec, place: WaitPlace, circumstances: Circumstances): NewWait {
  const { config, scope, now } = circumstances;
  const { webhook = null, schema = null, on_timeout = 'expire' } = spec;
  // The config may have changed since this was saved, and then no delivery would ever come.
  const [problem] = correlationProblems(spec, config);
  if (problem) throw new Refusal('invalid', describeProblem(problem));

  const timeout_ms = spanOf('timeout', on_timeout === 'remind' ? Interval : Duration, spec.timeout, scope);
  const timeout_at = timeout_ms === null ? null : timestamp(now + timeout_ms);
  const repeats = on_timeout === 'remind' ? timeout_ms : null;
  const [kind, keyName] =
    spec.condition === undefined ? (['webhook', 'key'] as const) : (['condition', 'condition'] as const);
  const key = spec[keyName];
  const wait: WaitState = {
    run_id: null,
    goal_id: null,
    automation: null,
    item: null,
    ...place,
    kind: spec.approval ? 'approval' : key === undefined ? 'timer' : kind,
    status: 'waiting',
    key: key === undefined ? null : keyOf(keyName, render(key, scope)),
    webhook,
    if: spec.if ?? null,
    schema,
    approval_id: null,
    decisions: spec.approval?.decisions ?? [],
    started_at: timestamp(now),
    wake_at: wakeTime(spec, scope, now),
    timeout_at,
    on_timeout,
    escalate_to: renderPeople(config, spec.escalate_to, scope, ['escalate_to']) ?? [],
    remind_at: goesOnWaiting(on_timeout) ? timeout_at : null,
    remind_every_ms: spec.remind_every ? milliseconds(spec.remind_every) : repeats,
    escalated_at: null,
    due_at: null,
    ended_at: null,
    ended_by: null,
    result: null,
  };
  if (!spec.approval) return { wait: withDueTime(wait) };

  const args = { wait_id: wait.id };
  const state = approvalFor(wait, spec.approval, timeout_ms, args, circumstances);
  const asking = { ...wait, approval_id: state.id, timeout_at: timeout_at ?? state.expires_at };
  return { wait: withDueTime(asking, state), approval: { state, args } };
}

function checked(name: string, schema: z.ZodType<string>, template: string, scope: Scope): string {
  const value = render(template, scope);
  const [problem] = shapeProblems(schema, value);
  if (!problem) return value as string;
  throw new Refusal('invalid', `\`${name}\` gave ${JSON.stringify(value).slice(0, 100)}. ${problem.message}`);
}

const spanOf = (name: string, schema: z.ZodType<string>, template: string | undefined, scope: Scope): number | null =>
  template === undefined ? null : milliseconds(checked(name, schema, template, scope));

function wakeTime({ timer, until }: WaitSpec, scope: Scope, now: number): string | null {
  const delay =
    until === undefined
      ? spanOf('timer', Duration, timer, scope)
      : Date.parse(checked('until', Moment, until, scope)) - now;
  if (delay === null) return null;
  if (until !== undefined && delay > LONGEST_MS) throw new Refusal('invalid', '`until` is more than ten years away.');
  return timestamp(now + Math.max(0, delay));
}

/** The wait's timeout in an approval's own terms, so that its cards, its inbox and its late votes all obey it. */
function timingOf({ on_timeout, escalate_to, remind_every_ms }: WaitState, timeout_ms: number | null): Demand {
  if (timeout_ms === null) return {};
  if (!goesOnWaiting(on_timeout)) return { expires_after_ms: timeout_ms };
  const escalation = on_timeout === 'escalate' && { escalate_after_ms: timeout_ms, escalate_to };
  return { expires_after_ms: LONGEST_MS, remind_every_ms: remind_every_ms ?? undefined, ...escalation };
}

function approvalFor(
  wait: WaitState,
  written: NonNullable<WaitSpec['approval']>,
  timeout_ms: number | null,
  args: JsonObject,
  { config, scope, now, spend }: Circumstances,
): ApprovalState {
  const { run_id, goal_id, automation, step_id, item, requested_by } = wait;
  const [approvers, escalate_to] = (['approvers', 'escalate_to'] as const).map((key) =>
    renderPeople(config, written[key], scope, ['approval', key]),
  );
  const terms = strictest([demandOf(written.risk, { ...written, approvers, escalate_to }), timingOf(wait, timeout_ms)]);
  requireReachableQuorum(config, terms, requested_by);

  // Every approval can be rejected, and can be approved if it has no choices, so these two need no buttons of their own.
  const named = wait.decisions.filter((name) => name !== 'reject');
  const approval = newApproval(
    {
      id: approvalId(wait.id),
      source: 'wait',
      tool: 'wait',
      reason: 'it waits for a decision',
      run_id,
      goal_id,
      automation,
      step_id,
      item,
      requested_by,
      terms,
      ...(spend && { spend }),
      ...renderWording(written, scope, automation === null ? step_id : `${automation}: ${step_id}`),
      choices: named.every((name) => name === 'approve') ? [] : named,
    },
    args,
    now,
  );
  return wait.remind_at === null
    ? approval
    : { ...approval, remind_at: wait.on_timeout === 'remind' ? wait.remind_at : null };
}
