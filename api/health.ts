import express from 'express';
import type { Router } from 'express';

export interface Readiness {
  /** What keeps this process from doing its job. */
  failing: string[];
  /** What is down, although this process can work without it. */
  degraded?: string[];
}

export const healthRoutes = (readiness: () => Promise<Readiness>): Router =>
  express
    .Router()
    .get('/healthz', (_request, response) => response.json({ ok: true }))
    .get('/readyz', async (_request, response) => {
      const found = await readiness();
      const ok = found.failing.length === 0;
      response.status(ok ? 200 : 503).json({ ok, ...found });
    });
