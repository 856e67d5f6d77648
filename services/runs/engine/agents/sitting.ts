import { journalOf } from '../../../../core/agents/journal.ts';
import type { AgentState, Entry } from '../../../../core/agents/journal.ts';
import type { AgentSpec } from '../../../../core/agents/schema.ts';
import type { CompiledStep } from '../../../../core/automations/compile.ts';
import type { Json } from '../../../../core/json.ts';
import type { Setback } from '../../../../core/runs/schema.ts';
import type { StepState } from '../../../../core/runs/state.ts';
import { timestamp } from '../../../../core/time.ts';
import type { StepRecord } from '../../../../store/tables/steps.ts';
import type { Progress } from '../progress.ts';
import type { Stretch } from '../stretch.ts';

/** One agent at work, from its prompt to its answer: its own state, and its journal. */
export class Sitting {
  readonly progress: Progress;
  readonly journal: string;
  /** Set once the model has given its final answer. */
  result?: Json;

  constructor(
    readonly stretch: Stretch,
    readonly step: CompiledStep,
    readonly spec: AgentSpec,
    public state: StepState & { agent: AgentState },
  ) {
    this.progress = stretch.progress;
    this.journal = journalOf(state);
  }

  /** The step as its entries meet it. Their setbacks are news for the model; only a person's "no" is the step's. */
  get entryStep(): CompiledStep {
    const own = { if: undefined, check: undefined, rework_path: [], url_is_supplied: true };
    return { ...this.step, ...own, on_error: 'continue', on_expire: 'continue', is_stopped: !!this.state.agent.stop };
  }

  liveEntries(): StepState[] {
    return [...(this.progress.items.get(this.journal)?.values() ?? [])];
  }

  /** Only what has been committed. */
  read(columns: ('args' | 'result')[], only?: StepState): Promise<StepRecord[]> {
    const { tenant, run } = this.progress;
    return tenant.store.read.steps.items(run.id, this.journal, columns, only && { after: only.item - 1, limit: 1 });
  }

  change(change: Partial<AgentState>, status = this.state.status): void {
    this.state = { ...this.state, status, agent: { ...this.state.agent, ...change } };
    this.progress.put(this.state);
  }

  append(entry: Entry, more: Partial<StepState> = {}, values?: { args?: Json; result?: Json }): void {
    const item = this.state.agent.length;
    const started_at = timestamp(Date.now());
    this.progress.put(
      { step_id: this.journal, item, status: 'pending', attempts: 0, entry, started_at, ...more },
      values,
    );
    this.change({ length: item + 1 });
  }

  tell(text: string): void {
    this.append({ kind: 'prompt' }, { status: 'succeeded' }, { result: text });
  }

  /** The step ends this way once its writes under way have. */
  stop(status: Setback, error: string): void {
    if (!this.state.agent.stop) this.change({ stop: { status, error } });
  }
}
