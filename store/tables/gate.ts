import { sql } from 'kysely';
import type { GateCall, Stage } from '../../core/gate/calls.ts';
import { parseJson } from '../../core/json.ts';
import type { Json } from '../../core/json.ts';
import { fromJson, Table, toJson } from './table.ts';

export interface GateRows {
  gate_calls: {
    id: string;
    /** What a retry is known by. Null once the same request has become a new call. */
    request_hash: string | null;
    source: GateCall['source'];
    member: string;
    approval_id: string;
    write_id: string | null;
    open: number;
    stage: string;
    result: string | null;
  };
}

const columnsOf = ({ approval_id, stage }: GateCall) => ({
  approval_id,
  open: Number(stage.is !== 'ended'),
  stage: JSON.stringify(stage),
});

export class GateCalls extends Table<'gate_calls'> {
  protected readonly name = 'gate_calls';

  /** It takes the request over from any earlier call. */
  async add(call: GateCall, request_hash: string): Promise<void> {
    await this.update().set({ request_hash: null }).where('request_hash', '=', request_hash).execute();
    await this.insert([{ ...call, request_hash, result: null, ...columnsOf(call) }]);
  }

  async find(by: 'id' | 'request_hash' | 'approval_id', value: string): Promise<GateCall | undefined> {
    const row = await this.select()
      .select(['id', 'source', 'member', 'approval_id', 'write_id', 'stage'])
      .where(by, '=', value)
      .executeTakeFirst();
    return row && { ...row, stage: parseJson(row.stage) as Stage };
  }

  async save(call: GateCall): Promise<void> {
    await this.update().set(columnsOf(call)).where('id', '=', call.id).execute();
  }

  async countOpen(member: string): Promise<number> {
    const { count } = await this.select()
      .select(sql<number>`count(*)`.as('count'))
      .where('member', '=', member)
      .where('open', '=', sql.lit(1))
      .executeTakeFirstOrThrow();
    return count;
  }

  async result(id: string): Promise<Json | undefined> {
    const row = await this.select().select('result').where('id', '=', id).executeTakeFirst();
    return fromJson(row?.result ?? null) as Json | undefined;
  }

  async keepResult(id: string, result: Json): Promise<void> {
    await this.update()
      .set({ result: toJson(result) })
      .where('id', '=', id)
      .execute();
  }

  async eraseResult(id: string): Promise<void> {
    await this.erase('result').where('id', '=', id).execute();
  }
}
