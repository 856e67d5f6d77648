import { sitesIn } from '../automations/expressions.ts';
import type { Automation } from '../automations/schema.ts';
import type { Config } from '../config/schema.ts';
import { strayKeys } from '../documents/companions.ts';
import { compileSchema } from '../documents/json-schema.ts';
import type { Salvaged } from '../documents/shape.ts';
import { messageOf } from '../errors.ts';
import { isTemplate, templatesIn } from '../expressions/template.ts';
import { own } from '../json.ts';
import type { Json, JsonObject } from '../json.ts';
import { nearest, under, unknownName } from '../problems.ts';
import type { Problem } from '../problems.ts';
import { deliveryConditionProblems, expressionProblems, OF_A_DELIVERY, unknownWebhook } from './expressions.ts';
import { nextFiring } from './schedule.ts';
import type { Schedule, Trigger } from './schema.ts';
import { canonicalZone } from './zones.ts';

type Inputs = Salvaged<Automation>['inputs'];

const KINDS = ['cron', 'every', 'webhook'] as const;
const SCHEDULES = ['cron', 'every'];
const COMPANIONS = { timezone: ['cron'], overlap: SCHEDULES, catch_up: SCHEDULES, if: ['webhook'] };
const OF_A_FIRING = { trigger: ['id', 'scheduled_at', 'local_time'] };
const BASE64_SECRET = /^(whsec_)?(?=.{4})([A-Za-z\d+/]{4})*([A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/;

export function* webhookProblems({ webhooks = {} }: Salvaged<Config>): Generator<Problem> {
  for (const [name, webhook = {}] of Object.entries(webhooks)) {
    for (const key of ['key', 'id'] as const) {
      const path = ['webhooks', name, key];
      yield* expressionProblems(sitesIn(webhook[key], path), OF_A_DELIVERY);
      if (webhook[key] === undefined || isTemplate(webhook[key])) continue;
      const suggestion = 'Write an expression, such as "${{ body.id }}".';
      yield { path, message: 'This would be the same for every delivery.', suggestion };
    }
    const { scheme, secret } = webhook;
    // A secret that is still `${NAME}` has been reported as not set.
    if (scheme === 'standard-webhooks' && secret && !secret.startsWith('${') && !BASE64_SECRET.test(secret.trim()))
      yield { path: ['webhooks', name, 'secret'], message: 'Expected "whsec_" and then base64.' };
  }
}

export function* triggerProblems(
  { triggers = [], concurrency, inputs }: Salvaged<Automation>,
  config: Config,
): Generator<Problem> {
  for (const [i, trigger] of triggers.entries()) {
    if (!trigger) continue;
    yield* under(['triggers', i], [...kindProblems(trigger, config), ...inputProblems(trigger, inputs)]);
    if (trigger.id !== undefined && triggers.slice(0, i).some((other) => other?.id === trigger.id))
      yield { path: ['triggers', i, 'id'], message: `Another trigger has the id "${trigger.id}".` };
  }
  yield* expressionProblems(sitesIn(concurrency?.key, ['concurrency', 'key']), { input: Object.keys(inputs ?? {}) });
}

function kindProblems(trigger: Salvaged<Trigger>, { webhooks }: Config): Problem[] {
  const [kind, second] = KINDS.filter((key) => key in trigger);
  if (!kind)
    return [{ path: [], message: 'Say what starts the run.', suggestion: `Give one of: ${KINDS.join(', ')}.` }];
  if (second) return [{ path: [second], message: `A trigger has only one of ${KINDS.join(', ')}.` }];
  const { webhook } = trigger;
  return [
    ...strayKeys(trigger, COMPANIONS),
    ...scheduleProblems(trigger),
    ...(webhook === undefined || own(webhooks, webhook) ? [] : [unknownWebhook(webhook, webhooks, ['webhook'])]),
    ...deliveryConditionProblems(trigger.if, ['if']),
  ];
}

export function* scheduleProblems({ cron, timezone }: Schedule): Generator<Problem> {
  if (timezone !== undefined && !isZone(timezone)) {
    const near = nearest(timezone, Intl.supportedValuesOf('timeZone'));
    const suggestion = near ? `Did you mean "${near}"?` : 'Use an IANA name, such as Europe/Berlin.';
    yield { path: ['timezone'], message: `Unknown time zone "${timezone}".`, suggestion };
  }
  if (cron === undefined) return;
  const suggestion = 'Write minute, hour, day, month and weekday, as in "0 9 * * MON-FRI".';
  try {
    // The library would fill in missing fields from the left, and so read "0 9 * *" as something else.
    if (!/^\s*(@\w+|\S+(\s+\S+){4,5})\s*$/.test(cron)) throw new Error('It needs five fields, or six with seconds');
    nextFiring({ cron }, 0);
  } catch (error) {
    yield { path: ['cron'], message: `This is not a schedule. ${messageOf(error).replace(/\.$/, '')}.`, suggestion };
  }
}

function isZone(name: string): boolean {
  try {
    // Some versions of Node also take a bare offset, which Temporal does not.
    return /^[A-Z]/.test(canonicalZone(name));
  } catch {
    return false;
  }
}

/** Checks what is written out. What an expression gives is checked when the trigger fires. */
function* inputProblems(trigger: Salvaged<Trigger>, inputs: Inputs = {}): Generator<Problem> {
  const { input = {} } = trigger;
  if ('input' in trigger && trigger.input === undefined) return;
  yield* expressionProblems(sitesIn(input, ['input']), 'webhook' in trigger ? OF_A_DELIVERY : OF_A_FIRING);
  for (const [name, value] of Object.entries(input)) {
    const schema = own(inputs, name);
    if (!Object.hasOwn(inputs, name)) yield unknownName('input', name, Object.keys(inputs), ['input', name]);
    else if (schema && templatesIn(value).next().done)
      yield* under(['input', name], valueProblems(schema as JsonObject, value as Json));
  }
  for (const [name, schema] of Object.entries(inputs)) {
    if (schema && schema.default === undefined && !Object.hasOwn(input, name))
      yield {
        path: [],
        message: `The input "${name}" is required.`,
        suggestion: 'Give it under this trigger’s `input`.',
      };
  }
}

function valueProblems(schema: JsonObject, value: Json): Problem[] {
  try {
    return compileSchema(schema, false)(value);
  } catch {
    // The schema's own mistake is reported where it stands.
    return [];
  }
}
