import express from 'express';
import type { Express } from 'express';

/** With no routes yet. Its answers are neither cached nor sniffed, unless a route says otherwise. */
export const bareApp = (): Express =>
  express()
    .disable('x-powered-by')
    .disable('etag')
    .use((_request, response, next) => {
      response.setHeader('cache-control', 'no-store').setHeader('x-content-type-options', 'nosniff');
      next();
    });
