import type { ApprovalState } from '../../core/approvals/schema.ts';
import { isCapped, standingOf } from '../../core/budgets/rules.ts';
import type { Balance } from '../../core/budgets/rules.ts';
import type { SpendAgainstCaps } from '../../core/budgets/schema.ts';
import { shareBudget } from '../../core/expressions/budget.ts';
import type { Scope } from '../../core/expressions/cel.ts';
import type { GoalEnding, Handoff } from '../../core/goals/schema.ts';
import { isHeld } from '../../core/goals/state.ts';
import type { GoalState } from '../../core/goals/state.ts';
import type { JsonObject } from '../../core/json.ts';
import { isUnderWay } from '../../core/runs/state.ts';
import type { GoalContext } from '../../core/runs/state.ts';
import { yieldIfBusy } from '../../store/time-slice.ts';
import type { Queries, Transaction } from '../../store/transaction.ts';
import { ageApproval, withdrawApproval } from '../approvals/record.ts';
import type { PublishedVersion } from '../orchestrations/published.ts';
import { actOnRun } from '../runs/control.ts';
import type { Tenant } from '../tenant.ts';
import { cancelWaits } from '../waits/record.ts';
import { goalScope } from './scope.ts';
import { saveGoal } from './status.ts';

export const balancesOf = (from: Queries, goals: Pick<GoalState, 'id' | 'budget'>[]): Promise<Balance[]> =>
  goals.length === 0
    ? Promise.resolve([])
    : from.ledger.balances(goals.map(({ id, budget }) => ({ scope: 'goal', key: id, ...budget })));

/** One goal inside one transaction. `actor` is the member who asked, or null when the goal moves by itself. */
export class Course {
  readonly #loaded: GoalState;

  constructor(
    readonly tenant: Tenant,
    readonly tx: Transaction,
    readonly version: PublishedVersion,
    public goal: GoalState,
    readonly actor: string | null,
  ) {
    this.#loaded = goal;
  }

  change(change: Partial<GoalState>): void {
    this.goal = { ...this.goal, ...change };
  }

  nextSerial(): number {
    this.change({ serial: this.goal.serial + 1 });
    return this.goal.serial;
  }

  emit(type: string, data: JsonObject = {}, actor = this.actor): number {
    return this.tx.emit(`goal.${type}`, { actor, goal_id: this.goal.id }, { ...data, run_as: this.goal.created_by });
  }

  get context(): GoalContext {
    const { id, objective, hops: hop, node, budget, deadline_at, is_private, arrived_by: handoff_id } = this.goal;
    return { id, objective, hop, node, budget, deadline_at, is_private, handoff_id };
  }

  async scope(): Promise<Scope> {
    await yieldIfBusy();
    return shareBudget({ input: this.goal.input, ...(await goalScope(this.tx, this.context)) });
  }

  async spend(): Promise<SpendAgainstCaps> {
    const caps = (await balancesOf(this.tx, [this.goal])).map(standingOf);
    return { tokens: caps[0]?.tokens ?? 0, cost: caps[0]?.cost ?? 0, caps: caps.filter(isCapped) };
  }

  /** One of its approvals, as time has left it. */
  async approval(id: string): Promise<ApprovalState> {
    const [approval] = await this.tx.approvals.states([id]);
    if (!approval) throw new Error(`${id} is missing from the store.`);
    return ageApproval(this.tx, this.tenant.config, approval);
  }

  async leaving(): Promise<Handoff> {
    const handoff = await this.tx.handoffs.find(this.goal.leaving_by);
    if (!handoff) throw new Error(`The handoff of ${this.goal.id} is missing from the store.`);
    return handoff;
  }

  /** Leaves it for someone to say where it goes. */
  strand(reason: string): void {
    this.change({ stage: 'stranded', leaving_by: null, reason });
  }

  /** Pauses or resumes its run to match it. Call it when a hold begins or ends. */
  async alignRun(): Promise<void> {
    const run = this.goal.run_id === null ? undefined : await this.tx.runs.find(this.goal.run_id);
    if (!run?.goal || !isUnderWay(run.status)) return;
    if (isHeld(this.goal)) await actOnRun(this.tx, run, 'pause', this.actor);
    else await actOnRun(this.tx, { ...run, goal: this.context }, 'resume', this.actor);
  }

  /** Ends it, with its run, its waits, its handoff and its approvals. */
  async end(status: GoalEnding, reason: string | null, remedies: GoalState['remedies'] = []): Promise<void> {
    const { tx, actor } = this;
    const { id: goal_id, run_id, stage } = this.goal;
    const run = run_id === null ? undefined : await tx.runs.find(run_id);
    if (run && isUnderWay(run.status)) await actOnRun(tx, run, 'cancel', actor);
    await cancelWaits(tx, { goal_id }, actor);
    for (const { state } of await tx.approvals.pending({ goal_id })) {
      if (state.run_id === null)
        await withdrawApproval(tx, state.id, actor, `the goal has ${status === 'cancelled' ? 'been ' : ''}${status}`);
    }
    if (stage === 'crossing') await tx.handoffs.save({ ...(await this.leaving()), status: 'cancelled' });
    this.change({ status, reason, remedies, ended_at: tx.at, is_paused: false, raising: null });
  }

  save(): Promise<void> {
    return saveGoal(this.tx, this.#loaded, this.goal, this.actor);
  }
}
