import { z } from 'zod';
import { Automation } from '../automations/schema.ts';
import type { Config } from '../config/schema.ts';
import { describeProblem } from '../errors.ts';
import { own } from '../json.ts';
import type { JsonObject } from '../json.ts';
import type { Problem } from '../problems.ts';
import { PLANNER_LIMITS } from './schema.ts';
import type { PlanState } from './schema.ts';

const lines = (most: number) => z.array(z.string().max(1000)).max(most).default([]);

/** The model's answer. */
export const Proposal = z.object({
  summary: z.string().max(2000).describe('What the automation does, in a sentence or two'),
  known_requirements: lines(30),
  missing_requirements: lines(30),
  questions: lines(PLANNER_LIMITS.questions),
  required_tools: lines(128).describe('Name any that the catalogue lacks as source.tool'),
  automation: z
    .looseObject({})
    .nullable()
    .default(null)
    .describe('Null while there are questions, or a tool is lacking'),
});
export type Proposal = z.infer<typeof Proposal>;

const schemaOf = (schema: z.ZodType): JsonObject =>
  z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }) as JsonObject;

export const proposalSchema = (): JsonObject => schemaOf(Proposal);

export const plannerSystem = (hasDocs: boolean): string =>
  [
    'You draft an automation for Tollgate from a person’s description. People review it before anything runs.',
    `Ask first. If you would have to guess the trigger, the inputs, the outputs, where anything is published, the tools, who approves, or which memory or files to use, list that under missing_requirements, ask up to ${PLANNER_LIMITS.questions} focused questions, and give no automation. Never guess a schedule, a recipient or an amount. Do not ask what you have been told, or what does not matter here.`,
    'Use only tools from the catalogue, by their exact names, with arguments that fit their schemas. An agent’s `tools` are exact names too, with no `*`. Prefer tools that are allowed. If the request needs one that is not, use it: Tollgate asks for permission. If it needs one that the catalogue lacks, name it under required_tools and give no automation.',
    'Approval gates: the runtime places a gate before every write by itself. Write the steps as if the approvals were there. Add no step that asks for permission, and never set `skip_approval` or `risk: low`. Use `approval` only to give a title or the approvers that the person named, and `wait: { approval }` only where the decision is the point of the step. Each write asks a person once, so batch related writes: gather and prepare everything first, then make one call for many items where a tool allows it, and put the writes that remain side by side with the same `needs`.',
    'Steps run in order, or as `needs` says. Each has one of `tool` (with `args`), `agent` or `wait`. `${{ }}` holds a CEL expression, which sees `input.NAME`, `steps.ID` (that step’s result), and `item` under `for_each`. An agent’s result is { text }, or { json } if it has `output`. `http.*` gives { status, headers, json or text }. With no `to`, `chat.post` goes to the chat that the request came from.',
    hasDocs && 'Before you draft, consult the documentation with the tools that you are given.',
    `An automation matches this JSON Schema:\n${JSON.stringify(schemaOf(Automation))}`,
  ]
    .filter(Boolean)
    .join('\n\n');

export interface CatalogueEntry {
  name: string;
  effect: string;
  allowed: boolean;
  description: string;
  input_schema: JsonObject;
}

/** Allowed tools first. Once the room is used up, the rest are only named. */
function catalogueLines(catalogue: CatalogueEntry[]): string[] {
  let room: number = PLANNER_LIMITS.catalogue_characters;
  return catalogue
    .toSorted((a, b) => Number(b.allowed) - Number(a.allowed))
    .map(({ description, input_schema, ...brief }) => {
      const whole = JSON.stringify({ ...brief, description: description.slice(0, 500), input_schema });
      return (room -= whole.length) >= 0 ? whole : JSON.stringify(brief);
    });
}

export function plannerPrompt(
  config: Config,
  plan: PlanState,
  catalogue: CatalogueEntry[],
  problems: Problem[],
): string {
  const setting = {
    now: plan.updated_at,
    requester: plan.requesting_actor,
    their_timezone: own(config.members, plan.requesting_actor)?.timezone ?? null,
    asked_in: plan.origin.platform,
    models: Object.keys(config.models),
    webhooks: Object.keys(config.webhooks),
    groups: Object.keys(config.groups).map((group) => `group:${group}`),
    http_hosts: config.http.allow,
  };
  const draft = plan.rejected ? plan.rejected.draft : plan.automation;
  return [
    ['The catalogue:', ...catalogueLines(catalogue)].join('\n'),
    `The setting:\n${JSON.stringify(setting)}`,
    `The request:\n${plan.request}`,
    ...plan.messages.map(({ questions, text }) =>
      [...questions.map((question) => `You asked: ${question}`), `The person said: ${text}`].join('\n'),
    ),
    ...(draft ? [`Your last draft:\n${JSON.stringify(draft)}`] : []),
    ...(plan.rejected
      ? [['The validator refused it. Repair these:', ...problems.map(describeProblem)].join('\n')]
      : []),
  ].join('\n\n');
}
