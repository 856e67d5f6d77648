import { errandId } from '../../core/agents/errands.ts';
import { CONSOLIDATION_SYSTEM, consolidationPrompt } from '../../core/conversations/prompts.ts';
import { isTrusted } from '../../core/conversations/reach.ts';
import { CONVERSATION_LIMITS } from '../../core/conversations/schema.ts';
import type { ConversationState } from '../../core/conversations/schema.ts';
import { MEMORY_LIMITS } from '../../core/memory/schema.ts';
import { isUnderWay } from '../../core/runs/state.ts';
import { milliseconds } from '../../core/time.ts';
import type { Transaction } from '../../store/transaction.ts';
import { findErrand, openErrand } from '../agents/errands.ts';
import { addNoteIn } from '../memory/notes.ts';
import type { Tenant } from '../tenant.ts';

/** Turns a quiet conversation into one private note of its member's. Gives the time until it should be called again. */
export function consolidateIfIdle(tenant: Tenant, id: string): Promise<number | null> {
  return tenant.store.write(async (tx) => {
    const conversation = await tx.conversations.find({ id });
    if (!conversation || conversation.consolidated === conversation.turns) return null;
    const { consolidating, active_at, failed_summaries } = conversation;
    if (consolidating) return keepSummary(tenant, tx, conversation, consolidating);
    // A message has just come, and its signal is on the way.
    if ((await tx.conversations.turns.open(id)).length > 0) return null;
    const due = Date.parse(active_at) + milliseconds(tenant.config.conversations.idle_after) * (1 + failed_summaries);
    return due > tx.now ? due - tx.now : summarise(tenant, tx, conversation);
  });
}

async function summarise(tenant: Tenant, tx: Transaction, conversation: ConversationState): Promise<0 | null> {
  const { id, requested_by, consolidated, failed_summaries } = conversation;
  const turns = await tx.conversations.turns.range(id, consolidated, CONVERSATION_LIMITS.summarised_turns);
  const through = consolidated + turns.length;
  const answers = turns.filter(({ handled_as, status }) => handled_as === 'answer' && status === 'answered');
  if (
    answers.length === 0 ||
    !isTrusted(tenant.config, conversation) ||
    failed_summaries >= CONVERSATION_LIMITS.summary_tries
  ) {
    await tx.conversations.save({ ...conversation, consolidated: through, failed_summaries: 0 });
    return 0;
  }
  const run_id = errandId(id, `summary-${through}-${failed_summaries}`);
  const request = {
    id: run_id,
    requested_by,
    system: CONSOLIDATION_SYSTEM,
    prompt: consolidationPrompt(answers),
    tools: [],
  };
  await openErrand(tenant, tx, { kind: 'consolidation', model: tenant.config.conversations.model }, request);
  await tx.conversations.save({ ...conversation, consolidating: { run_id, through } });
  return null;
}

/** The note and the mark that its turns are done are one commit. If the model failed, memory is left as it was. */
async function keepSummary(
  tenant: Tenant,
  tx: Transaction,
  { consolidating, ...conversation }: ConversationState,
  { run_id, through }: { run_id: string; through: number },
): Promise<0 | null> {
  const { id, requested_by: member, consolidated, failed_summaries } = conversation;
  const { status, result } = await findErrand(tx, run_id);
  if (isUnderWay(status)) return null;
  const summary = typeof result?.text === 'string' ? result.text : '';
  const text = tenant
    .redact(summary)
    .slice(0, MEMORY_LIMITS.note_characters)
    .replace(/[\0\p{Cs}]/gu, '')
    .trim();
  if (!text || !isTrusted(tenant.config, conversation)) {
    await tx.conversations.save({ ...conversation, failed_summaries: failed_summaries + 1 });
    return 0;
  }
  const title = `A conversation, turns ${consolidated + 1} to ${through}`;
  const note = await addNoteIn(tenant, tx, { member }, { text, title, scope: 'private', origin: id });
  await tx.conversations.save({ ...conversation, consolidated: through, failed_summaries: 0 });
  tx.emit('conversation.consolidated', { run_id }, { conversation_id: id, through, note_id: note.id });
  return 0;
}
