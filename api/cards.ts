import type { RequestHandler } from 'express';
import { approvalCard, cardText } from '../core/chat/cards.ts';
import { Refusal } from '../core/errors.ts';
import { findCard } from '../services/chat/posts.ts';
import type { Tenant } from '../services/tenant.ts';

/** Where a card that had to be cut leads. It only shows, so a link previewer can do no harm. */
export const wholeCard =
  (tenant: Tenant): RequestHandler<{ id: string }> =>
  async (request, response) => {
    const { approval } = (await findCard(tenant, request.params.id)) ?? {};
    if (!approval || Date.now() >= Date.parse(approval.expires_at)) {
      throw new Refusal(
        'not_found',
        'This link is wrong, or has expired with its approval. `tollgate pending ID` shows any approval.',
      );
    }
    response.set({ 'content-security-policy': 'sandbox', 'referrer-policy': 'no-referrer', 'x-robots-tag': 'noindex' });
    response.type('text/plain').send(`${cardText(approvalCard(approval, Date.now()))}\n`);
  };
