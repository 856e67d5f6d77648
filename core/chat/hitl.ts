import { createHmac, timingSafeEqual } from 'node:crypto';
import { z } from 'zod';
import { sha256 } from '../json.ts';

// The hitl/v0 protocol, as existing relays speak it. Both sides ignore fields that they do not know.

export const PROTOCOL = 'hitl/v0';
export const SIGNATURE_HEADER = 'x-draftcat-signature';
export const DECISIONS_PATH = '/hitl/v0/decisions';
export const DECISION_BYTES = 65_536;
const SKEW_SECONDS = 300;

const mac = (secret: string, seconds: string, body: Uint8Array | string): string =>
  createHmac('sha256', secret).update(`${seconds}.`).update(body).digest('hex');

export function signedHeaders(secret: string, body: string, now: number): Record<string, string> {
  const seconds = String(Math.floor(now / 1000));
  return {
    'content-type': 'application/json',
    'x-hitl-protocol': PROTOCOL,
    [SIGNATURE_HEADER]: `t=${seconds},v1=${mac(secret, seconds, body)}`,
  };
}

export function isSigned(secret: string, header: string | undefined, body: Uint8Array | string, now: number): boolean {
  const [, seconds, given] = /^t=(\d{1,12}), ?v1=([\da-f]{64})$/.exec(header ?? '') ?? [];
  if (!seconds || !given || Math.abs(Math.floor(now / 1000) - Number(seconds)) > SKEW_SECONDS) return false;
  return timingSafeEqual(Buffer.from(given), Buffer.from(mac(secret, seconds, body)));
}

export interface Dispatch {
  protocol: typeof PROTOCOL;
  approval_id: string;
  run_id: string;
  pipeline: string;
  step: string;
  issued_at: string;
  expires_at: string;
  risk?: string;
  quorum: { required: number; collected: number };
  approvers?: string[];
  payload_hash: string;
  draft: { content_type: 'text/plain'; body: string };
  budget?: { spent_pipeline: number; cap_pipeline?: number; spent_today?: number; cap_today?: number };
  actions: { verb: string; accepts?: 'text' }[];
  callback: { url: string; nonce: string };
}

export const draftOf = (body: string): Pick<Dispatch, 'payload_hash' | 'draft'> => ({
  payload_hash: `sha256:${sha256(body)}`,
  draft: { content_type: 'text/plain', body },
});

const Text = z
  .string()
  .nullish()
  .transform((text) => text ?? '');

/** A missing field reads as empty, and so fails its own check with that check's status. */
export const RelayDecision = z.object({
  protocol: Text,
  approval_id: Text,
  nonce: Text,
  payload_hash: Text,
  decision: Text,
  approver: z.preprocess((approver) => approver ?? {}, z.object({ id: Text })),
  adjust_text: Text,
});
export type RelayDecision = z.infer<typeof RelayDecision>;

export function parseRelayDecision(text: string): RelayDecision | undefined {
  try {
    return RelayDecision.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

export interface Objection {
  status: 403 | 409 | 410;
  reason: string;
}

/** Why a signed decision cannot count, in the protocol's order. `open` is the dispatch, unless its gate has closed. */
export function objectionTo(decision: RelayDecision, open: Dispatch | undefined, now: number): Objection | undefined {
  const forbidden = (reason: string): Objection => ({ status: 403, reason });
  if (open?.approval_id !== decision.approval_id) return { status: 409, reason: 'the gate is closed or unknown' };
  if (decision.protocol !== PROTOCOL) return forbidden(`the protocol is not ${PROTOCOL}`);
  if (sha256(decision.nonce) !== sha256(open.callback.nonce)) return forbidden('the nonce is wrong');
  if (decision.payload_hash !== open.payload_hash) return forbidden('the payload hash is not the one that was sent');
  if (now >= Date.parse(open.expires_at)) return { status: 410, reason: 'the gate has expired' };
  if (!open.actions.some(({ verb }) => verb === decision.decision)) return forbidden('that decision was not offered');
  if (!open.approvers?.includes(decision.approver.id)) return forbidden('that person may not decide this');
  return decision.decision === 'adjust' && !decision.adjust_text.trim()
    ? forbidden('adjust needs adjust_text')
    : undefined;
}
