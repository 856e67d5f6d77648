import type { z } from 'zod';
import type { Config } from '../config/schema.ts';
import { strayKeys } from '../documents/companions.ts';
import { schemaProblems } from '../documents/json-schema.ts';
import { shapeProblems } from '../documents/shape.ts';
import type { Salvaged } from '../documents/shape.ts';
import { isTemplate } from '../expressions/template.ts';
import { own } from '../json.ts';
import type { JsonObject } from '../json.ts';
import { unknownMember } from '../members/roles.ts';
import { TIMED_OUT } from '../orchestrations/vocabulary.ts';
import { unreachableQuorum } from '../policy/terms.ts';
import { under } from '../problems.ts';
import type { Path, Problem } from '../problems.ts';
import { Duration } from '../time.ts';
import { deliveryConditionProblems, unknownWebhook } from '../triggers/expressions.ts';
import { goesOnWaiting, Interval, Moment, WaitKind } from './schema.ts';
import type { WaitSpec } from './schema.ts';

type Draft = Salvaged<WaitSpec>;

const COMPANIONS = { key: ['webhook'], if: ['webhook'], schema: ['condition'], on_timeout: ['timeout'] };

/**
 * The mistakes in a wait that its schema cannot see. Paths start inside the wait.
 * What its expressions may name depends on where it stands, so the caller checks `sitesOfWait`.
 */
export function waitProblems(wait: Draft, config: Config): Problem[] {
  const [kind, second] = WaitKind.options.filter((key) => key in wait);
  const kinds = WaitKind.options.join(', ');
  if (!kind) return [{ path: [], message: 'Say what to wait for.', suggestion: `Give one of: ${kinds}.` }];
  if (second) return [{ path: [second], message: `A wait has only one of ${kinds}.` }];
  return [
    ...strayKeys(wait, COMPANIONS),
    ...writtenProblems(Duration, wait.timer, 'timer'),
    ...writtenProblems(Moment, wait.until, 'until'),
    ...timeoutProblems(wait, config),
    ...approvalProblems(wait, config),
    ...correlationProblems(wait, config),
    ...schemaProblems(wait.schema as JsonObject | undefined, ['schema']),
  ];
}

const writtenProblems = (schema: z.ZodType, text: string | undefined, key: string): Problem[] =>
  text === undefined || isTemplate(text) ? [] : under([key], shapeProblems(schema, text).slice(0, 1));

const strangers = (config: Config, names: string | (string | undefined)[] = [], path: Path): Problem[] =>
  [names]
    .flat()
    .flatMap((name, i) =>
      name === undefined || isTemplate(name)
        ? []
        : unknownMember(config, name, Array.isArray(names) ? [...path, i] : path),
    );

function* timeoutProblems(wait: Draft, config: Config): Generator<Problem> {
  const { on_timeout } = wait;
  yield* writtenProblems(on_timeout === 'remind' ? Interval : Duration, wait.timeout, 'timeout');
  yield* strangers(config, wait.escalate_to, ['escalate_to']);
  if ('on_timeout' in wait && on_timeout === undefined) return;
  if (on_timeout === 'escalate' && !('escalate_to' in wait))
    yield { path: ['on_timeout'], message: 'Nobody would be told.', suggestion: 'Add `escalate_to`.' };
  if (on_timeout !== 'escalate' && 'escalate_to' in wait)
    yield { path: ['escalate_to'], message: '`escalate_to` goes with `on_timeout: escalate`.' };
  if (!goesOnWaiting(on_timeout) && 'remind_every' in wait)
    yield { path: ['remind_every'], message: '`remind_every` goes with `on_timeout: remind` or `escalate`.' };
}

function* approvalProblems({ approval, timeout, on_timeout }: Draft, config: Config): Generator<Problem> {
  if (!approval) return;
  const { decisions = [], approvers, quorum = 1 } = approval;
  for (const [i, name] of decisions.entries()) {
    const path = ['approval', 'decisions', i];
    if (name === TIMED_OUT) yield { path, message: `"${TIMED_OUT}" is what happens when nobody decides.` };
    else if (name !== undefined && decisions.indexOf(name) < i) yield { path, message: `"${name}" is listed twice.` };
  }
  if (decisions.length === 1 && decisions[0] === 'reject')
    yield { path: ['approval', 'decisions'], message: 'Rejecting would be the only answer.' };

  const setByTimeout = goesOnWaiting(on_timeout)
    ? ['escalate_after', 'escalate_to', 'remind_every']
    : ['expires_after'];
  for (const key of timeout === undefined ? [] : setByTimeout.filter((one) => one in approval))
    yield { path: ['approval', key], message: 'The wait’s `timeout` already settles this.', suggestion: 'Keep one.' };

  const unknown = (['approvers', 'escalate_to'] as const).flatMap((key) =>
    strangers(config, approval[key], ['approval', key]),
  );
  yield* unknown;
  const written = [approvers ?? []].flat().filter((name) => name !== undefined);
  const approver_lists = written.length === 0 || written.some(isTemplate) ? [] : [written];
  const outOfReach = unreachableQuorum(config, { approver_lists, exclude_requester: false, quorum });
  if (outOfReach && unknown.length === 0) yield { path: ['approval'], message: outOfReach };
}

export function* correlationProblems(wait: Draft, { webhooks }: Config): Generator<Problem> {
  if (wait.webhook === undefined) return;
  const webhook = own(webhooks, wait.webhook);
  if (!webhook) yield unknownWebhook(wait.webhook, webhooks, ['webhook']);
  else if (webhook.key === undefined) {
    const suggestion = `Give webhooks.${wait.webhook} a \`key\` in tollgate.yaml.`;
    yield { path: ['webhook'], message: 'Its deliveries do not say which wait they are for.', suggestion };
  }
  if (!('key' in wait))
    yield { path: ['webhook'], message: 'Say which delivery to wait for.', suggestion: 'Add `key`.' };
  yield* deliveryConditionProblems(wait.if, ['if']);
}
