import { z } from 'zod';
import { WinningDecision } from '../core/approvals/schema.ts';
import { Name } from '../core/names.ts';
import { GraphProblem } from '../core/orchestrations/problems.ts';
import { Problem } from '../core/problems.ts';
import { SkipReason } from '../core/triggers/schema.ts';
import type { Reception } from '../core/triggers/schema.ts';
import type { Route } from './route.ts';

const ErrorAnswer = z
  .looseObject({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    detail: z.string(),
    problems: z.array(z.union([GraphProblem, Problem])).optional(),
    current_status: z.string().optional().describe('With a 409: the status of what the request would have changed'),
    current_revision: z.int().optional(),
    winning_decision: WinningDecision.optional(),
  })
  .meta({ id: 'Error' });

const WebhookAnswer: z.ZodType<Reception> = z.object({
  duplicate: z.boolean().describe('This event came before, and nothing was done again'),
  runs: z.array(z.string()).describe('The runs that it started'),
  waits: z.array(z.string()).describe('The waits that it woke'),
  kept: z.boolean().describe('It is kept for a wait that has not begun'),
  skipped: z.array(z.object({ automation: z.string(), trigger: z.string(), reason: SkipReason })),
});

const IDEMPOTENCY_KEY = {
  name: 'Idempotency-Key',
  in: 'header',
  description: 'A repeat with the same key gets the same thing, in its current state',
  schema: { type: 'string', maxLength: 255 },
};

const IF_MATCH = {
  name: 'If-Match',
  in: 'header',
  description: 'The revision that you last saw, or 0 for none. If it has changed since, the answer is 412',
  schema: { type: 'string' },
};

export function openApiDocument(routes: Route[], version: string): object {
  const schemas: Record<string, unknown> = {};

  // Named schemas move from each conversion's own `$defs` to the document's components.
  const convert = (schema: z.ZodType, io: 'input' | 'output'): z.core.JSONSchema.JSONSchema => {
    const text = JSON.stringify(z.toJSONSchema(z.object({ schema }), { io, unrepresentable: 'any' })).replaceAll(
      '"#/$defs/',
      '"#/components/schemas/',
    );
    const { $defs, properties } = JSON.parse(text) as z.core.JSONSchema.JSONSchema;
    Object.assign(schemas, $defs);
    return properties?.schema as z.core.JSONSchema.JSONSchema;
  };
  const parameters = (place: string, schema?: z.ZodType): object[] => {
    if (!schema) return [];
    // All of a URL is text. What it is read as, such as a whole number or a flag, says more.
    const { properties: read = {} } = convert(schema, 'output');
    const { properties = {}, required = [] } = convert(schema, 'input');
    return Object.entries(properties).map(([name, one]) => ({
      name,
      in: place,
      required: required.includes(name),
      schema: typeof read[name] === 'object' && read[name].type ? read[name] : one,
    }));
  };
  const content = (types: string[], schema: object): object => ({
    content: Object.fromEntries(types.map((type) => [type, { schema }])),
  });

  const refusal = {
    description: 'A refusal or a fault',
    ...content(['application/problem+json'], convert(ErrorAnswer, 'output')),
  };

  const operation = ({
    id,
    method,
    summary,
    params,
    query,
    body,
    document,
    conditional,
    status,
    answer,
  }: Route): object => ({
    operationId: id,
    summary,
    parameters: [
      ...parameters('path', params),
      ...parameters('query', query),
      ...(method === 'post' ? [IDEMPOTENCY_KEY] : []),
      ...(conditional ? [IF_MATCH] : []),
    ],
    ...(body && { requestBody: content(['application/json'], convert(body, 'input')) }),
    ...(document && { requestBody: content(['application/json', 'application/yaml'], convert(document, 'input')) }),
    responses: {
      [status ?? 200]: {
        description: 'Success',
        ...(typeof answer === 'string'
          ? content([answer], { type: 'string' })
          : content(['application/json'], convert(answer, 'output'))),
      },
      default: refusal,
    },
  });

  const open = (operationId: string, summary: string): object => ({
    get: { operationId, summary, security: [], responses: { 200: { description: 'Yes' }, 503: { description: 'No' } } },
  });
  const paths: Record<string, object> = {
    '/healthz': open('checkHealth', 'Say whether the process is up'),
    '/readyz': open('checkReadiness', 'Say whether the store, Temporal and the worker all answer'),
    '/webhooks/{name}': {
      post: {
        operationId: 'receiveWebhook',
        summary: 'Deliver an event, which starts runs and wakes waits',
        description:
          'It takes no member’s token. By the webhook’s `scheme`, its own secret comes as a bearer token, or signs the ' +
          'body in X-Hub-Signature-256 (GitHub), Stripe-Signature (Stripe) or Webhook-Signature (Standard Webhooks).',
        security: [],
        parameters: parameters('path', z.object({ name: Name })),
        requestBody: content(['application/json', '*/*'], {}),
        responses: {
          202: { description: 'Stored', ...content(['application/json'], convert(WebhookAnswer, 'output')) },
          default: refusal,
        },
      },
    },
  };
  for (const one of routes) paths[one.path] = { ...paths[one.path], [one.method]: operation(one) };
  return {
    openapi: '3.1.0',
    info: { title: 'Tollgate', version },
    security: [{ token: [] }],
    paths,
    components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } }, schemas },
  };
}
