import { hideSecrets } from '../config/secrets.ts';
import { decodeText } from '../documents/text.ts';
import { messageOf, Refusal } from '../errors.ts';
import { asText, render } from '../expressions/template.ts';
import { isObject, measure, parseJson } from '../json.ts';
import type { Json } from '../json.ts';
import { keyOf } from '../waits/keys.ts';
import { unlessRefused } from './delivery.ts';
import type { Delivery } from './delivery.ts';
import type { Webhook } from './schema.ts';

/** A request as it came. Header names are in lower case. */
export interface WebhookRequest {
  headers: Record<string, string>;
  bytes: Buffer;
}

/** A proxy on the way may add credentials of its own, so this goes by the look of a name, not by a list. */
const CREDENTIAL = /auth|sign|secret|token|key|cookie|pass|credential|session|jwt|assertion|hmac|oidc/;
const SHORTEST_HIDDEN = 8;

function parseBody(text: string, type: string, scheme: Webhook['scheme']): Json {
  try {
    // Whatever the type says: `curl -d` calls JSON a form.
    return parseJson(text.trim() || '{}') as Json;
  } catch (error) {
    if (type.includes('json')) throw new Refusal('malformed', `The delivery is not valid JSON: ${messageOf(error)}.`);
  }
  if (!type.includes('x-www-form-urlencoded')) return text;
  const form = Object.fromEntries(new URLSearchParams(text));
  return scheme === 'github' && form.payload !== undefined ? parseBody(form.payload, 'json', scheme) : form;
}

function eventOf({ scheme }: Webhook, headers: WebhookRequest['headers'], body: Json): Delivery['event'] {
  const field = (name: string): string | undefined =>
    isObject(body) && typeof body[name] === 'string' ? body[name] : undefined;
  const id = {
    bearer: headers['idempotency-key'],
    github: headers['x-github-delivery'],
    stripe: field('id'),
    'standard-webhooks': headers['webhook-id'],
  }[scheme];
  const type = scheme === 'github' ? headers['x-github-event'] : field('type');
  return { id: id === '' ? null : (id ?? null), type: type ?? null };
}

/** Reads a request whose signature has been checked. `key` is undefined if it is for no wait. */
export function readDelivery(webhook: Webhook, request: WebhookRequest): { delivery: Delivery; key?: string } {
  const secrets = webhook.secret.length < SHORTEST_HIDDEN ? [] : [webhook.secret];
  const type = request.headers['content-type']?.toLowerCase() ?? '';
  const text = decodeText('The delivery', request.bytes, /charset="?([\w-]+)/.exec(type)?.[1]);
  const body = parseBody(hideSecrets(text, secrets), type, webhook.scheme);
  measure('The delivery', body);
  const shown = Object.entries(request.headers).filter(([name]) => !CREDENTIAL.test(name));
  const headers = Object.fromEntries(shown.map(([name, value]) => [name, hideSecrets(value, secrets)]));

  const received = { body, headers, event: eventOf(webhook, request.headers, body) };
  const id = unlessRefused(() => render(webhook.id ?? null, received)) ?? '';
  const delivery = id === '' ? received : { ...received, event: { ...received.event, id: asText(id) } };
  return { delivery, key: unlessRefused(() => keyOf('key', render(webhook.key ?? null, delivery))) };
}
