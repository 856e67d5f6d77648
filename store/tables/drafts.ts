import { sql } from 'kysely';
import type { Destination } from '../../core/chat/posts.ts';
import { isOpen } from '../../core/drafts/schema.ts';
import type { DraftQuery, DraftState } from '../../core/drafts/schema.ts';
import type { Page } from '../../core/pages.ts';
import type { PlannerQuery, PlanState } from '../../core/planner/schema.ts';
import type { Db } from '../schema.ts';
import { newestFirst, statesOf } from './states.ts';
import { Table } from './table.ts';

export interface DraftRows {
  drafts: { id: string; position: number; platform: string; requested_by: string; open: number; state: string };
  plans: { id: string; position: number; status: string; requested_by: string; state: string };
  automation_homes: { automation: string; destination: Destination };
}

class Plans extends Table<'plans'> {
  protected readonly name = 'plans';

  add(plan: PlanState, position: number): Promise<void> {
    const { id, status, requesting_actor: requested_by } = plan;
    return this.insert([{ id, position, status, requested_by, state: JSON.stringify(plan) }]);
  }

  async save(plan: PlanState): Promise<void> {
    await this.update()
      .set({ status: plan.status, state: JSON.stringify(plan) })
      .where('id', '=', plan.id)
      .execute();
  }

  async find(id: string): Promise<PlanState | undefined> {
    return (await statesOf<PlanState>(this.select().where('id', '=', id)))[0];
  }

  list({ status, requested_by, ...page }: PlannerQuery & { requested_by?: string }): Promise<Page<PlanState>> {
    return newestFirst(
      this.select().where((eb) => eb.and({ status, requested_by })),
      page,
    );
  }

  async openIds(): Promise<string[]> {
    return (await this.select().select('id').where('status', '=', 'planning').execute()).map(({ id }) => id);
  }
}

/** The chat in which an automation was made, to which it reports. */
class Homes extends Table<'automation_homes'> {
  protected readonly name = 'automation_homes';

  add(automation: string, destination: Destination): Promise<void> {
    return this.insert([{ automation, destination }]);
  }

  async of(automation: string): Promise<Destination | undefined> {
    const row = await this.select().select('destination').where('automation', '=', automation).executeTakeFirst();
    return row?.destination;
  }
}

const columnsOf = (draft: DraftState) => ({ open: Number(isOpen(draft)), state: JSON.stringify(draft) });

export class Drafts extends Table<'drafts'> {
  protected readonly name = 'drafts';
  readonly plans: Plans;
  readonly homes: Homes;

  constructor(db: Db, tenant_id: string) {
    super(db, tenant_id);
    this.plans = new Plans(db, tenant_id);
    this.homes = new Homes(db, tenant_id);
  }

  add(draft: DraftState, position: number): Promise<void> {
    const { id, origin, requested_by } = draft;
    return this.insert([{ id, position, platform: origin.platform, requested_by, ...columnsOf(draft) }]);
  }

  async save(draft: DraftState): Promise<void> {
    await this.update().set(columnsOf(draft)).where('id', '=', draft.id).execute();
  }

  async find(id: string): Promise<DraftState | undefined> {
    return (await statesOf<DraftState>(this.select().where('id', '=', id)))[0];
  }

  pending({ platform, requested_by, ...page }: DraftQuery): Promise<Page<DraftState>> {
    const open = this.select().where('open', '=', sql.lit(1));
    return newestFirst(
      open.where((eb) => eb.and({ platform, requested_by })),
      page,
    );
  }

  async openIds(): Promise<string[]> {
    return (await this.select().select('id').where('open', '=', sql.lit(1)).execute()).map(({ id }) => id);
  }
}
