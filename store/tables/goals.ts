import { sql } from 'kysely';
import type { Artifact } from '../../core/goals/artifacts.ts';
import type { GoalProjection } from '../../core/goals/projection.ts';
import type { GoalQuery, Handoff } from '../../core/goals/schema.ts';
import type { GoalState } from '../../core/goals/state.ts';
import { parseJson } from '../../core/json.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Page, PageQuery } from '../../core/pages.ts';
import { matching } from './filters.ts';
import { pageBy } from './pages.ts';
import { newestFirst } from './states.ts';
import { fromJson, Table, toJson } from './table.ts';

export interface GoalRows {
  goals: Record<'id' | 'orchestration' | 'created_by' | 'status' | 'state' | 'input', string> & {
    position: number;
    open: number;
  };
  handoffs: { id: string; goal_id: string; serial: number; state: string; artifact: string | null };
  goal_snapshots: { goal_id: string; seq: number; projection: string };
}

type StoredGoal = Omit<GoalState, 'input'>;

const columnsOf = ({ input, ...state }: GoalState) =>
  ({ status: state.status, open: Number(state.ended_at === null), state: JSON.stringify(state) }) as const;

export class Goals extends Table<'goals'> {
  protected readonly name = 'goals';

  add(goal: GoalState, position: number): Promise<void> {
    const { id, orchestration, created_by, input } = goal;
    return this.insert([{ id, position, orchestration, created_by, ...columnsOf(goal), input: JSON.stringify(input) }]);
  }

  async find(id: string): Promise<GoalState | undefined> {
    const row = await this.select().select(['state', 'input']).where('id', '=', id).executeTakeFirst();
    return row && { ...(parseJson(row.state) as StoredGoal), input: parseJson(row.input) as JsonObject };
  }

  async getPosition(id: string): Promise<number> {
    return (await this.select().select('position').where('id', '=', id).executeTakeFirstOrThrow()).position;
  }

  async save(goal: GoalState): Promise<void> {
    await this.update().set(columnsOf(goal)).where('id', '=', goal.id).execute();
  }

  list({ limit, cursor, ...filter }: GoalQuery & { created_by?: string }): Promise<Page<StoredGoal>> {
    return newestFirst(this.select().where(matching(filter)), { limit, cursor });
  }

  async openIds(): Promise<string[]> {
    return (await this.select().select('id').where('open', '=', sql.lit(1)).execute()).map(({ id }) => id);
  }
}

const toHandoff = (row: { state: string; artifact: string | null }): Handoff => ({
  ...(parseJson(row.state) as Handoff),
  artifact: (fromJson(row.artifact) ?? null) as Artifact | null,
});

export class Handoffs extends Table<'handoffs'> {
  protected readonly name = 'handoffs';

  add({ artifact, ...state }: Handoff, serial: number): Promise<void> {
    const { id, goal_id } = state;
    return this.insert([
      { id, goal_id, serial, state: JSON.stringify(state), artifact: toJson(artifact ?? undefined) },
    ]);
  }

  async find(id: string | null): Promise<Handoff | undefined> {
    const row =
      id === null
        ? undefined
        : await this.select().select(['state', 'artifact']).where('id', '=', id).executeTakeFirst();
    return row && toHandoff(row);
  }

  /** Its artifact never changes. */
  async save({ artifact, ...state }: Handoff): Promise<void> {
    await this.update()
      .set({ state: JSON.stringify(state) })
      .where('id', '=', state.id)
      .execute();
  }

  /** Oldest first. */
  list(goal_id: string, page: PageQuery, onlyWithArtifacts = false): Promise<Page<Handoff>> {
    const query = this.select().select(['serial', 'state', 'artifact']).where('goal_id', '=', goal_id);
    return pageBy(
      onlyWithArtifacts ? query.where('artifact', 'is not', null) : query,
      ['serial', 'asc'],
      page,
      toHandoff,
    );
  }
}

export class GoalSnapshots extends Table<'goal_snapshots'> {
  protected readonly name = 'goal_snapshots';

  add(goal_id: string, projection: GoalProjection): Promise<void> {
    const row = { goal_id, seq: projection.cursor, projection: JSON.stringify(projection) };
    return this.insert([row], { key: ['goal_id', 'seq'], columns: ['projection'] });
  }

  async latest(goal_id: string, upTo: number): Promise<GoalProjection | undefined> {
    const query = this.select().select('projection').where('goal_id', '=', goal_id).where('seq', '<=', upTo);
    const row = await query.orderBy('seq', 'desc').limit(1).executeTakeFirst();
    return row && (parseJson(row.projection) as GoalProjection);
  }
}
