import { isAlias, isMap, isNode, isScalar, isSeq, Lexer, LineCounter, parseDocument, Parser, visit } from 'yaml';
import type { Document, Pair, YAMLError, YAMLMap } from 'yaml';
import { messageOf, Refusal } from '../errors.ts';
import { formatNumber, inexactValues, isNumber, tooLarge } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { nearest } from '../problems.ts';
import type { Path, Problem } from '../problems.ts';
import { linkAliases } from './yaml-aliases.ts';
import { EXACT_NUMBERS } from './yaml-numbers.ts';

export interface YamlFile {
  /** Undefined when the text cannot be read as YAML at all. */
  data: unknown;
  problems: Problem[];
  /** Adds lines and columns, and puts the problems in the file's order. */
  locate: (problems: Problem[]) => Problem[];
}

const QUOTE_IT = 'Put quotes around the whole value.';
const SUGGESTIONS: Record<string, string> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  BAD_INDENT: 'Line this up with the keys beside it, and close every { and [.',
  BLOCK_AS_IMPLICIT_KEY: `Check the indentation. If the value contains ": ", put quotes around it.`,
  BAD_DQ_ESCAPE: 'Use single quotes around text with backslashes.',
  MULTIPLE_DOCS: 'Keep one document in a file.',
  TAG_RESOLVE_FAILED: QUOTE_IT,
  MISSING_CHAR: 'Line this up with the keys beside it, and close every quote and bracket.',
  MULTILINE_IMPLICIT_KEY: 'Put a colon and a space after each key.',
  NON_STRING_KEY: 'Write an expression as ${{ … }}, and put quotes around other text that starts with { or [.',
};
/** The library's own words for this name its internals. */
const MESSAGES: Record<string, string> = {
  NON_STRING_KEY: 'A key must be text',
};
const SPACE_AFTER_KEY = { message: 'A no-break space follows this key.', suggestion: 'Type an ordinary space.' };
/** Slips of pasting. Where one of these has broken a file, all else that the parser says is noise. */
const SLIPS: [pattern: RegExp, message: string, suggestion: string][] = [
  [/^```/gm, 'This is a Markdown fence.', 'Remove the line.'],
  [/^ *\t[ \t]*[\w-]/gm, 'This line is indented with a tab.', 'Indent with spaces.'],
  [/^[ -]*\w+:\u00a0/gm, SPACE_AFTER_KEY.message, SPACE_AFTER_KEY.suggestion],
];
const LONGEST_LOOK_BACK = 300;

export function parseYaml(text: string): YamlFile {
  if (Buffer.byteLength(text) > LIMITS.document_bytes) throw tooLarge('The file', LIMITS.document_bytes);
  const source = text.replace(/\r\n?/g, '\n');
  requireShallow(source);
  const lineCounter = new LineCounter();
  // The library's own check for repeated keys is quadratic.
  const options = { lineCounter, prettyErrors: false, merge: true, uniqueKeys: false, stringKeys: true };
  const document = parseDocument(source, { ...options, ...EXACT_NUMBERS, resolveKnownTags: false, logLevel: 'error' });

  const at = (offset: number): { line: number; column: number } => {
    const { line, col } = lineCounter.linePos(offset);
    return { line, column: col };
  };
  const locate = (problems: Problem[]): Problem[] =>
    problems
      .slice(0, LIMITS.problems)
      .map((problem) => ({ ...at(offsetOf(document, problem.path)), ...problem }))
      .sort((a, b) => a.line - b.line || a.column - b.column);
  const unreadable = (problems: Problem[]): YamlFile => ({ data: undefined, problems, locate });

  const explain = ({ code, message, pos: [offset] }: YAMLError): Problem => {
    const place = at(/closing .quote/.test(message) ? startOfValueEndingAt(document, offset) : offset);
    const before = source.slice(offset - Math.min(place.column - 1, LONGEST_LOOK_BACK), offset + 3);
    const bareExpression = /(^|[{[,:])\s*[^\s"']*\$\{/.test(before) && code !== 'TAB_AS_INDENT';
    const suggestion = bareExpression ? QUOTE_IT : SUGGESTIONS[code];
    return { path: [], message: `${MESSAGES[code] ?? message.split(';')[0] ?? ''}.`, suggestion, ...place };
  };
  const faults = [...document.errors, ...document.warnings].slice(0, LIMITS.problems).map(explain);
  if (faults.length > 0) {
    const slips = SLIPS.flatMap(([pattern, message, suggestion]) =>
      [...source.matchAll(pattern)].map(({ index }) => ({ path: [], message, suggestion, ...at(index) })),
    );
    // Such a line may also be harmless text in a block, so it is blamed only if the parser stumbled there.
    const isCause = slips.some(({ line }) => faults.some((fault) => fault.line === line));
    // One mistake confuses the parser for the rest of its line.
    return unreadable(isCause ? slips : faults.filter((fault, i) => fault.line !== faults[i - 1]?.line));
  }

  try {
    const placed = ({ offset, ...problem }: Misreading): Problem => ({ ...problem, path: [], ...at(offset) });
    const broken = brokenNodes(document, source);
    if (broken.length > 0) return unreadable(broken.map(placed));
    linkAliases(document);
    const data: unknown = document.toJS() ?? {};
    if (JSON.stringify(data).length > LIMITS.value_bytes) throw tooLarge('Its content', LIMITS.value_bytes);
    return { data, problems: [...misreadNodes(document).map(placed), ...inexactValues(data)], locate };
  } catch (error) {
    return unreadable([{ path: [], message: `The file cannot be read: ${messageOf(error).split('\n')[0] ?? ''}` }]);
  }
}

/** The library builds nodes by recursion, and running out of stack there can abort the process. Its parser is a loop. */
function requireShallow(source: string): void {
  const parser = new Parser();
  for (const token of new Lexer().lex(source)) {
    Array.from(parser.next(token));
    if (parser.stack.length > 4 * LIMITS.nesting)
      throw new Refusal('too_large', `The file is nested more than ${LIMITS.nesting} levels deep.`);
  }
}

interface Misreading {
  offset: number;
  message: string;
  suggestion: string;
}

/** The parser meets an open quote only where its text runs out, which may be many lines on. */
function startOfValueEndingAt(document: Document, end: number): number {
  let start = end;
  visit(document, {
    Scalar(_, { range }) {
      if (range?.[1] === end) start = Math.min(start, range[0]);
    },
  });
  return start;
}

/** Finds what the parser lets through, yet leaves no structure worth checking. */
function brokenNodes(document: Document, text: string): Misreading[] {
  const found: Misreading[] = [];
  const anchors = new Set<string | undefined>();
  visit(document, {
    Node(role, node) {
      const offset = node.range?.[0] ?? 0;
      anchors.add(node.anchor);
      if (isAlias(node) && !anchors.has(node.source))
        found.push({ offset, message: `*${node.source} names no anchor above it.`, suggestion: QUOTE_IT });
      // A mapping of one such key is read as text. After another key on its line, it is meant as text.
      if (isScalar(node) && node.type === 'PLAIN' && /^\w+:\u00a0/.test(node.source ?? '')) {
        const before = text.slice(Math.max(0, offset - LONGEST_LOOK_BACK), offset);
        if (/(^|\n)[ -]*$/.test(before)) found.push({ offset, ...SPACE_AFTER_KEY });
      }
      if (role === 'key' && isScalar(node) && node.type === 'PLAIN' && node.source?.startsWith('\u00a0')) {
        const message = 'This line is indented with no-break spaces, as copied from a web page.';
        found.push({ offset, message, suggestion: 'Indent with spaces.' });
      }
    },
  });
  return found;
}

/** Finds what is legal YAML, yet would be read as something its author did not mean. */
function misreadNodes(document: Document): Misreading[] {
  const found: Misreading[] = [];
  visit(document, {
    Map(_, map) {
      const seen = new Set<unknown>();
      for (const { key } of map.items) {
        if (!isScalar(key)) continue;
        const message = `The key "${String(key.value)}" appears twice.`;
        if (seen.has(key.value)) found.push({ offset: key.range?.[0] ?? 0, message, suggestion: 'Keep one.' });
        seen.add(key.value);
      }
    },
    Scalar(_, { value, source = '', range, type }) {
      const offset = range?.[0] ?? 0;
      if (isNumber(value) && /^(0\d|\+\d+$)/.test(source)) {
        found.push({ offset, message: `${source} would be read as ${formatNumber(value)}.`, suggestion: QUOTE_IT });
      }
      if (type === 'PLAIN' && /^[“”‘’].*[“”‘’]$/.test(source)) {
        found.push({ offset, message: 'Curly quotes would be part of the value.', suggestion: 'Use straight quotes.' });
      }
    },
  });
  return found;
}

/** Where the deepest part of `path` that exists begins. */
function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const [depth, key] of path.entries()) {
    const pair = isMap(node) ? pairFor(node, String(key), depth < path.length - 1) : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const start = pair?.key ?? node;
    if (!isNode(start)) break;
    offset = start.range?.[0] ?? offset;
  }
  return offset;
}

/** A mistake inside a misspelt section has the path that was meant, so on the way down a near key will do. */
function pairFor({ items }: YAMLMap, key: string, nearWillDo: boolean): Pair | undefined {
  const nameOf = (pair: Pair): string => (isScalar(pair.key) ? String(pair.key.value) : '');
  const exact = items.find((pair) => nameOf(pair) === key);
  return exact ?? (nearWillDo ? items.find((pair) => nearest(nameOf(pair), [key])) : undefined);
}
