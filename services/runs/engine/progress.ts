import { ownerOf } from '../../../core/agents/journal.ts';
import { dueAt } from '../../../core/approvals/lifecycle.ts';
import type { ApprovalState } from '../../../core/approvals/schema.ts';
import type { CompiledAutomation, CompiledStep } from '../../../core/automations/compile.ts';
import { sum } from '../../../core/budgets/rules.ts';
import { shareBudget } from '../../../core/expressions/budget.ts';
import type { Scope } from '../../../core/expressions/cel.ts';
import type { Farewell } from '../../../core/goals/state.ts';
import { own, tooLarge } from '../../../core/json.ts';
import type { Json, JsonObject } from '../../../core/json.ts';
import { LIMITS } from '../../../core/limits.ts';
import { getResultBytes, isLive, WHOLE_STEP } from '../../../core/runs/state.ts';
import type { RunState, StepState } from '../../../core/runs/state.ts';
import type { StepRecord } from '../../../store/tables/steps.ts';
import { yieldIfBusy } from '../../../store/time-slice.ts';
import type { Transaction } from '../../../store/transaction.ts';
import { ageApproval } from '../../approvals/record.ts';
import { compiledVersion } from '../../automations/versions.ts';
import { goalScope } from '../../goals/scope.ts';
import type { Tenant } from '../../tenant.ts';
import { passTurn } from '../../triggers/concurrency.ts';

/** Someone else changed the run after it was loaded. Nothing was stored; load it again. */
export class Overtaken extends Error {}

/** Reading one throws, so that the refusal fails the step or the output as any error in an expression does. */
function createUnreadableResults(step_ids: string[]): JsonObject {
  const get = (): never => {
    throw tooLarge('The total of the results that it reads', LIMITS.scope_bytes);
  };
  return Object.defineProperties({}, Object.fromEntries(step_ids.map((id) => [id, { get, enumerable: true }])));
}

/** A working copy of one run. Changes gather in memory and reach the store together, in `commit`. */
export class Progress {
  /** Whole steps, by id. A step that has not started has none. */
  readonly steps = new Map<string, StepState>();
  /** The unfinished items of each loop, in order. */
  readonly items = new Map<string, Map<number, StepState>>();
  readonly approvals = new Map<string, ApprovalState & { args?: JsonObject }>();
  /** The logical writes whose ledger entries the next commit changes. */
  readonly uncommittedWrites = new Set<string>();
  /** The latest state of each step, item and journal entry that has changed since the run was loaded. */
  readonly updatedStates = new Map<string, StepState>();
  /** Counts changes, so that a caller can tell when a pass made none. */
  changes = 0;
  /** Set when a change should not wait for the end of the stretch. */
  urgent = false;
  output?: Json;
  farewell?: Farewell;
  #ofGoal?: Promise<Scope>;
  #stored: RunState;
  readonly #outcomes: Record<string, string> = {};
  readonly #results = new Map<string, Json>();
  readonly #lists = new Map<string, Json[]>();
  readonly #changed = new Map<string, StepRecord & { isNews: boolean }>();
  readonly #endedPrefixes = new Map<CompiledStep[], number>();
  #removed: string[] = [];
  #deeds: ((tx: Transaction) => unknown)[] = [];

  private constructor(
    readonly tenant: Tenant,
    public run: RunState,
    readonly automation: CompiledAutomation,
    private readonly mayCommit?: Promise<void>,
  ) {
    this.#stored = run;
    for (const { id } of automation.steps) this.#outcomes[id] = 'pending';
  }

  static async load(tenant: Tenant, run_id: string, mayCommit?: Promise<void>): Promise<Progress | undefined> {
    const { read } = tenant.store;
    const run = await read.runs.find(run_id);
    if (!run?.open) return undefined;
    const progress = new Progress(tenant, run, await compiledVersion(tenant, run.automation, run.version), mayCommit);
    const states = run.revision === 0 ? [] : await read.steps.inPlay(run_id);
    for (const state of states.sort((a, b) => a.item - b.item)) progress.#hold(state);
    await progress.#loadApprovals(states.flatMap((state) => (isLive(state) && state.approval_id) || []));
    return progress;
  }

