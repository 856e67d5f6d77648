import { z } from 'zod';
import { StepId } from '../automations/schema.ts';
import { GoalLimits, OnLimit } from '../budgets/schema.ts';
import { JsonObject } from '../json.ts';
import { Label, Name } from '../names.ts';
import { ApprovalRules } from '../policy/terms.ts';
import { WaitSpec } from '../waits/schema.ts';

export const MAX_NODES = 5000;
export const MAX_EDGES = 10_000;

export const NodeId = StepId;

const ArtifactTypes = z.array(Label).min(1, { error: 'Name at least one type, or remove the key.' });

export const Node = z
  .strictObject({
    description: z.string().optional().describe('Free text'),
    position: z
      .strictObject({ x: z.number().describe('To the right'), y: z.number().describe('Downwards') })
      .optional()
      .describe('Where an editor draws it'),
    automation: Name.optional().describe('The automation to run. It gets those of the goal’s inputs that it declares'),
    transitions: z
      .array(Label)
      .min(1, { error: 'Name at least one transition, or remove the key.' })
      .optional()
      .describe('With `automation`: the only transitions that it may take'),
    accepts: ArtifactTypes.optional().describe('With `automation`: the artifact types that it takes. Default: any'),
    emits: ArtifactTypes.optional().describe('With `automation`: the artifact types that it gives. Default: any'),
    wait: WaitSpec.optional().describe('A wait, written as in a step. It passes its incoming artifact on'),
    terminal: z
      .enum(['complete', 'pause', 'fail'])
      .optional()
      .describe('`complete` and `fail` end the goal. `pause` parks it for review'),
    artifact_type: Label.optional().describe('With `terminal`: the type of the final artifact, which is then required'),
  })
  .meta({ id: 'Node' });
export type Node = z.infer<typeof Node>;

export const ArtifactContract = z
  .strictObject({
    type: Label.optional().describe('The type that the artifact must have'),
    schema: JsonObject.optional().describe('A JSON Schema for the artifact’s `value`'),
    required: z.boolean().optional().describe('If false, an artifact is checked only when there is one. Default: true'),
  })
  .meta({ id: 'ArtifactContract' });
export type ArtifactContract = z.infer<typeof ArtifactContract>;

export const Edge = z
  .strictObject({
    from: NodeId.describe('The node that it leaves'),
    transition: Label.describe('Its name, unique among that node’s edges'),
    to: NodeId.describe('The node that it enters'),
    artifact: ArtifactContract.optional().describe('What must cross this edge'),
    approval: ApprovalRules.extend({ title: z.string().optional().describe('What people are asked') })
      .optional()
      .describe('People decide before the goal crosses'),
  })
  .meta({ id: 'Edge' });
export type Edge = z.infer<typeof Edge>;

export const GoalPolicy = GoalLimits.extend({
  max_hops: GoalLimits.shape.max_hops.describe('The root is hop 0, and a terminal takes none. Default: 100'),
  on_limit: OnLimit.optional().describe('Ask for a raise, or fail. Default: pause_for_review'),
}).meta({ id: 'GoalPolicy' });
export type GoalPolicy = z.infer<typeof GoalPolicy>;

export const Orchestration = z
  .strictObject({
    name: Name.describe('Letters, digits, `_`, `-`, `.` and `@`'),
    description: z.string().optional().describe('Free text'),
    root: z.string().max(100).describe('The node at which a goal starts'),
    nodes: z
      .record(NodeId, Node)
      .refine((nodes) => Object.keys(nodes).length <= MAX_NODES, {
        error: `An orchestration has at most ${MAX_NODES} nodes.`,
      })
      .describe('Each has exactly one of `automation`, `wait` and `terminal`'),
    edges: z
      .array(Edge)
      .max(MAX_EDGES, { error: `An orchestration has at most ${MAX_EDGES} edges.` })
      .describe('Cycles are legal. No edge leaves a terminal'),
    policy: GoalPolicy.optional().describe('The limits of each goal'),
  })
  .meta({ id: 'Orchestration', title: 'A Tollgate orchestration' });
export type Orchestration = z.infer<typeof Orchestration>;

export const Pins = z.record(z.string(), z.int()).describe('The version of each automation, by its name');
export type Pins = z.infer<typeof Pins>;
