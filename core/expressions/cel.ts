import type { ASTNode } from '@marcbachmann/cel-js';
import { LRUCache } from 'lru-cache';
import { messageOf, Refusal } from '../errors.ts';
import type { Json } from '../json.ts';
import { getBudget } from './budget.ts';
import type { Budget } from './budget.ts';
import { compileTree } from './interpreter.ts';
import { BUILT_IN_NAMES, parseExpression } from './library.ts';
import { toJson } from './values.ts';

export type Scope = Record<string, unknown>;

/** A variable that an expression reads, and its first field if that is written out: `steps.order` or `input`. */
export interface Reference {
  variable: string;
  field?: string;
}

export interface Expression {
  references: Reference[];
  evaluate: (scope: Scope, budget?: Budget) => Json;
}

const BINDERS = new Set(['all', 'exists', 'exists_one', 'map', 'filter', 'bind']);

const cache = new LRUCache<string, Expression>({ max: 20_000, memoMethod: compile });

export const compileExpression = (source: string): Expression => cache.memo(source);

/** Other workflow languages keep a step's result under a key of this kind. */
function hintFor(source: string, summary: string): string {
  const [, step, key] = /\b(steps\.\w+)\.(outputs?|result)\b/.exec(source) ?? [];
  return summary === `No such key: ${key}` ? ` ${step} is the step’s result itself: leave out .${key}.` : '';
}

function compile(source: string): Expression {
  const explained = <T>(work: () => T): T => {
    try {
      return work();
    } catch (error) {
      const summary = (error as { summary?: string }).summary ?? messageOf(error);
      throw new Refusal(
        'invalid',
        `In \`${source.slice(0, 200)}\`: ${summary.replace(/\.$/, '')}.${hintFor(source, summary)}`,
      );
    }
  };
  const ast = explained(() => parseExpression(source));
  const evaluate = explained(() => compileTree(ast));
  return {
    references: referencesOf(ast, BUILT_IN_NAMES),
    evaluate: (scope, budget = getBudget(scope)) =>
      explained(() => withoutStackTraces(() => toJson(evaluate({ scope, locals: [], budget }), budget))),
  };
}

/** `exists` and `||` may absorb an error for each item, and capturing the stack is most of an error's cost. */
function withoutStackTraces<T>(work: () => T): T {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return work();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

function referencesOf(node: unknown, bound: Set<string>): Reference[] {
  if (Array.isArray(node)) return node.flatMap((child) => referencesOf(child, bound));
  if (typeof node !== 'object' || node === null) return [];
  const ast = node as ASTNode;
  switch (ast.op) {
    case 'value':
      return [];
    case 'id':
      return bound.has(ast.args) ? [] : [{ variable: ast.args }];
    case '.':
    case '.?':
    case '[]':
    case '[?]': {
      const [target, key] = ast.args;
      const field = typeof key === 'string' ? key : key.op === 'value' ? key.args : undefined;
      if (target.op !== 'id' || bound.has(target.args) || typeof field !== 'string') break;
      return [{ variable: target.args, field }];
    }
    case 'rcall': {
      const [name, receiver, [first, ...rest]] = ast.args;
      if (!BINDERS.has(name) || first?.op !== 'id') break;
      return [...referencesOf(receiver, bound), ...referencesOf(rest, new Set([...bound, first.args]))];
    }
    default:
  }
  return referencesOf(ast.args, bound);
}
