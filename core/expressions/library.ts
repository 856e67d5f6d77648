import { Environment } from '@marcbachmann/cel-js';
import type { ASTNode } from '@marcbachmann/cel-js';
import { isExactNumber } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { createOverloadError, isMap } from './values.ts';

// The CEL library parses and type-checks, and implements the functions on strings, bytes and time. Its evaluator has
// binary floating point built in and cannot be metered, so `interpreter.ts` evaluates the syntax tree instead.

const environment = new Environment({
  unlistedVariablesAreDyn: true,
  homogeneousAggregateLiterals: false,
  enableOptionalTypes: true,
  limits: { maxAstNodes: LIMITS.expression_nodes, maxDepth: LIMITS.nesting },
});

function rejectCall(): never {
  throw new Error('This overload is declared only for the type checker');
}

// JSON numbers are CEL doubles and `1` is an int, so plain CEL would refuse `input.count + 1`.
for (const operator of ['+', '-', '*', '/', '%']) {
  environment.registerOperator(`double ${operator} int: double`, rejectCall);
  environment.registerOperator(`int ${operator} double: double`, rejectCall);
}
environment.registerOperator('double % double: double', rejectCall);
environment.registerFunction('round(double, int): double', rejectCall);

export function parseExpression(source: string): ASTNode {
  const program = environment.parse(source);
  const { error } = program.check();
  if (error) throw error;
  return program.ast;
}

/** The names that are not variables: types, and the namespaces of functions. */
export const BUILT_IN_NAMES = new Set(
  'cel optional google int uint double bool string bytes list map type null_type'.split(' '),
);

const builtIns = new Map<string, unknown>();

export const getBuiltIn = (name: string): unknown =>
  builtIns.getOrInsertComputed(name, () => environment.evaluate(name));

export type LibraryFunction = (args: unknown[]) => unknown;

const functions = new Map<string, LibraryFunction>();

/** The library's own implementation of the function, method or operator `name`, for `argumentCount` values. */
export function getLibraryFunction(
  style: 'function' | 'method' | 'operator',
  name: string,
  argumentCount: number,
): LibraryFunction {
  const variables = ['a', 'b', 'c', 'd'].slice(0, argumentCount);
  const source = {
    function: `${name}(${variables.join()})`,
    method: `a.${name}(${variables.slice(1).join()})`,
    operator: `a ${name} b`,
  }[style];
  return functions.getOrInsertComputed(source, () => {
    const program = environment.parse(source);
    return (args) => {
      // The library would read an exact number as a map, and none of these functions takes either.
      if (args.some((value) => isExactNumber(value) || isMap(value))) throw createOverloadError(name, args);
      return program({ a: args[0], b: args[1], c: args[2], d: args[3] }) as unknown;
    };
  });
}
