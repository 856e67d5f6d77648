import type { WinningDecision } from '../../core/approvals/schema.ts';
import { parseJson } from '../../core/exact-json.ts';
import type { GraphProblem } from '../../core/orchestrations/problems.ts';
import type { Problem } from '../../core/problems.ts';

export interface ProblemDetails {
  type: string;
  status: number;
  detail: string;
  problems?: (Problem & Partial<GraphProblem>)[];
  current_status?: string;
  current_revision?: number;
  winning_decision?: WinningDecision;
}

/** The server's refusal. `status` is 0 when no whole answer came: `problem.type` is `unreachable` if none did. */
export class TollgateError extends Error {
  override readonly name = 'TollgateError';
  readonly status: number;

  constructor(
    readonly problem: ProblemDetails,
    options?: ErrorOptions,
  ) {
    super(problem.detail, options);
    this.status = problem.status;
  }
}

export interface RequestOptions {
  /** A repeat with the same key gets the same thing, and does nothing twice. */
  idempotency_key?: string;
  signal?: AbortSignal;
}

export interface ConditionalOptions extends RequestOptions {
  /** The revision that you last saw, or 0 for none. If it has changed since, the answer is 412. */
  if_match?: number;
}

export interface Request extends ConditionalOptions {
  query?: object;
  /** A string is sent as it is, as YAML. */
  body?: object | string;
}

export const path = (parts: TemplateStringsArray, ...values: string[]): string =>
  String.raw(parts, ...values.map(encodeURIComponent));

export class Transport {
  constructor(
    readonly url: string,
    private readonly token?: string,
  ) {}

  async json<Answer>(method: string, path: string, request?: Request): Promise<Answer> {
    const response = await this.send(method, path, request);
    try {
      return parseJson(await response.text()) as Answer;
    } catch (cause) {
      if (request?.signal?.aborted) throw cause;
      const detail = `The answer from ${this.url}${path} broke off, or is not JSON.`;
      throw new TollgateError({ type: 'unexpected', status: 0, detail }, { cause });
    }
  }

  async send(
    method: string,
    path: string,
    { query = {}, body, idempotency_key, if_match, signal }: Request = {},
  ): Promise<Response> {
    // No escaping keeps an id such as ".." from being read as part of the route.
    if (/\/\.{0,2}(\/|$)/.test(path))
      throw new TollgateError({ type: 'not_found', status: 404, detail: `There is nothing at ${path}.` });
    const given = Object.entries(query).flatMap(([key, value]): [string, string][] =>
      value === undefined ? [] : [[key, String(value)]],
    );
    const target = `${this.url.replace(/\/+$/, '')}${path}${given.length > 0 ? '?' : ''}${new URLSearchParams(given).toString()}`;
    const headers = {
      ...(this.token && { authorization: `Bearer ${this.token}` }),
      ...(idempotency_key && { 'idempotency-key': idempotency_key }),
      ...(if_match !== undefined && { 'if-match': `"${if_match}"` }),
      ...(body !== undefined && { 'content-type': typeof body === 'string' ? 'application/yaml' : 'application/json' }),
    };
    const text = typeof body === 'object' ? JSON.stringify(body) : body;
    const response = await fetch(target, { method, headers, body: text, signal, redirect: 'error' }).catch(
      (cause: unknown) => {
        if (signal?.aborted) throw cause;
        const detail = `Tollgate does not answer at ${this.url}. Start it with \`tollgate serve\`, or set TOLLGATE_URL.`;
        throw new TollgateError({ type: 'unreachable', status: 0, detail }, { cause });
      },
    );
    if (response.ok) return response;
    if (response.headers.get('content-type')?.includes('problem+json'))
      throw new TollgateError(parseJson(await response.text()) as ProblemDetails);
    await response.body?.cancel();
    throw new TollgateError({
      type: 'unexpected',
      status: response.status,
      detail: `${this.url}${path} answered ${response.status}.`,
    });
  }
}
