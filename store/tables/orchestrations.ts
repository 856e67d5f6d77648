import { parseJson } from '../../core/json.ts';
import type {
  OrchestrationDraft,
  OrchestrationQuery,
  OrchestrationSummary,
  OrchestrationVersion,
  VersionSummary,
} from '../../core/orchestrations/records.ts';
import type { Page, PageQuery } from '../../core/pages.ts';
import type { Db } from '../schema.ts';
import { pageBy } from './pages.ts';
import { Table } from './table.ts';

/** The content, which may be large, is kept apart from the summary, so that lists do not load it. */
interface Halves {
  summary: string;
  content: string;
}

export interface OrchestrationRows {
  orchestrations: Halves & { name: string; status: string; created_by: string };
  orchestration_versions: Halves & { name: string; version: number };
}

const joined = (row: Halves | undefined): unknown =>
  row && { ...(parseJson(row.summary) as object), ...(parseJson(row.content) as object) };

export class Orchestrations extends Table<'orchestrations'> {
  protected readonly name = 'orchestrations';
  readonly versions: Versions;

  constructor(db: Db, tenant_id: string) {
    super(db, tenant_id);
    this.versions = new Versions(db, tenant_id);
  }

  /** The owner is written once. */
  save({ definition, pins, source, ...summary }: OrchestrationDraft): Promise<void> {
    const { name, status, created_by } = summary;
    const halves = { summary: JSON.stringify(summary), content: JSON.stringify({ definition, pins, source }) };
    return this.insert([{ name, status, created_by, ...halves }], {
      key: ['name'],
      columns: ['status', 'summary', 'content'],
    });
  }

  async find(name: string): Promise<OrchestrationDraft | undefined> {
    const row = await this.select().select(['summary', 'content']).where('name', '=', name).executeTakeFirst();
    return joined(row) as OrchestrationDraft | undefined;
  }

  async summary(name: string): Promise<OrchestrationSummary | undefined> {
    const row = await this.select().select('summary').where('name', '=', name).executeTakeFirst();
    return row && (parseJson(row.summary) as OrchestrationSummary);
  }

  list({ status, ...page }: OrchestrationQuery, created_by?: string): Promise<Page<OrchestrationSummary>> {
    const query = this.select()
      .select(['name', 'summary'])
      .where((eb) => eb.and({ status, created_by }));
    return pageBy(query, ['name', 'asc'], page, ({ summary }) => parseJson(summary) as OrchestrationSummary);
  }
}

/** A version is added, and never changed. */
class Versions extends Table<'orchestration_versions'> {
  protected readonly name = 'orchestration_versions';

  add({ definition, pins, ...summary }: OrchestrationVersion): Promise<void> {
    const { name, version } = summary;
    return this.insert([
      { name, version, summary: JSON.stringify(summary), content: JSON.stringify({ definition, pins }) },
    ]);
  }

  async find(name: string, version: number): Promise<OrchestrationVersion | undefined> {
    const row = await this.select()
      .select(['summary', 'content'])
      .where('name', '=', name)
      .where('version', '=', version)
      .executeTakeFirst();
    return joined(row) as OrchestrationVersion | undefined;
  }

  /** Newest first. */
  list(name: string, page: PageQuery): Promise<Page<VersionSummary>> {
    const query = this.select().select(['version', 'summary']).where('name', '=', name);
    return pageBy(query, ['version', 'desc'], page, ({ summary }) => parseJson(summary) as VersionSummary);
  }
}
