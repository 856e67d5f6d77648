import { z } from 'zod';
import { Artifact } from '../goals/artifacts.ts';
import { Json } from '../json.ts';
import { Label, Name } from '../names.ts';
import { PageQuery } from '../pages.ts';
import { Timestamp } from '../time.ts';
import { GraphProblem, Validation } from './problems.ts';
import { Edge, Node, NodeId, Orchestration, Pins } from './schema.ts';

const VersionNumber = z.int32().min(1);
export const VersionInUrl = z.coerce.number<number>().pipe(VersionNumber);

const OrchestrationStatus = z.enum(['draft', 'published', 'archived']);

export const OrchestrationSummary = z
  .object({
    name: Name,
    description: z.string().nullable(),
    status: OrchestrationStatus,
    revision: z.int().describe('Counts the draft’s changes. Send it as `If-Match`'),
    version: z.int().nullable().describe('The latest published version'),
    created_by: Name.describe('Its owner'),
    created_at: Timestamp,
    updated_by: Name,
    updated_at: Timestamp,
  })
  .meta({ id: 'OrchestrationSummary' });
export type OrchestrationSummary = z.infer<typeof OrchestrationSummary>;

export const OrchestrationDraft = OrchestrationSummary.extend({
  definition: Orchestration,
  pins: Pins,
  source: z.string().describe('The text as it was saved, with its comments'),
}).meta({ id: 'OrchestrationDraft' });
export type OrchestrationDraft = z.infer<typeof OrchestrationDraft>;

export const SavedOrchestration = z
  .object({ name: Name, revision: z.int(), ...Validation.shape })
  .meta({ id: 'SavedOrchestration' });
export type SavedOrchestration = z.infer<typeof SavedOrchestration>;

export const OrchestrationQuery = PageQuery.extend({ cursor: Name.optional(), status: OrchestrationStatus.optional() });
export type OrchestrationQuery = z.infer<typeof OrchestrationQuery>;

export const VersionSummary = z
  .object({
    name: Name,
    version: z.int(),
    revision: z.int().describe('Of the draft that it was made from'),
    hash: z.string().describe('SHA-256 of its definition and pins'),
    published_by: Name,
    published_at: Timestamp,
  })
  .meta({ id: 'OrchestrationVersionSummary' });
export type VersionSummary = z.infer<typeof VersionSummary>;

export const OrchestrationVersion = VersionSummary.extend({ definition: Orchestration, pins: Pins }).meta({
  id: 'OrchestrationVersion',
});
export type OrchestrationVersion = z.infer<typeof OrchestrationVersion>;

export const Reference = z
  .object({
    automation: Name,
    nodes: z.array(NodeId),
    status: z.enum(['fresh', 'stale', 'unpinned', 'missing']),
    pinned_version: z.int().nullable(),
    latest_version: z.int().nullable(),
  })
  .meta({ id: 'AutomationReference' });
export type Reference = z.infer<typeof Reference>;

export const ReferenceReport = z
  .object({
    stale: z.boolean().describe('Whether any automation has a newer version than its pin'),
    items: z.array(Reference),
    next_cursor: z.null(),
  })
  .meta({ id: 'ReferenceReport' });
export type ReferenceReport = z.infer<typeof ReferenceReport>;

export const Change = z
  .object({
    part: z.enum(['setting', 'node', 'edge', 'pin']),
    id: z.string().describe('A key, a node, an edge as `from:transition`, or an automation'),
    change: z.enum(['added', 'removed', 'changed']),
    before: Json,
    after: Json,
  })
  .meta({ id: 'OrchestrationChange' });
export type Change = z.infer<typeof Change>;

export const ComparisonQuery = z.strictObject({
  from: VersionInUrl.optional().describe('Default: the latest version'),
  to: VersionInUrl.optional().describe('Default: the draft'),
});
export type ComparisonQuery = z.infer<typeof ComparisonQuery>;

export const Comparison = z
  .object({ from: z.int(), to: z.int().nullable().describe('Null for the draft'), changes: z.array(Change) })
  .meta({ id: 'OrchestrationComparison' });
export type Comparison = z.infer<typeof Comparison>;

export const DryRunRequest = z.strictObject({
  from: NodeId,
  transition: Label.optional().describe('Default: the node’s only edge'),
  artifact: Artifact.optional(),
  version: VersionNumber.optional().describe('Default: the draft'),
});
export type DryRunRequest = z.infer<typeof DryRunRequest>;

export const DryRun = z
  .object({
    allowed: z.boolean(),
    edge: Edge.nullable().describe('Null when none matches'),
    target: Node.nullable(),
    automation_version: z.int().nullable().describe('The version that the target would run'),
    needs_approval: z.boolean(),
    problems: z.array(GraphProblem),
  })
  .meta({ id: 'DryRun' });
export type DryRun = z.infer<typeof DryRun>;
