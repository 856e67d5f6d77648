import type { JsonObject } from '../json.ts';
import type { Effect, Risk } from './terms.ts';

/** What is known of a tool before `tools` is consulted. */
export interface ToolNature {
  name: string;
  /** Set by someone whom the operator trusts: Tollgate, the team's own code, or a preset that the config names. */
  declared?: {
    effect: Effect;
    risk?: Risk;
    by: string;
    idempotent?: boolean;
    /** A built-in rule that stands in for a person, unless `tools` or the step asks for one. */
    release?: { reason: string; applies: (args: JsonObject) => boolean };
  };
  /** An MCP server's claims about itself. They can add a gate and never remove one. */
  hints?: { readOnlyHint?: boolean; destructiveHint?: boolean };
}

export interface BuiltInClass {
  effect: Effect;
  risk?: Risk;
  reason: string;
}

const WRITE_VERBS = new Set(
  `send publish post create update delete remove merge pay charge refund transfer
   write edit patch move push exec execute deploy`.split(/\s+/),
);

/** The verb that a name ends or begins with: `gmail.send`, `crm.contact_delete`, `crm.deleteContact`. */
function writeVerb(name: string): string | undefined {
  const words = name.slice(name.lastIndexOf('.') + 1).split(/[_-]|(?<=[a-z])(?=[A-Z])/);
  return [words.at(-1), words[0]].map((word = '') => word.toLowerCase()).find((word) => WRITE_VERBS.has(word));
}

export function builtInClass({ name, declared, hints }: ToolNature): BuiltInClass {
  const saysItWrites = hints?.readOnlyHint === false || (hints?.destructiveHint === true && !hints.readOnlyHint);
  if (declared && !(declared.effect === 'read' && saysItWrites)) {
    return { effect: declared.effect, risk: declared.risk, reason: `${declared.by} lists it as a ${declared.effect}` };
  }
  const verb = writeVerb(name);
  if (verb) return { effect: 'write', reason: `its name has the verb "${verb}"` };
  if (saysItWrites) return { effect: 'write', reason: 'its server says that it changes things' };
  return { effect: 'write', reason: 'nothing lists it, and an unknown tool is gated' };
}
