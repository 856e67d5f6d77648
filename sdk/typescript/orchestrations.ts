import type { Validation } from '../../core/orchestrations/problems.ts';
import type {
  Comparison,
  ComparisonQuery,
  DryRun,
  DryRunRequest,
  OrchestrationDraft,
  OrchestrationQuery,
  OrchestrationSummary,
  OrchestrationVersion,
  ReferenceReport,
  SavedOrchestration,
  VersionSummary,
} from '../../core/orchestrations/records.ts';
import type { Orchestration } from '../../core/orchestrations/schema.ts';
import type { Page, PageQuery } from '../../core/pages.ts';
import { path } from './transport.ts';
import type { ConditionalOptions, Transport } from './transport.ts';

export type { GraphProblem, Validation } from '../../core/orchestrations/problems.ts';
export type { Edge, Node, Orchestration } from '../../core/orchestrations/schema.ts';
export type { Comparison, ConditionalOptions, DryRun, OrchestrationDraft, OrchestrationVersion, ReferenceReport };

/** A definition is an object, or the text of a YAML or JSON file. */
export const orchestrationsApi = (http: Transport) => ({
  save: (name: string, body: Orchestration | string, options?: ConditionalOptions): Promise<SavedOrchestration> =>
    http.json('PUT', path`/orchestrations/${name}`, { body, ...options }),
  get: (name: string): Promise<OrchestrationDraft> => http.json('GET', path`/orchestrations/${name}`),
  list: (query?: Partial<OrchestrationQuery>): Promise<Page<OrchestrationSummary>> =>
    http.json('GET', '/orchestrations', { query }),
  /** Checks a definition without saving it. */
  check: (body: Orchestration | string): Promise<Validation> => http.json('POST', '/orchestration-checks', { body }),
  validate: (name: string): Promise<Validation> => http.json('POST', path`/orchestrations/${name}/validate`),
  publish: (name: string, options?: ConditionalOptions): Promise<OrchestrationVersion> =>
    http.json('POST', path`/orchestrations/${name}/publish`, options),
  dryRun: (name: string, body: DryRunRequest): Promise<DryRun> =>
    http.json('POST', path`/orchestrations/${name}/dry-run`, { body }),
  archive: (name: string, options?: ConditionalOptions): Promise<OrchestrationDraft> =>
    http.json('POST', path`/orchestrations/${name}/archive`, options),
  restore: (name: string, options?: ConditionalOptions): Promise<OrchestrationDraft> =>
    http.json('POST', path`/orchestrations/${name}/restore`, options),
  staleReferences: (name: string, version?: number): Promise<ReferenceReport> =>
    http.json('GET', path`/orchestrations/${name}/stale-references`, { query: { version } }),
  refreshReferences: (name: string, options?: ConditionalOptions): Promise<OrchestrationDraft> =>
    http.json('POST', path`/orchestrations/${name}/refresh-references`, options),
  versions: (name: string, query?: Partial<PageQuery>): Promise<Page<VersionSummary>> =>
    http.json('GET', path`/orchestrations/${name}/versions`, { query }),
  version: (name: string, version: number): Promise<OrchestrationVersion> =>
    http.json('GET', path`/orchestrations/${name}/versions/${String(version)}`),
  compare: (name: string, query?: ComparisonQuery): Promise<Comparison> =>
    http.json('GET', path`/orchestrations/${name}/compare`, { query }),
});
