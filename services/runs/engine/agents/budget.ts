import type { ReplyEntry } from '../../../../core/agents/journal.ts';
import { DEFAULT_MODEL } from '../../../../core/agents/schema.ts';
import type { Model } from '../../../../core/agents/schema.ts';
import { unpriced } from '../../../../core/agents/validate.ts';
import { approvalId, newApproval } from '../../../../core/approvals/lifecycle.ts';
import { describeStanding, priced, roomFor, sum } from '../../../../core/budgets/rules.ts';
import type { Balance } from '../../../../core/budgets/rules.ts';
import { RAISE_CHOICES } from '../../../../core/budgets/schema.ts';
import type { Cap, Spend } from '../../../../core/budgets/schema.ts';
import { Refusal } from '../../../../core/errors.ts';
import type { JsonObject } from '../../../../core/json.ts';
import { demandOf, strictest } from '../../../../core/policy/terms.ts';
import { withdrawApproval } from '../../../approvals/record.ts';
import { raiseCap, raiseTool } from '../../../budgets/raise.ts';
import { accountsOf } from '../accounts.ts';
import { end, isHalted, refusalOf } from '../endings.ts';
import { subjectOf, waitFor } from '../gates.ts';
import type { ReplyState } from './replies.ts';
import type { Sitting } from './sitting.ts';

/** With room for less than this, a reply is not worth asking for. */
const SHORTEST_REPLY = 256;
const HELD_RETRY_MS = 500;
const DAY_MS = 86_400_000;

const holderOf = ({ progress }: Sitting, { step_id, item }: ReplyState): string =>
  `${progress.run.id} ${step_id} ${item}`;

/** Holds a model call's worst case against every cap. Without room, it has the call wait or ask for more. */
export async function holdBudget(
  sitting: Sitting,
  state: ReplyState,
  model: Model,
  input_tokens: number,
): Promise<ReplyEntry['held']> {
  const { progress, step, spec } = sitting;
  const { price = { input: 0, output: 0 }, max_output_tokens: most } = model;
  const least = state.entry.needs_room ? most : Math.min(most, SHORTEST_REPLY);
  const room = await progress.tenant.store.write(async (tx) => {
    const accounts = accountsOf(progress, step, tx);
    if (!model.price && accounts.some(({ max_cost }) => max_cost))
      throw new Refusal('invalid', unpriced(spec.model ?? DEFAULT_MODEL));
    // A crash may have left this call's hold behind.
    await tx.ledger.release(holderOf(sitting, state));
    const found = roomFor(await tx.ledger.balances(accounts), { input_tokens, output_tokens: { least, most }, price });
    if (!('output_tokens' in found)) return found;
    const held = {
      ...priced(input_tokens, found.output_tokens, price),
      ...found,
      input_tokens,
      keys: accounts.map(({ key }) => key),
    };
    await tx.ledger.hold(holderOf(sitting, state), held.keys, held);
    return held;
  });
  if ('keys' in room) return room;
  if ('is_held' in room) progress.put({ ...state, status: 'retrying', retry_at: Date.now() + HELD_RETRY_MS });
  else askForRaise(sitting, state, room.over, room.proposal);
  return undefined;
}

/** A pause can land between a hold and its call, and must not keep other runs from that part of a cap. */
export const dropHold = (sitting: Sitting, state: ReplyState): Promise<void> =>
  sitting.progress.tenant.store.write((tx) => tx.ledger.release(holderOf(sitting, state)));

/** Frees what was held and charges what was spent, in the commit that stores the call's outcome. */
export function settleBudget(sitting: Sitting, state: ReplyState, spend: Spend): ReplyState {
  const { progress } = sitting;
  const { held, ...entry } = state.entry;
  progress.changeRun({ spend: sum(progress.run.spend, spend) });
  progress.alsoCommit(async (tx) => {
    await tx.ledger.release(holderOf(sitting, state));
    if (held && spend.tokens > 0) await tx.ledger.charge(held.keys, spend);
  });
  return { ...state, entry: { ...entry, spend: sum(spend, entry.spend ?? { tokens: 0, cost: 0 }) } };
}

function askForRaise(sitting: Sitting, state: ReplyState, over: Balance, proposal: Cap): void {
  const { progress, entryStep } = sitting;
  const { run, tenant } = progress;
  const reason = `the next model call could pass a cap (${describeStanding(over)})`;
  if (over.on_limit === 'fail') throw new Refusal('conflict', `The budget is used up: ${reason}.`);

  const raises_asked = (state.entry.raises_asked ?? 0) + 1;
  const args = JSON.parse(JSON.stringify(proposal)) as JsonObject;
  const now = Date.now();
  const request = {
    ...subjectOf(progress, { ...entryStep, tool: raiseTool(over.scope) }, state),
    ...{ id: approvalId(run.id, state.step_id, state.item, raises_asked), source: 'budget' as const, reason },
    ...{ title: `${run.automation}: raise the ${over.scope}’s budget?`, choices: RAISE_CHOICES },
    terms: strictest([demandOf(undefined, tenant.config.budgets.approval)]),
  };
  // A new day brings a new budget.
  const wake_at = over.scope === 'day' ? now - (now % DAY_MS) + DAY_MS : undefined;
  const entry = { ...state.entry, raises_asked, raising: { key: over.key, scope: over.scope, proposal } };
  waitFor(progress, entryStep, { ...state, entry, wake_at }, newApproval(request, args, now), args);
}

export function hearRaise(sitting: Sitting, state: ReplyState): void {
  const { progress, entryStep } = sitting;
  const approval = progress.approvals.get(state.approval_id ?? '');
  const { raising } = state.entry;
  if (!approval || !raising) throw new Error(`${state.approval_id ?? ''} is missing from the store.`);
  const { status, winning_decision: won } = approval;
  if (status === 'pending') {
    const halted = isHalted(progress, entryStep);
    if (!halted && Date.now() < (state.wake_at ?? Infinity)) return;
    progress.alsoCommit((tx) =>
      withdrawApproval(tx, approval.id, null, halted ? 'the run has stopped' : 'a new day has begun'),
    );
  } else if (won?.choice === 'raise') {
    progress.alsoCommit((tx) => raiseCap(tx, raising, (won.value ?? raising.proposal) as Cap, approval));
  } else if (status !== 'cancelled') {
    sitting.stop(status === 'expired' ? status : 'rejected', `The budget was not raised. ${refusalOf(approval)}`);
    return void end(progress, entryStep, state, { status: 'cancelled' });
  }
  progress.put({ ...state, status: 'pending', approval_id: undefined, wake_at: undefined });
}
