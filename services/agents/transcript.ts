import { answerTo, journalOf, REPEATED, replyIn } from '../../core/agents/journal.ts';
import type { JournalRecord } from '../../core/agents/journal.ts';
import type { TranscriptEntry } from '../../core/agents/schema.ts';
import { toPage } from '../../core/pages.ts';
import type { Page, PageQuery } from '../../core/pages.ts';
import { isLive, WHOLE_STEP } from '../../core/runs/state.ts';
import { requireContents } from '../runs/read.ts';
import type { Caller, Tenant } from '../tenant.ts';

function present(record: JournalRecord): TranscriptEntry {
  const { item: index, status, entry, approval_id, error, started_at, ended_at } = record.state;
  const shared = { index, status, approval_id, error, started_at, ended_at };
  if (entry?.kind === 'reply') return { ...shared, kind: 'reply', text: replyIn(record)?.text, spend: entry.spend };
  if (entry?.kind !== 'call') return { ...shared, kind: 'prompt', text: record.result as string };
  const text =
    entry.same_as !== undefined
      ? `${REPEATED}see ${entry.same_as}.`
      : isLive(record.state)
        ? undefined
        : answerTo(record);
  return { ...shared, kind: 'call', tool: entry.tool || entry.name, args: record.args, text };
}

export async function readTranscript(
  tenant: Tenant,
  caller: Caller,
  { id, step_id }: { id: string; step_id: string },
  { item = WHOLE_STEP, limit, cursor }: PageQuery & { item?: number },
): Promise<Page<TranscriptEntry>> {
  await requireContents(tenant, caller, id);
  const page = { after: Math.min(Number(cursor ?? -1), 2 ** 31 - 1), limit: limit + 1 };
  const records = await tenant.store.read.steps.items(id, journalOf({ step_id, item }), ['args', 'result'], page);
  return toPage(records.map(present), limit, ({ index }) => index);
}
