export const LINK_PREFIX = 'tgl_';
export const CSRF_PREFIX = 'tgc_';
const SESSION_PREFIX = 'tgs_';

/**
 * A session's secret has two halves. Scripts cannot read the cookie, and no other origin can read the CSRF token:
 * not even another port of the same host, to which browsers do send the cookie.
 */
export const sessionSecret = (cookie: string, csrf_token: string): string => `${SESSION_PREFIX}${cookie}.${csrf_token}`;

export const isSessionSecret = (secret: string): boolean => secret.startsWith(SESSION_PREFIX);
