import { errandOwner } from '../../core/agents/errands.ts';
import type { Event } from '../../core/audit/events.ts';
import { threadOf } from '../../core/chat/posts.ts';
import type { Destination } from '../../core/chat/posts.ts';
import { destinationsOf } from '../../core/chat/routing.ts';
import type { Config } from '../../core/config/schema.ts';
import { hashOf } from '../../core/json.ts';
import { POLICY } from '../../core/members/roles.ts';
import type { RunSummary } from '../../core/runs/schema.ts';
import { redactRunSummary } from '../../core/visibility/redact.ts';
import type { Transaction } from '../../store/transaction.ts';
import { getChatVisibility, loadCardDestinations } from './audience.ts';
import { cardKey, post, progressKey, refresh, showProgress } from './board.ts';

/** Turns a transaction's events into posts, inside that transaction. So no change can be stored without its cards. */
export async function announceInChat(config: Config, tx: Transaction): Promise<void> {
  const moved = new Set<string>();
  for (const event of [...tx.emitted]) {
    const { type, run_id, approval_id } = event;
    if (type.startsWith('approval.') && approval_id) await announceApproval(config, tx, event, approval_id);
    // An errand's progress and result are its conversation's business, not that of whoever reads its cards.
    if (!run_id || errandOwner(run_id)) continue;
    if (/^(run|step)\./.test(type) && type !== 'run.started') moved.add(run_id);
    if (/^run\.(succeeded|failed|rejected|expired|cancelled)$/.test(type)) await notify(config, tx, event, run_id);
  }
  for (const run_id of moved) await refresh(tx, progressKey(run_id));
}

async function announceApproval(config: Config, tx: Transaction, event: Event, approval_id: string): Promise<void> {
  const { type, seq, run_id, data } = event;
  const card = {
    key: cardKey(approval_id),
    thread: threadOf(event, approval_id),
    approval_id,
    content: { kind: 'card' },
  } as const;
  if (type === 'approval.requested') {
    const [approval] = await tx.approvals.states([approval_id]);
    if (approval) await post(tx, card, await loadCardDestinations(config, tx, approval));
    return;
  }
  if (type === 'approval.delivery_failed') return;
  const destinations = await refresh(tx, card.key);
  if (type === 'approval.escalated' || type === 'approval.reminded') {
    await post(tx, { ...card, key: `reminder ${seq}`, content: { kind: 'reminder' } }, destinations);
    await post(tx, card, destinationsOf(config, (data.to ?? []) as string[]));
  } else if ('decision' in data && run_id?.startsWith('run_') && !errandOwner(run_id))
    await showProgress(tx, run_id, destinations);
}

/** An automation's `notify`. It passes by a built-in rule, so it leaves a receipt like any other release. */
async function notify(config: Config, tx: Transaction, { seq }: Event, run_id: string): Promise<void> {
  const run = await tx.runs.find(run_id);
  if (!run) return;
  const { automation, status, requested_by } = run;
  const { notify = [] } = (await tx.automations.find(automation, run.version))?.definition ?? {};
  const to = notify.filter(({ when }) => (when as string[]).includes(status)).flatMap((rule) => rule.to);
  const destinations = destinationsOf(config, to);
  if (destinations.length === 0) return;

  const describeRun = (shown: RunSummary): string =>
    [
      `${run_id}, started by ${requested_by}`,
      ...(shown.error ? [`${shown.error.step ?? 'The run'}: ${shown.error.message}`] : []),
    ].join('\n');
  const texts = new Map<Destination, string>();
  for (const destination of destinations) {
    const isReadable = await getChatVisibility(config, tx, destination).mayReadRun(run);
    texts.set(destination, describeRun(isReadable ? run : redactRunSummary(run)));
  }
  const title = `${automation}: ${status}`;
  const recipientsByText = Map.groupBy(destinations, (destination) => texts.get(destination) ?? '');
  for (const [text, recipients] of recipientsByText)
    await post(tx, { key: `note ${seq}`, thread: run_id, content: { kind: 'note', title, text } }, recipients);
  tx.record({
    decision: 'policy_approve',
    status: 'approved',
    actor: POLICY,
    source: 'notify',
    rule: 'built-in: notify',
    run_id,
    automation,
    requested_by,
    step_id: 'notify',
    item: null,
    tool: 'chat.post',
    args_hash: hashOf({ to, text: [...recipientsByText.keys()].join('\n') }),
    risk: 'normal',
    quorum: 1,
    votes: [],
  });
}
