import { sql } from 'kysely';
import type { Outcome } from '../../core/calls/outcome.ts';
import { parseJson } from '../../core/json.ts';
import type { Json } from '../../core/json.ts';
import { DISCARDED_STEP, isLive, WHOLE_STEP } from '../../core/runs/state.ts';
import type { CallRef, StepState } from '../../core/runs/state.ts';
import { parseJsonInSlices } from '../sliced-json.ts';
import { yieldIfBusy, yieldToPendingIo } from '../time-slice.ts';
import { fromJson, Table, toJson } from './table.ts';
import type { Row } from './table.ts';

/** `args` is a loop's list of items when the step is a whole loop. */
export interface StepRecord {
  state: StepState;
  args?: Json;
  result?: Json;
}

const KEY = ['run_id', 'step_id', 'item'] as const;
export interface StoredCall {
  ref: CallRef;
  claim: NonNullable<StepState['call']>;
  has_outcome: boolean;
}

/** Past this many characters of values, a query's rows are not all processed in one turn of the event loop. */
const LARGE_TEXT_LENGTH = 256 * 1024;

const CHANGING = ['in_play', 'call_id', 'state', 'outcome', 'result'] as const;

async function parseRecords(rows: (Pick<Row<'steps'>, 'state'> & Partial<Row<'steps'>>)[]): Promise<StepRecord[]> {
  const records: StepRecord[] = [];
  let parsedLength = 0;
  for (const { state, args = null, result = null } of rows) {
    if ((parsedLength += (args?.length ?? 0) + (result?.length ?? 0)) > LARGE_TEXT_LENGTH) await yieldIfBusy();
    records.push({
      state: parseJson(state) as StepState,
      args: fromJson(args) as Json | undefined,
      result: result === null ? undefined : ((await parseJsonInSlices(result)) as Json),
    });
  }
  return records;
}

export class Steps extends Table<'steps'> {
  protected readonly name = 'steps';

  /** Every whole step and each loop's unfinished items: what moving a run on needs, however long its loops are. */
  async inPlay(run_id: string): Promise<StepState[]> {
    const rows = await this.select()
      .select('state')
      .where('run_id', '=', run_id)
      .where('in_play', '=', sql.lit(1))
      .execute();
    return rows.map((row) => parseJson(row.state) as StepState);
  }

  async wholeSteps(run_id: string, columns: ('args' | 'result')[], step_ids?: string[]): Promise<StepRecord[]> {
    let query = this.select()
      .select(['state', ...columns])
      .where('run_id', '=', run_id)
      .where('item', '=', WHOLE_STEP);
    query = step_ids ? query.where('step_id', 'in', step_ids) : query.where('in_play', '=', sql.lit(1));
    return parseRecords(await query.execute());
  }

  async items(
    run_id: string,
    step_id: string,
    columns: ('args' | 'result')[],
    page?: { after: number; limit: number },
  ): Promise<StepRecord[]> {
    const query = this.select()
      .select(['state', ...columns])
      .where('run_id', '=', run_id)
      .where('step_id', '=', step_id)
      .where('item', '>', page?.after ?? WHOLE_STEP)
      .orderBy('item');
    return parseRecords(await (page ? query.limit(page.limit) : query).execute());
  }

  /** Every step, item and journal entry of a run. */
  async listStates(run_id: string): Promise<StepState[]> {
    return (await this.select().select('state').where('run_id', '=', run_id).execute()).map(
      (row) => parseJson(row.state) as StepState,
    );
  }

  /** The copies that retries kept of these steps. */
  async listDiscarded(run_id: string, columns: ('args' | 'result')[], step_ids: string[]): Promise<StepRecord[]> {
    if (step_ids.length === 0) return [];
    const query = this.select()
      .select(['state', ...columns])
      .where('run_id', '=', run_id);
    return parseRecords(await query.where('step_id', 'in', step_ids).where('item', '=', DISCARDED_STEP).execute());
  }

  /** A record without `args` keeps those that are stored. */
  async save(run_id: string, records: StepRecord[]): Promise<void> {
    const rows = records.map(({ state, args, result }) => ({
      run_id,
      step_id: state.step_id,
      item: state.item,
      in_play: Number(state.item === WHOLE_STEP || isLive(state)),
      call_id: state.call?.id ?? null,
      state: JSON.stringify(state),
      outcome: null,
      args: toJson(args),
      result: toJson(result),
    }));
    // Serializing, inserting and committing a large result each get a turn of the event loop.
    const isLarge = rows.some(({ result }) => (result?.length ?? 0) > LARGE_TEXT_LENGTH);
    if (isLarge) await yieldToPendingIo();
    await this.insert(
      rows.filter(({ args }) => args !== null),
      { key: [...KEY], columns: [...CHANGING, 'args'] },
    );
    await this.insert(
      rows.filter(({ args }) => args === null),
      { key: [...KEY], columns: [...CHANGING] },
    );
    if (isLarge) await yieldToPendingIo();
  }

  async remove(run_id: string, step_ids: string[]): Promise<void> {
    if (step_ids.length > 0)
      await this.delete()
        .where('run_id', '=', run_id)
        .where('step_id', 'in', step_ids)
        .where('item', '>=', WHOLE_STEP)
        .execute();
  }

  /** Does nothing if the step has moved on from that call. */
  async recordOutcome(run_id: string, call: CallRef, outcome: Outcome): Promise<void> {
    await this.update()
      .set({ outcome: JSON.stringify(outcome) })
      .where((eb) => eb.and({ run_id, ...call }))
      .execute();
  }

  /** The calls of `run_id` that are in flight, or whose outcome the run has not consumed. */
  async listCalls(run_id: string): Promise<StoredCall[]> {
    const rows = await this.select()
      .select((eb) => ['state', eb('outcome', 'is not', null).as('has_outcome')])
      .where('run_id', '=', run_id)
      .where('in_play', '=', sql.lit(1))
      .where('call_id', 'is not', null)
      .execute();
    return rows.flatMap(({ state, has_outcome }) => {
      const { step_id, item, call } = parseJson(state) as StepState;
      return call ? { ref: { step_id, item, call_id: call.id }, claim: call, has_outcome: Boolean(has_outcome) } : [];
    });
  }

  async findCall(run_id: string, call: CallRef): Promise<{ state: StepState; outcome?: Outcome } | undefined> {
    const row = await this.select()
      .select(['state', 'outcome'])
      .where((eb) => eb.and({ run_id, ...call }))
      .executeTakeFirst();
    if (!row) return undefined;
    const outcome = row.outcome === null ? undefined : ((await parseJsonInSlices(row.outcome)) as Outcome);
    return { state: parseJson(row.state) as StepState, outcome };
  }
}
