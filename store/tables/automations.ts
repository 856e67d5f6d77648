import type { SelectQueryBuilder } from 'kysely';
import type { Automation, AutomationSummary, AutomationVersion } from '../../core/automations/schema.ts';
import { parseJson } from '../../core/json.ts';
import { isReserved, RESERVED } from '../../core/names.ts';
import { toPage } from '../../core/pages.ts';
import type { Page } from '../../core/pages.ts';
import type { Tables } from '../schema.ts';
import { Table } from './table.ts';

type Versions = SelectQueryBuilder<Tables, 'automations', { name: string; version: number }>;

const SUMMARY = ['name', 'version', 'created_by', 'created_at'] as const;

const toVersion = (row: AutomationSummary & { definition: string }): AutomationVersion => ({
  ...row,
  definition: parseJson(row.definition) as Automation,
});

export class Automations extends Table<'automations'> {
  protected readonly name = 'automations';

  add({ definition, ...summary }: AutomationVersion, hash: string): Promise<void> {
    return this.insert([{ ...summary, hash, definition: JSON.stringify(definition) }]);
  }

  async latest(name: string): Promise<{ version: number; hash: string } | undefined> {
    if (isReserved(name)) return undefined;
    return this.select()
      .select(['version', 'hash'])
      .where('name', '=', name)
      .orderBy('version', 'desc')
      .limit(1)
      .executeTakeFirst();
  }

  async find(name: string, version: number): Promise<AutomationVersion | undefined> {
    const row = await this.select()
      .select([...SUMMARY, 'definition'])
      .where('name', '=', name)
      .where('version', '=', version)
      .executeTakeFirst();
    return row && toVersion(row);
  }

  /** One query, because a graph may name thousands. */
  async latestOfEach(names: string[]): Promise<AutomationVersion[]> {
    if (names.length === 0) return [];
    const query = this.#summaries(this.#latestVersions().where('name', 'in', names));
    return (await query.select('definition').execute()).map(toVersion);
  }

  /** The latest version of each, by name. */
  async list(limit: number, after = ''): Promise<Page<AutomationSummary>> {
    const latest = this.#latestVersions()
      .where('name', '>', after)
      .orderBy('name')
      .limit(limit + 1);
    return toPage(await this.#summaries(latest).execute(), limit, (row) => row.name);
  }

  #latestVersions(): Versions {
    return this.select()
      .select(['name', (eb) => eb.fn.max('version').as('version')])
      .where('name', 'not like', `${RESERVED}%`)
      .groupBy('name');
  }

  #summaries(versions: Versions) {
    return this.select()
      .select(SUMMARY)
      .where((eb) => eb(eb.refTuple('name', 'version'), 'in', versions.$asTuple('name', 'version')))
      .orderBy('name');
  }
}
