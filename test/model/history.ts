// This file and the oracle import nothing from the product.

export const TOOLS = ['http.post', 'bank.pay'] as const;
export type ToolName = (typeof TOOLS)[number];

/** What the mock service does with a write, and the effect that a client must assume from that. */
export const RESPONSE_EFFECTS = {
  ok: 'applied',
  false_check: 'applied',
  '302': 'unknown',
  '500': 'unknown',
  reset: 'unknown',
  is_error: 'unknown',
  /** No response until the driver sends one or kills the server. */
  held: 'unknown',
  '307': 'not_applied',
  '422': 'not_applied',
} as const;
export type ResponseKind = keyof typeof RESPONSE_EFFECTS;

/** `ref` is `RUN.STEP` or `RUN.STEP.ITEM`, so it identifies the logical write in every version and retry. */
export interface Payment {
  ref: string;
  amount: number;
}

export interface StepSpec {
  id: string;
  tool: ToolName;
  amount: number;
  gate: 'default' | 'skip_approval' | 'high_risk';
  kind: 'single' | 'loop' | 'on_failure';
}

export interface ToolPolicy {
  auto_approve: boolean;
  idempotent: boolean;
  deny: boolean;
}
export type Policy = Record<ToolName, ToolPolicy>;

export interface RequestEntry {
  type: 'request';
  run: string;
  tool: ToolName;
  payment: Payment;
  idempotency_key: string;
  response: ResponseKind;
}

export interface DecisionEntry {
  type: 'decision';
  run: string;
  approval_id: string;
  member: string;
  tool: ToolName;
  /** As the approval showed it, or as the member edited it. */
  payment: Payment;
  action: 'approve' | 'edit' | 'grant' | 'reject' | 'run_again' | 'mark_done' | 'fail';
  /** With `grant`: how many other calls of `tool` it covers. */
  max_uses?: number;
  status?: number;
  /** The member whom the response named as the winner. */
  winner?: string;
}

/**
 * One list holds the mock's requests and the driver's commands, in the order of their occurrence. A command is appended
 * before it is sent, so it precedes the requests that it causes. Its HTTP `status` is filled in afterwards.
 */
export type HistoryEntry =
  | RequestEntry
  | DecisionEntry
  | { type: 'version'; automation: string; steps: StepSpec[] }
  | { type: 'start'; run: string; automation: string }
  | { type: 'retry'; run: string; version?: 'latest'; from_step?: string; status?: number }
  | { type: 'cancel' | 'pause' | 'resume'; run: string; status?: number }
  | { type: 'succeeded'; run: string }
  | { type: 'policy'; policy: Policy }
  | { type: 'backup'; open_runs: string[] }
  | { type: 'crash' | 'restore' };

export const LOOP_ITEMS = [0, 1];

export const getRunName = (ref: string): string => ref.split('.')[0];
