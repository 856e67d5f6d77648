import type { ErrorRequestHandler } from 'express';
import type { Logger } from 'pino';
import { codeOf, messageOf, Refusal, Unavailable } from '../core/errors.ts';
import { tooLarge } from '../core/json.ts';
import { LIMITS } from '../core/limits.ts';

const FAULT = {
  type: 'internal',
  title: 'internal error',
  status: 500,
  detail: 'Tollgate could not finish this request. Its log has the cause.',
};

/** Express and its body reader mark the client's own mistakes with a 4xx status. */
function asRefusal(error: unknown): Refusal | undefined {
  if (error instanceof Refusal) return error;
  const { status = 500, limit = LIMITS.request_bytes } = error as { status?: number; limit?: number };
  if (status === 413) return tooLarge('The request', limit);
  return status < 500 ? new Refusal('malformed', messageOf(error)) : undefined;
}

/** The one exit for errors. Unknown ones are logged, never echoed. */
export const problemHandler =
  (log: Logger): ErrorRequestHandler =>
  (error: unknown, request, response, _next) => {
    const expected = error instanceof Unavailable ? error : asRefusal(error);
    const clientLeft = ['ABORT_ERR', 'ERR_STREAM_PREMATURE_CLOSE'].includes(String(codeOf(error)));
    // The route and not the path, which is the caller's own text.
    const route = (request.route as { path?: string } | undefined)?.path;
    const about = { tenant: response.locals.tenant as unknown, method: request.method, route };
    if (error instanceof Unavailable) log.warn(about, `A request failed: ${messageOf(error.cause ?? error)}`);
    else if (!expected && !clientLeft) log.error({ ...about, err: error }, 'A request failed');
    if (response.headersSent) {
      response.destroy();
      return;
    }
    const problem = expected?.toProblem() ?? FAULT;
    const wait = expected instanceof Unavailable ? expected.retry_after_seconds : expected?.details.retry_after;
    if (typeof wait === 'number') response.set('retry-after', String(wait));
    if (problem.status === 401) response.set('www-authenticate', 'Bearer');
    response.status(problem.status).type('application/problem+json').end(JSON.stringify(problem));
  };
