import type { Automation } from '../automations/schema.ts';
import type { Config } from '../config/schema.ts';
import { schemaProblems } from '../documents/json-schema.ts';
import type { Salvaged } from '../documents/shape.ts';
import { own } from '../json.ts';
import type { JsonObject } from '../json.ts';
import { REQUIRED, unknownName } from '../problems.ts';
import type { Problem } from '../problems.ts';
import { DEFAULT_MODEL } from './schema.ts';
import type { AgentSpec } from './schema.ts';

export const unpriced = (model: string): string => `A cost cap applies, and the model "${model}" has no price.`;
const ADD_A_PRICE = 'Give it `price: { input, output }`, with zeros if it is free.';

export function* modelProblems({ models = {}, budgets = {}, approval_policy }: Salvaged<Config>): Generator<Problem> {
  const caps = [budgets.step, budgets.run, budgets.day, ...(approval_policy?.auto_approve ?? [])];
  for (const [name, model = {}] of Object.entries(models)) {
    const path = ['models', name];
    if (!('price' in model) && caps.some((cap) => cap?.max_cost !== undefined))
      yield { path, message: unpriced(name), suggestion: ADD_A_PRICE };
    const needed = model.provider === 'openai-compatible' ? 'base_url' : 'api_key';
    if (model.provider && !('base_url' in model) && !(needed in model))
      yield { path: [...path, needed], message: REQUIRED };
  }
}

/** Paths start inside `agent`. */
export function* agentProblems(
  agent: Salvaged<AgentSpec>,
  { budget }: Salvaged<Automation>,
  { models }: Config,
): Generator<Problem> {
  const name = agent.model ?? DEFAULT_MODEL;
  const model = own(models, name);
  if (!model) {
    const problem = unknownName('model', name, Object.keys(models), ['model']);
    yield {
      ...problem,
      suggestion: problem.suggestion ?? 'An admin adds it under `models` in tollgate.yaml, and restarts the server.',
    };
  } else if (!model.price && (agent.budget?.max_cost ?? budget?.max_cost) !== undefined) {
    yield { path: ['model'], message: unpriced(name), suggestion: ADD_A_PRICE };
  }
  yield* schemaProblems(agent.output as JsonObject | undefined, ['output']);
}
