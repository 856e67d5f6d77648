import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import type { RequestHandler } from 'express';
import { codeOf, Refusal } from '../../core/errors.ts';

const BUILT = new URL('../../web/', import.meta.url);

/** The nonce is for styles only: the editor and the dialogs write their own. */
const policy = (nonce: string): string =>
  [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'nonce-${nonce}'`,
    "img-src 'self' data:",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; ');

const readBuilt = (path: string, ifMissing: string): Promise<Buffer> =>
  readFile(new URL(path, BUILT)).catch((error: unknown) => {
    throw codeOf(error) === 'ENOENT' ? new Refusal('not_found', ifMissing) : error;
  });

export const page: RequestHandler = async (_request, response) => {
  const html = await readBuilt('index.html', 'The control panel has not been built. Run `npm run build`.');
  const nonce = randomBytes(16).toString('base64');
  response.set({
    'content-security-policy': policy(nonce),
    'cross-origin-opener-policy': 'same-origin',
    'referrer-policy': 'no-referrer',
  });
  response.type('html').send(html.toString().replace('STYLE_NONCE', nonce));
};

/** An asset's name holds its hash, so browsers keep it for good, and it is compressed once. */
export function assets(): RequestHandler<{ name: string }> {
  const compressed = new Map<string, Buffer>();
  return async (request, response) => {
    const { name } = request.params;
    const missing = `There is no file ${request.path}. Reload the page.`;
    if (!/^\w[\w.-]{0,200}$/.test(name)) throw new Refusal('not_found', missing);
    let body = await readBuilt(`assets/${name}`, missing);
    if (request.acceptsEncodings('gzip')) {
      body = compressed.get(name) ?? (await promisify(gzip)(body));
      compressed.set(name, body);
      response.set('content-encoding', 'gzip');
    }
    response.set({ 'cache-control': 'public, max-age=31536000, immutable', vary: 'accept-encoding' });
    response.type(extname(name)).send(body);
  };
}
