import { styleText } from 'node:util';
import { describeProblem, messageOf } from '../core/errors.ts';
import type { Problem } from '../core/problems.ts';
import { plain, visibleJson } from '../core/visible.ts';
import { adviceOn } from './advice.ts';

export interface GlobalOptions {
  json?: boolean;
  config?: string;
  dataDir?: string;
  url?: string;
}

export const styled = (style: Parameters<typeof styleText>[0], text: string): string =>
  process.stdout.isTTY && !process.env.NO_COLOR ? styleText(style, text) : text;

export const jsonLines = (value: unknown): string[] => visibleJson(value).split('\n');

/** Prints `data` with --json, and otherwise the lines for people. */
export function print({ json }: GlobalOptions, data: unknown, lines: () => string[]): void {
  process.stdout.write(`${(json ? jsonLines(data) : lines()).join('\n')}\n`);
}

/** Progress and prompts. With --json they go to stderr, so that stdout holds one document. */
export function say({ json }: GlobalOptions, ...lines: string[]): void {
  (json ? process.stderr : process.stdout).write(`${lines.join('\n')}\n`);
}

export const someOf = (names: string[]): string =>
  [...names.slice(0, 5), ...(names.length > 5 ? ['…'] : [])].join(', ');

export function table(header: string[], rows: string[][]): string[] {
  const cells = [header, ...rows].map((row) => row.map(plain));
  const widths = header.map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  const lines = cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
  return lines.map((line, i) => (i === 0 ? styled('dim', line) : line));
}

export function problemLine(file: string, problem: Problem, kind: 'error' | 'warning' = 'error'): string {
  const place = [file, problem.line, problem.column].filter((part) => part !== undefined).join(':');
  return `${place}: ${styled(kind === 'error' ? 'red' : 'yellow', kind)}: ${plain(describeProblem(problem))}`;
}

export interface Fault {
  type: string;
  detail: string;
  file?: string;
  problems?: Problem[];
}

/** One shape for the server's refusals, for local ones, and for anything else that was thrown. */
export function faultOf(error: unknown): Fault {
  const thrown = error as { problem?: Fault; toProblem?: () => Fault; file?: string };
  return {
    ...(thrown.problem ?? thrown.toProblem?.() ?? { type: 'error', detail: messageOf(error) }),
    file: thrown.file,
  };
}

export function faultLines({ file, problems, detail }: Fault): string[] {
  if (file && problems) return problems.map((problem) => problemLine(file, problem));
  return [`${styled('red', 'error')}: ${plain(detail)}`];
}

export function reportError(error: unknown, options: GlobalOptions): void {
  const fault = faultOf(error);
  const advice = adviceOn(fault);
  if (options.json) print(options, { error: fault }, () => []);
  else process.stderr.write(`${[...faultLines(fault), ...(advice ? [plain(advice)] : [])].join('\n')}\n`);
}
