import { Optional } from '@marcbachmann/cel-js';
import type { ASTNode } from '@marcbachmann/cel-js';
import { Decimal, fromDecimal } from '../decimal.ts';
import { own } from '../json.ts';
import { parsePattern } from '../patterns.ts';
import { negateNumber, roundResult } from './arithmetic.ts';
import type { Budget } from './budget.ts';
import { resolveFunction } from './functions.ts';
import { BUILT_IN_NAMES, getBuiltIn } from './library.ts';
import { applyArithmetic, findElement, getElement, RELATIONS } from './operators.ts';
import { createOverloadError, getTypeName, isList, isMap, listKeys, toMapKey } from './values.ts';

export interface Frame {
  scope: Record<string, unknown>;
  /** The values of the variables that macros bind, by nesting depth. */
  locals: unknown[];
  budget: Budget;
}

export type Evaluator = (frame: Frame) => unknown;

const ERROR_COST = 150;
const OPTIONAL_COST = 3;
const COMPREHENSIONS = new Set(['all', 'exists', 'exists_one', 'map', 'filter']);

function requireBool(value: unknown): boolean {
  if (typeof value === 'boolean') return value;
  throw new Error(`A condition must be bool, got '${getTypeName(value)}'`);
}

/** CEL's `||`, `&&`, `exists` and `all`: an operand that gives `decisive` settles the result, even if another failed. */
function evaluateLogic(
  decisive: boolean,
  count: number,
  frame: Frame,
  evaluateOperand: (frame: Frame, index: number) => unknown,
): boolean {
  let failure: { error: unknown } | undefined;
  for (let index = 0; index < count; index++) {
    try {
      if (requireBool(evaluateOperand(frame, index)) === decisive) return decisive;
    } catch (error) {
      // This throws if the error was the end of the budget, which no operand may absorb.
      frame.budget.charge(ERROR_COST);
      failure ??= { error };
    }
  }
  if (failure) throw failure.error;
  return !decisive;
}

/** Compiles a checked syntax tree into closures. */
class Compiler {
  /** Each node costs one unit, charged up front for the whole expression and for each iteration of a macro's body. */
  nodeCount = 0;
  readonly #locals: string[] = [];

  compile(node: ASTNode): Evaluator {
    const evaluate = this.#compileUnrounded(node);
    if (!['+', '-', '*', '/', '%', '-_'].includes(node.op)) return evaluate;
    return (frame) => roundResult(evaluate(frame), frame.budget);
  }