  async #loadApprovals(ids: string[]): Promise<void> {
    const { store, config } = this.tenant;
    const found = await store.read.approvals.states(ids);
    const due = found
      .filter((approval) => approval.status === 'pending' && dueAt(approval) <= Date.now())
      .map(({ id }) => id);
    if (due.length > 0) {
      await store.write(async (tx) => {
        for (const approval of await tx.approvals.states(due)) found.push(await ageApproval(tx, config, approval));
      });
    }
    for (const approval of found) this.approvals.set(approval.id, approval);
    const edits = found.flatMap(({ superseded_by }) => superseded_by ?? []);
    if (edits.length > 0) await this.#loadApprovals(edits);
  }

  #hold(state: StepState): void {
    if (state.item === WHOLE_STEP) {
      this.steps.set(state.step_id, state);
      this.#outcomes[state.step_id] = state.status;
      return;
    }
    const items = this.items.get(state.step_id) ?? new Map<number, StepState>();
    this.items.set(state.step_id, items);
    if (isLive(state)) items.set(state.item, state);
    else items.delete(state.item);
  }

  /** The steps and items that are under way, leaving out the loops and agents that hold them. */
  liveUnits(): StepState[] {
    const whole = [...this.steps.values()].filter((state) => isLive(state) && !state.loop);
    return [...whole, ...[...this.items.values()].flatMap((items) => [...items.values()])].filter(
      ({ agent }) => !agent,
    );
  }

  hasEnded(step_id: string): boolean {
    const state = this.steps.get(step_id);
    return state !== undefined && !isLive(state);
  }

  /** How many steps at the top of a list have ended. */
  endedPrefix(steps: CompiledStep[]): number {
    let count = this.#endedPrefixes.get(steps) ?? 0;
    while (this.hasEnded(steps[count]?.id ?? '')) count++;
    this.#endedPrefixes.set(steps, count);
    return count;
  }

  put(state: StepState, values: { args?: Json; result?: Json } = {}): void {
    const { step_id, item } = state;
    const key = `${step_id} ${item}`;
    const before = item === WHOLE_STEP ? this.steps.get(step_id) : this.items.get(step_id)?.get(item);
    const earlier = this.#changed.get(key);
    const isNews = (earlier?.isNews ?? false) || before?.status !== state.status || before.attempts !== state.attempts;
    this.#changed.set(key, { state, args: values.args ?? earlier?.args, result: values.result, isNews });
    if (item === WHOLE_STEP && !isLive(state)) this.#results.set(step_id, values.result ?? null);
    if (state.loop && values.args) this.#lists.set(step_id, values.args as Json[]);
    this.#hold(state);
    this.updatedStates.set(key, state);
    this.changes++;
  }

  /** Makes steps as if they had never started. */
  async forget(step_ids: string[]): Promise<void> {
    for (const id of step_ids) {
      for (const held of [this.steps, this.#results, this.#lists]) held.delete(id);
      this.#outcomes[id] = 'pending';
    }
    this.#endedPrefixes.clear();
    this.#removed = step_ids;
    await this.commit();
  }

  changeRun(change: Partial<RunState>): void {
    this.run = { ...this.run, ...change };
    this.changes++;
  }

  /** Adds to the next commit, and brings that commit forward. */
  alsoCommit(deed: (tx: Transaction) => unknown): void {
    this.#deeds.push(deed);
    this.urgent = true;
  }

  /** What expressions see. Of earlier results, only those that they name are loaded. */
  async scope(reads: string[], step?: CompiledStep, item = WHOLE_STEP): Promise<Scope & { steps: JsonObject }> {
    const { id, automation, version, requested_by, started_at, input, error, feedback, goal } = this.run;
    const { steps: table } = this.tenant.store.read;
    const isTooLarge =
      reads.reduce((bytes, step_id) => bytes + getResultBytes(this.steps.get(step_id)), 0) > LIMITS.scope_bytes;
    const missing = isTooLarge ? [] : reads.filter((step_id) => !this.#results.has(step_id));
    for (const { state, result = null } of missing.length > 0 ? await table.wholeSteps(id, ['result'], missing) : []) {
      if (this.hasEnded(state.step_id)) this.#results.set(state.step_id, result);
    }
    await yieldIfBusy();
    const scope = shareBudget({
      input,
      steps: isTooLarge
        ? createUnreadableResults(reads)
        : Object.fromEntries(reads.map((step_id) => [step_id, this.#results.get(step_id) ?? null])),
      outcomes: this.#outcomes,
      run: { id, automation, version, requested_by, started_at },
      ...(goal ? await (this.#ofGoal ??= goalScope(this.tenant.store.read, goal)) : { goal: null, artifact: null }),
      feedback: (step && own(feedback, step.id)) ?? '',
      error: error && { step: error.step, message: error.message },
    });
    if (!step || item === WHOLE_STEP) return scope;
    if (!this.#lists.has(step.id))
      this.#lists.set(step.id, (await table.wholeSteps(id, ['args'], [step.id]))[0]?.args as Json[]);
    return Object.assign(scope, { item: this.#lists.get(step.id)?.[item], index: BigInt(item) });
  }

  async commit(): Promise<void> {
    await this.mayCommit;
    this.urgent = false;
    if (this.run.status === 'running' || this.run.status === 'waiting') {
      const units = this.liveUnits();
      const status = units.length > 0 && units.every((state) => this.#isParked(state)) ? 'waiting' : 'running';
      if (status !== this.run.status) this.run = { ...this.run, status };
    }
    const [run, records, removed, deeds] = [this.run, [...this.#changed.values()], this.#removed, this.#deeds];
    if (run === this.#stored && records.length + removed.length + deeds.length === 0) return;

    const about = { run_id: run.id, goal_id: run.goal_id };
    this.run = await this.tenant.store.write(async (tx) => {
      const saved = await tx.runs.save(run, this.output, this.farewell);
      if (!saved) throw new Overtaken();
      await tx.steps.save(run.id, records);
      await tx.steps.remove(run.id, removed);
      for (const { state, isNews } of records) {
        const { status, attempts, approval_id, entry } = state;
        const { step_id, item } = ownerOf(state);
        if (!isNews || entry?.kind === 'prompt') continue;
        const data = { step_id, attempts, ...(item !== WHOLE_STEP && { item }), ...(entry && { entry: state.item }) };
        tx.emit(
          `${entry?.kind ?? 'step'}.${status}`,
          { ...about, approval_id },
          entry?.kind === 'call' ? { ...data, tool: entry.tool } : data,
        );
      }
      for (const step_id of removed) tx.emit('step.pending', about, { step_id, attempts: 0 });
      const spent = sum(run.spend, { tokens: -this.#stored.spend.tokens, cost: -this.#stored.spend.cost });
      if (spent.tokens > 0) tx.emit('budget.spent', about, spent);
      for (const deed of deeds) await deed(tx);
      if (run.status !== this.#stored.status) tx.emit(`run.${run.status}`, about);
      // A cancelled run keeps its concurrency key until its claimed writes have ended, which is no event.
      if (!run.open && this.automation.definition.concurrency) await passTurn(tx, run.id);
      return saved;
    });
    this.#stored = this.run;
    this.#changed.clear();
    this.uncommittedWrites.clear();
    [this.#removed, this.#deeds] = [[], []];
  }

  #isParked({ status, step_id, wait_id, approval_id = '' }: StepState): boolean {
    // A retry reopens steps and items as pending, and may run a step that they need again.
    if (status === 'pending')
      return this.automation.steps.some(
        ({ id, needs }) => id === step_id && !needs.every((need) => this.hasEnded(need)),
      );
    return status === 'waiting' && (wait_id !== undefined || this.approvals.get(approval_id)?.status === 'pending');
  }
}
