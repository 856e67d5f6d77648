import { provesNotApplied } from '../../core/calls/outcome.ts';
import type { Config } from '../../core/config/schema.ts';
import { hideSecrets, secretsInHeaders } from '../../core/config/secrets.ts';
import { decodeText } from '../../core/documents/text.ts';
import { messageOf, Refusal } from '../../core/errors.ts';
import type { Json, JsonObject } from '../../core/json.ts';
import { requireBoundedResult } from '../../core/json-size.ts';
import { retryAfter } from '../../core/network.ts';
import { parseJsonInSlices } from '../../store/sliced-json.ts';
import { egressOf } from '../egress/egress.ts';
import type { Answer } from '../egress/exchange.ts';
import { hiddenIn } from '../egress/hidden.ts';
import { fixedSource, ToolFailure } from '../tool.ts';
import type { CallContext, ToolSource } from '../tool.ts';
import { typedTool } from '../typed-tool.ts';
import { credentialsBy } from './credentials.ts';
import { bodyOf, headersOf, ReadArgs, withQuery, WriteArgs } from './request.ts';
import type { HttpArgs } from './request.ts';

const READS = ['GET', 'HEAD'];
const WRITES = ['POST', 'PUT', 'PATCH', 'DELETE'];
const REDIRECTS = [301, 302, 303, 307, 308];
const MOST_REDIRECTS = 5;

export function httpTools(config: Config): ToolSource {
  const egress = egressOf(config);
  const credentialsFor = credentialsBy(config.http.headers);

  async function call(method: string, args: HttpArgs, { signal, idempotency_key }: CallContext): Promise<JsonObject> {
    const isWrite = WRITES.includes(method);
    const { body, headers: typing } = bodyOf(args);
    let url = withQuery(egress.check('http', args.url), args.query);
    let headers = { ...typing, ...(isWrite && { 'idempotency-key': idempotency_key }), ...headersOf(args) };

    for (let hops = 0; ; hops++) {
      const credentials = credentialsFor(url);
      const answer = await egress
        .exchange(
          'http',
          url,
          { method, body, headers: { 'user-agent': 'tollgate', ...headers, ...credentials } },
          signal,
        )
        .catch((error: unknown) => {
          // The server has heard a write whose answer is too large, so it is not simply refused.
          throw error instanceof Refusal && isWrite ? new ToolFailure('unknown', error.message) : error;
        });
      const {
        status,
        headers: { location },
      } = answer;
      const accepted = (status >= 200 && status < 300) || args.accept_status?.includes(status);
      if (accepted) return resultOf(withoutSecrets(answer, credentials), isWrite);
      // A write goes only where it was approved to go.
      if (isWrite || !REDIRECTS.includes(status) || typeof location !== 'string')
        throw failureOf(`${method} ${url.origin}${url.pathname}`, answer, isWrite);
      if (hops === MOST_REDIRECTS)
        throw new Refusal('invalid', `${url.host} redirected more than ${MOST_REDIRECTS} times.`);
      const from = url;
      url = egress.check('http', URL.parse(location, from.href) ?? '');
      if (url.origin !== from.origin) headers = {};
    }
  }

  return fixedSource(
    [...READS, ...WRITES].map((method) =>
      typedTool<HttpArgs>({
        name: `http.${method.toLowerCase()}`,
        description: `Sends a ${method} request to an allowed host, and gives { status, headers, json or text }.`,
        declared: { effect: READS.includes(method) ? 'read' : 'write', by: 'Tollgate' },
        input: READS.includes(method) ? ReadArgs : WriteArgs,
        permit: ({ url }) => void credentialsFor(egress.check('http', url)),
        call: (args, context) => call(method, args, context),
      }),
    ),
  );
}

/** Some services echo a request's headers. From a result, a credential could reach a card or another host. */
function withoutSecrets(answer: Answer, credentials: Record<string, string>): Answer {
  const secrets = secretsInHeaders(credentials);
  if (secrets.length === 0) return answer;
  const { status, headers, bytes } = answer;
  const isEchoed = secrets.some((secret) => bytes.includes(secret));
  const hidden = isEchoed ? Buffer.from(hideSecrets(bytes.toString('latin1'), secrets), 'latin1') : bytes;
  return { status, headers: hiddenIn(headers, secrets), bytes: hidden };
}

async function resultOf(
  { status, headers: { 'set-cookie': _cookies, ...headers }, bytes }: Answer,
  isWrite: boolean,
): Promise<JsonObject> {
  const head = { status, headers: headers as JsonObject };
  const type = String(headers['content-type']);
  let text: string;
  try {
    text = decodeText('The answer', bytes, /charset="?([\w-]+)/i.exec(type)?.[1]);
  } catch {
    return { ...head, base64: bytes.toString('base64') };
  }
  if (text === '' || !/^[^;]*[/+]json\s*(;|$)/i.test(type)) return { ...head, text };
  try {
    requireBoundedResult('The answer', text);
    return { ...head, json: (await parseJsonInSlices(text)) as Json };
  } catch (error) {
    // The write has happened, whatever its answer looks like.
    if (isWrite) return { ...head, text };
    if (error instanceof Refusal) throw error;
    throw new ToolFailure('refused', `The answer claims to be JSON, but is not: ${messageOf(error)}.`);
  }
}

function failureOf(request: string, { status, headers, bytes }: Answer, isWrite: boolean): ToolFailure {
  // Cut far past what is shown, as half of a secret would not be recognised and hidden.
  const excerpt = bytes.toString('utf8', 0, 100_000).replace(/\s+/g, ' ').trim().slice(0, 10_000);
  const mayBeDone = isWrite ? !provesNotApplied(status) : status >= 500;
  const kind = mayBeDone ? 'unknown' : [408, 425, 429].includes(status) ? 'busy' : 'refused';
  const wait = retryAfter(headers['retry-after'], Date.now());
  return new ToolFailure(kind, `${request} answered ${status}${excerpt ? `: ${excerpt}` : '.'}`, wait);
}
