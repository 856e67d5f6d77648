import express from 'express';
import type { Router } from 'express';
import { bytesOf, rawBody } from '../channels/raw-body.ts';
import type { Tenant } from '../services/tenant.ts';
import { receiveWebhook } from '../services/triggers/receive.ts';

/** Each webhook has a secret of its own, so no member's token is asked for. */
export const webhookRoutes = (tenant: Tenant): Router =>
  express.Router().post('/webhooks/:name', rawBody(), async (request, response) => {
    const headers = Object.fromEntries(Object.entries(request.headers).map(([name, value]) => [name, String(value)]));
    const bytes = bytesOf(request);
    response.status(202).json(await receiveWebhook(tenant, request.params.name, { headers, bytes }));
  });