  #compileUnrounded(node: ASTNode): Evaluator {
    this.nodeCount++;
    switch (node.op) {
      case 'value': {
        // The parser has rounded a double's digits, and the source still has them.
        const value =
          typeof node.args === 'number' ? fromDecimal(new Decimal(node.input.slice(node.start, node.end))) : node.args;
        return () => value;
      }
      case 'id':
        return this.#compileVariable(node.args);
      case '.': {
        const [target, field] = [this.compile(node.args[0]), node.args[1]];
        return (frame) => getElement(target(frame), field, frame.budget);
      }
      case '.?': {
        this.nodeCount += OPTIONAL_COST;
        const [target, field] = [this.compile(node.args[0]), node.args[1]];
        return (frame) => Optional.of(findElement(target(frame), field, frame.budget));
      }
      case '[]':
      case '[?]': {
        const [target, key] = [this.compile(node.args[0]), this.compile(node.args[1])];
        if (node.op === '[]') return (frame) => getElement(target(frame), key(frame), frame.budget);
        return (frame) => Optional.of(findElement(target(frame), key(frame), frame.budget));
      }
      case 'list': {
        const items = node.args.map((item) => this.compile(item));
        return (frame) => items.map((item) => item(frame));
      }
      case 'map': {
        const entries = node.args.map(([key, value]) => [this.compile(key), this.compile(value)] as const);
        return (frame) =>
          Object.fromEntries(
            entries.map(([evaluateKey, evaluateValue]) => {
              const key = toMapKey(evaluateKey(frame));
              frame.budget.charge(10 + key.length / 8);
              return [key, evaluateValue(frame)];
            }),
          );
      }
      case '?:': {
        const [condition, consequent, alternative] = node.args.map((part) => this.compile(part)) as [
          Evaluator,
          Evaluator,
          Evaluator,
        ];
        return (frame) => (requireBool(condition(frame)) ? consequent(frame) : alternative(frame));
      }
      case '||':
      case '&&': {
        const [left, right] = [this.compile(node.args[0]), this.compile(node.args[1])];
        const evaluateOperand = (frame: Frame, index: number): unknown => (index === 0 ? left(frame) : right(frame));
        const decisive = node.op === '||';
        return (frame) => evaluateLogic(decisive, 2, frame, evaluateOperand);
      }
      case '!_': {
        const operand = this.compile(node.args);
        return (frame) => !requireBool(operand(frame));
      }
      case '-_': {
        const operand = this.#compileUnrounded(node.args);
        return (frame) => negateNumber(operand(frame), frame.budget);
      }
      case '+':
      case '-':
      case '*':
      case '/':
      case '%': {
        const [operator, left, right] = [
          node.op,
          this.#compileUnrounded(node.args[0]),
          this.#compileUnrounded(node.args[1]),
        ];
        return (frame) => applyArithmetic(operator, left(frame), right(frame), frame.budget);
      }
      case 'call':
        return this.#compileFunction(...node.args);
      case 'rcall':
        return this.#compileMethod(...node.args);
      default: {
        const [relate, left, right] = [RELATIONS[node.op], this.compile(node.args[0]), this.compile(node.args[1])];
        return (frame) => relate(left(frame), right(frame), frame.budget);
      }
    }
  }

  #compileVariable(name: string): Evaluator {
    const depth = this.#locals.lastIndexOf(name);
    if (depth >= 0) return (frame) => frame.locals[depth];
    const builtIn = BUILT_IN_NAMES.has(name) ? getBuiltIn(name) : undefined;
    return (frame) => {
      const value = builtIn ?? own(frame.scope, name);
      if (value === undefined) throw new Error(`Unknown variable: ${name}`);
      return value;
    };
  }

  #compileCall(style: 'function' | 'method', name: string, args: ASTNode[]): Evaluator {
    const call = resolveFunction(style, name, args.length);
    const operands = args.map((argument) => this.compile(argument));
    return (frame) =>
      call(
        operands.map((operand) => operand(frame)),
        frame.budget,
      );
  }

  #compileFunction(name: string, args: ASTNode[]): Evaluator {
    const [first] = args;
    if (name !== 'has' || first?.op !== '.') return this.#compileCall('function', name, args);
    const [target, field] = [this.compile(first.args[0]), first.args[1]];
    return (frame) => findElement(target(frame), field, frame.budget) !== undefined;
  }

  #compileMethod(name: string, receiver: ASTNode, args: ASTNode[]): Evaluator {
    const [first, second, third] = args;
    if (first?.op === 'id' && second && COMPREHENSIONS.has(name))
      return this.#compileComprehension(name, this.compile(receiver), first.args, second, third);
    if (first?.op === 'id' && second && third && name === 'bind') {
      const [depth, value, body] = [this.#locals.length, this.compile(second), this.#compileBody(first.args, third)];
      return (frame) => {
        frame.locals[depth] = value(frame);
        return body(frame);
      };
    }
    if (first && (name === 'or' || name === 'orValue')) {
      const [target, fallback] = [this.compile(receiver), this.compile(first)];
      return (frame) => {
        const optional = target(frame);
        if (!(optional instanceof Optional)) throw createOverloadError(name, [optional]);
        if (!optional.hasValue()) return fallback(frame);
        return name === 'or' ? optional : (optional.value() as unknown);
      };
    }
    // An unsupported pattern is then found by validation, not by a run.
    if (name === 'matches' && first?.op === 'value' && typeof first.args === 'string') parsePattern(first.args);
    return this.#compileCall('method', name, [receiver, ...args]);
  }

  #compileBody(variable: string, body: ASTNode): Evaluator {
    this.#locals.push(variable);
    const evaluate = this.compile(body);
    this.#locals.pop();
    return evaluate;
  }

  #compileComprehension(name: string, range: Evaluator, variable: string, first: ASTNode, second?: ASTNode): Evaluator {
    const [depth, outerNodeCount] = [this.#locals.length, this.nodeCount];
    const body = this.#compileBody(variable, first);
    const transform = second && this.#compileBody(variable, second);
    const iterationCost = 1 + this.nodeCount - outerNodeCount;
    return (frame) => {
      const value = range(frame);
      const items = isMap(value) ? listKeys(value, frame.budget) : value;
      if (!isList(items)) throw new Error(`${name}() takes a list or a map, not ${getTypeName(value)}`);
      const evaluateItem = (evaluate: Evaluator, item: unknown): unknown => {
        frame.budget.charge(iterationCost);
        frame.locals[depth] = item;
        return evaluate(frame);
      };
      if (name === 'all' || name === 'exists')
        return evaluateLogic(name === 'exists', items.length, frame, (_, index) => evaluateItem(body, items[index]));
      if (name === 'map' && !transform) return items.map((item) => evaluateItem(body, item));
      const selected = items.filter((item) => requireBool(evaluateItem(body, item)));
      if (name === 'exists_one') return selected.length === 1;
      return transform ? selected.map((item) => evaluateItem(transform, item)) : selected;
    };
  }
}

export function compileTree(root: ASTNode): Evaluator {
  const compiler = new Compiler();
  const evaluate = compiler.compile(root);
  const { nodeCount } = compiler;
  return (frame) => {
    frame.budget.charge(nodeCount);
    return evaluate(frame);
  };
}
