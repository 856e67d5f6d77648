import { createHash, createPublicKey, sign } from 'node:crypto';
import type { KeyObject } from 'node:crypto';
import { z } from 'zod';
import { Edit } from '../approvals/schema.ts';
import type { ApprovalState } from '../approvals/schema.ts';
import { hashOf } from '../json.ts';
import type { JsonObject } from '../json.ts';
import { Credential } from '../members/roles.ts';
import { Id, Label } from '../names.ts';
import { PageQuery } from '../pages.ts';
import { Risk } from '../policy/terms.ts';
import { Timestamp } from '../time.ts';

export const Signature = z.strictObject({
  key_id: z.string(),
  value: z.string().describe('Ed25519 of `hash`, in base64'),
});
export type Signature = z.infer<typeof Signature>;

const ReceiptFacts = z.object({
  decision: z
    .string()
    .describe('approve, reject, rework, edit, policy_approve, expire, cancel, deny, grant, revoke or govern'),
  status: z.string().describe('The approval’s status, or `denied`, `granted` or `revoked`'),
  actor: z.string().nullable(),
  approval_id: Id.optional(),
  source: z.string().describe('What asked: an approval’s source, `notify`, `grant` or `conversation`'),
  run_id: Label.nullable(),
  goal_id: Id.optional(),
  automation: z.string().nullable(),
  step_id: z.string().nullable(),
  agent: Label.optional(),
  item: z.int().nullable(),
  requested_by: z.string(),
  tool: z.string(),
  args_hash: z.string(),
  risk: Risk,
  quorum: z.int(),
  votes: z.array(
    z.object({
      member: z.string(),
      decision: z.string(),
      choice: z.string().optional(),
      credential: Credential,
      at: Timestamp,
    }),
  ),
  choice: z.string().optional(),
  value_hash: z.string().optional(),
  rule: z.string().optional(),
  rule_reason: z.string().optional(),
  reason_hash: z.string().optional().describe('People may quote arguments in a reason, so only its hash is kept here'),
  edit: Edit.optional(),
});
export type ReceiptFacts = z.infer<typeof ReceiptFacts>;

export const Receipt = ReceiptFacts.extend({
  seq: z.int(),
  at: Timestamp,
  tenant: z.string(),
  previous: z.string().nullable().describe('The hash of the receipt before'),
  hash: z.string().describe('SHA-256 of every other field but `signature`, as RFC 8785 JSON'),
  signature: Signature.optional().describe('On the last receipt of each commit. The chain extends it to those before'),
}).meta({ id: 'Receipt' });
export type Receipt = z.infer<typeof Receipt>;

export const ReceiptQuery = PageQuery.extend({
  run_id: Label.optional(),
  order: z.enum(['oldest', 'newest']).optional().describe('Which come first. Default: oldest'),
});
export type ReceiptQuery = z.infer<typeof ReceiptQuery>;

export const PublicKey = z.object({ key_id: z.string(), public_key: z.string().describe('PEM') });
export type PublicKey = z.infer<typeof PublicKey>;

export function receiptFor(approval: ApprovalState): ReceiptFacts {
  const { id, status, run_id, automation, step_id, item, requested_by, tool, args_hash, terms, edit } = approval;
  const { decision = '', actor = null, reason, choice, value, rule } = approval.winning_decision ?? {};
  return {
    decision,
    status,
    actor,
    approval_id: id,
    run_id,
    automation,
    step_id,
    item,
    requested_by,
    tool,
    args_hash,
    source: approval.source,
    goal_id: approval.goal_id ?? undefined,
    agent: approval.agent ?? undefined,
    risk: terms.risk,
    quorum: terms.quorum,
    choice,
    rule,
    edit,
    votes: approval.votes.map(({ member, decision, choice, credential, at }) => ({
      member,
      decision,
      choice,
      credential,
      at,
    })),
    value_hash: value === undefined ? undefined : hashOf(value),
    ...(reason ? (rule ? { rule_reason: reason } : { reason_hash: hashOf(reason) }) : {}),
  };
}

export const withHash = <T extends object>(body: T): T & { hash: string } => ({ ...body, hash: hashOf(body) });

export const keyIdOf = (key: KeyObject): string =>
  createHash('sha256')
    .update(key.export({ type: 'spki', format: 'der' }))
    .digest('hex')
    .slice(0, 16);

export class Signer implements PublicKey {
  readonly key_id: string;
  readonly public_key: string;

  constructor(private readonly privateKey: KeyObject) {
    const key = createPublicKey(privateKey);
    this.key_id = keyIdOf(key);
    this.public_key = key.export({ type: 'spki', format: 'pem' }).toString();
  }

  sign(hash: string): Signature {
    return { key_id: this.key_id, value: sign(null, Buffer.from(hash), this.privateKey).toString('base64') };
  }

  /** The last line of an export. Without it, a file cut short would look whole. */
  trailer(tenant: string, count: number, head: string | null, at: string): JsonObject {
    const trailer = withHash({ trailer: true, tenant, count, previous: head, at });
    return { ...trailer, signature: this.sign(trailer.hash) };
  }
}
