import type { WaitSummary } from './wait.ts';

/** What a wait is for, in words that follow "waits for". */
export function describeWait({ kind, wake_at, approval_id, webhook, key }: WaitSummary): string {
  if (kind === 'timer') return wake_at ?? '';
  if (kind === 'approval') return `the approval ${approval_id ?? ''}`;
  return kind === 'webhook' ? `the webhook ${webhook ?? ''} with the key ${key ?? ''}` : `the condition ${key ?? ''}`;
}
