import express from 'express';
import type { ErrorRequestHandler, RequestHandler, Router } from 'express';
import type { Verb } from '../../core/approvals/schema.ts';
import { memberWith } from '../../core/chat/authority.ts';
import {
  DECISION_BYTES,
  DECISIONS_PATH,
  isSigned,
  objectionTo,
  parseRelayDecision,
  SIGNATURE_HEADER,
} from '../../core/chat/hitl.ts';
import type { RelayDecision } from '../../core/chat/hitl.ts';
import type { RelayConfig } from '../../core/chat/schema.ts';
import { Refusal } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { decide } from '../../services/approvals/decide.ts';
import { findCard } from '../../services/chat/posts.ts';
import type { Tenant } from '../../services/tenant.ts';
import { bytesOf, rawBody } from '../raw-body.ts';
import { dispatchOf } from './dispatch.ts';

export interface RelayAnswer {
  status: number;
  body?: object;
}

const VERBS: Record<string, Verb> = { approve: 'approve', skip: 'reject', adjust: 'rework' };

export const answerWith = (status: number): RelayAnswer => ({
  status,
  body: { 409: { status: 'already_resolved' }, 410: { status: 'expired' } }[status],
});

/** The protocol's door: method, signature and shape. `onRefusal` hears of what does not get through it. */
export function decisionsRoute(
  secret: string,
  judge: (decision: RelayDecision) => Promise<RelayAnswer>,
  onRefusal?: (status: number) => void,
): Router {
  const receive: RequestHandler = async (request, response) => {
    const bytes = bytesOf(request);
    const signed = isSigned(secret, request.get(SIGNATURE_HEADER), bytes, Date.now());
    const decision = signed && bytes.length <= DECISION_BYTES ? parseRelayDecision(bytes.toString()) : undefined;
    const { status, body } = decision ? await judge(decision) : answerWith(signed ? 400 : 401);
    if (!decision) onRefusal?.(status);
    if (body) response.status(status).json(body);
    else response.status(status).end();
  };
  const unreadable: ErrorRequestHandler = (_error, _request, response, _next) => void response.status(400).end();
  return express
    .Router()
    .post(DECISIONS_PATH, rawBody(), unreadable, receive)
    .all(DECISIONS_PATH, (_request, response) => void response.status(405).set('allow', 'POST').end());
}

export async function judgeDecision(
  tenant: Tenant,
  { trusted }: RelayConfig,
  decision: RelayDecision,
): Promise<RelayAnswer> {
  const { config, public_url } = tenant;
  const found = await findCard(tenant, decision.approval_id);
  const isOpen = found?.post.destination === 'relay:' && ['pending', 'expired'].includes(found.approval.status);
  // Erased arguments can no longer be hashed for comparison.
  if (isOpen && found.approval.args === null) return answerWith(410);
  const open = isOpen ? dispatchOf(config, public_url, found.post, found.approval) : undefined;
  // A decision can come before its dispatch is on record as sent.
  const sent = open && { ...open, payload_hash: found?.post.placement?.payload_hash ?? open.payload_hash };
  const objection = objectionTo(decision, sent, Date.now());
  const [member, verb] = [memberWith(config, 'relay', decision.approver.id), VERBS[decision.decision]];
  if (objection ?? (!found || !member || !verb)) return answerWith(objection?.status ?? 403);

  const tally = ({ votes, quorum }: typeof found.approval, note?: string): RelayAnswer => ({
    status: 200,
    body: { status: 'recorded', resolved: false, collected: votes.length, required: quorum, note },
  });
  try {
    const reason = verb === 'rework' ? decision.adjust_text.trim().slice(0, LIMITS.reason_characters) : undefined;
    const approval = await decide(tenant, { ...member, is_hearsay: !trusted }, found.approval.id, {
      decision: verb === 'rework' && found.approval.source === 'question' ? 'approve' : verb,
      reason,
    });
    if (approval.status !== 'pending') return { status: 200, body: { status: 'recorded', resolved: true } };
    return tally(
      approval,
      found.approval.votes.some((vote) => vote.member === member.member) ? 'duplicate approver' : undefined,
    );
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.details.needs_confirmation)
      return tally((await findCard(tenant, decision.approval_id))?.approval ?? found.approval, error.message);
    return answerWith(error.type !== 'already_settled' ? 403 : error.details.current_status === 'expired' ? 410 : 409);
  }
}
