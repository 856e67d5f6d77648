import type { IncomingMessage } from 'node:http';
import { parseCookie } from 'cookie';
import { CSRF_PREFIX, sessionSecret } from '../../core/sessions/secrets.ts';

/** Browsers share a host's cookies among its ports, so each port's has a name of its own. */
export const cookieName = ({ headers }: IncomingMessage): string =>
  `tollgate_session${/:\d+$/.exec(headers.host ?? '')?.[0].replace(':', '_') ?? ''}`;

/** Joins the panel's CSRF token with its cookie, into a bearer token like any other. A cookie alone is ignored. */
export function joinSessionHalves(request: IncomingMessage): void {
  const { authorization, cookie = '' } = request.headers;
  if (!authorization?.startsWith(`Bearer ${CSRF_PREFIX}`)) return;
  const secret = sessionSecret(parseCookie(cookie)[cookieName(request)] ?? '', authorization.slice('Bearer '.length));
  request.headers.authorization = `Bearer ${secret.replace(/\s/g, '')}`;
}
