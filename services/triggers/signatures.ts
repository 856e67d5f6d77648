import { timingSafeEqual } from 'node:crypto';
import { verify } from '@octokit/webhooks-methods';
import { Webhook as StandardWebhook } from 'standardwebhooks';
import { isSigned } from '../../core/chat/hitl.ts';
import { Refusal } from '../../core/errors.ts';
import { sha256 } from '../../core/json.ts';
import type { WebhookRequest } from '../../core/triggers/requests.ts';
import type { Webhook } from '../../core/triggers/schema.ts';

interface Scheme {
  expects: string;
  accepts: (secret: string, request: WebhookRequest) => boolean | Promise<boolean>;
}

/** While a secret is being rolled, Stripe signs with each. Every signature tried costs a hash of the body. */
const STRIPE_SIGNATURES = 5;

const SCHEMES: Record<Webhook['scheme'], Scheme> = {
  bearer: {
    expects: 'its secret, as "Authorization: Bearer …"',
    accepts(secret, { headers }) {
      const [, given = ''] = /^bearer +(.+)$/i.exec(headers.authorization ?? '') ?? [];
      return timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(secret)));
    },
  },
  github: {
    expects: 'a valid X-Hub-Signature-256',
    accepts: (secret, { headers: { 'x-hub-signature-256': signature }, bytes }) =>
      signature && bytes.length > 0 ? verify(secret, bytes.toString(), signature) : false,
  },
  stripe: {
    expects: 'a valid Stripe-Signature from the last five minutes',
    accepts(secret, { headers, bytes }) {
      const parts = (headers['stripe-signature'] ?? '').split(',').map((part) => part.trim());
      const time = parts.find((part) => part.startsWith('t=')) ?? '';
      const signatures = parts.filter((part) => part.startsWith('v1=')).slice(0, STRIPE_SIGNATURES);
      // hitl/v0 signs in just the same way.
      return signatures.some((signature) => isSigned(secret, `${time},${signature}`, bytes, Date.now()));
    },
  },
  'standard-webhooks': {
    expects: 'a valid webhook-signature from the last five minutes',
    accepts(secret, { headers, bytes }) {
      try {
        new StandardWebhook(secret).verify(bytes, headers, { jsonParse: false });
        return true;
      } catch {
        return false;
      }
    },
  },
};

export async function requireSigned(name: string, { scheme, secret }: Webhook, request: WebhookRequest): Promise<void> {
  const { expects, accepts } = SCHEMES[scheme];
  if (!(await accepts(secret, request))) throw new Refusal('unauthenticated', `The webhook ${name} needs ${expects}.`);
}
