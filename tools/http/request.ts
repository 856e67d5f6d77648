import { z } from 'zod';
import { asText } from '../../core/expressions/template.ts';
import { HeaderName, HeaderValue } from '../../core/headers.ts';
import { AnyNumber, Json } from '../../core/json.ts';

const Scalar = z.union([z.string(), AnyNumber, z.boolean()]);
const Parameters = z.record(
  z.string(),
  z.union([Scalar, z.array(Scalar), z.null()], { error: 'Expected text, a number or a list of them.' }),
);

// These would let a read reach another site or act as a write.
const RESERVED =
  /^(host|content-length|transfer-encoding|connection|upgrade|x-(http-)?method(-override)?|x-forwarded-host)$/i;

export const ReadArgs = z.strictObject({
  url: z.string(),
  query: Parameters.optional().describe('Added to the URL’s query. A list repeats its key; null leaves it out'),
  headers: z
    .record(
      HeaderName.refine((name) => !RESERVED.test(name), { error: 'A step may not set this header.' }),
      z.union([HeaderValue, AnyNumber, z.boolean()], { error: 'A header’s value is one line of ASCII text.' }),
    )
    .optional(),
  accept_status: z.array(z.int().min(200).max(599)).optional().describe('Statuses besides 2xx that count as success'),
});

export const WriteArgs = ReadArgs.extend({
  json: Json.optional(),
  form: Parameters.optional(),
  text: z.string().optional(),
}).refine(({ json, form, text }) => [json, form, text].filter((body) => body !== undefined).length <= 1, {
  error: 'Give only one of json, form and text.',
});
export type HttpArgs = z.infer<typeof WriteArgs>;

function encode(parameters: z.infer<typeof Parameters> = {}): string {
  const pairs = Object.entries(parameters).flatMap(([key, values]) =>
    [values ?? []].flat().map((value) => [key, asText(value)]),
  );
  return new URLSearchParams(pairs).toString();
}

export function withQuery(url: URL, query: HttpArgs['query']): URL {
  const added = query && encode(query);
  if (added) url.search = url.search ? `${url.search}&${added}` : added;
  return url;
}

export function bodyOf({ json, form, text }: HttpArgs): { body?: string; headers: Record<string, string> } {
  const typed = (type: string, body: string): ReturnType<typeof bodyOf> => ({
    body,
    headers: { 'content-type': type },
  });
  if (json !== undefined) return typed('application/json', JSON.stringify(json));
  if (form) return typed('application/x-www-form-urlencoded', encode(form));
  return text === undefined ? { headers: {} } : typed('text/plain; charset=utf-8', text);
}

export const headersOf = ({ headers = {} }: HttpArgs): Record<string, string> =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), asText(value)]));
