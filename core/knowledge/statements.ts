/** The least that a reply quotes: a sentence, a list item or a table row. */
export interface Statement {
  text: string;
  /** The headings above it, outermost first. */
  headings: string[];
  /** Statements of one paragraph or one list share this. */
  block: number;
  /** For a list item: the line that introduces its list. */
  lead_in?: string;
  is_item: boolean;
}

const PASSAGE_CHARACTERS = 700;
const LONGEST_LABEL = 300;
const HEADING = /^(#{1,6})\s+(.*)/;
/** In plain text: a short line with no figure in it, and no verb that would make it a statement. */
const BARE_HEADING = /^(?!.* (?:is|are|must|may|can|will|not|has|have) )\p{Lu}[^:|\d]{0,49}$/u;
const ITEM = /^\s*(?:[-*+•]|\d{1,3}[.)])\s+/;
const RULE = /^[\s|:=*_-]+$/;
const ENDS_SENTENCE = /[.!?:。！？]["”’)]?$/;
const ABBREVIATION = /(?:\b(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|No|vs|e\.g|i\.e|approx|ext)|(?:^|\s)\p{Lu}(?:\.\p{Lu})*)\.\s*$/u;
// Not Intl.Segmenter, whose time grows with the square of a paragraph's length.
const BETWEEN_SENTENCES = /(?<=[.!?]["”’)]?) (?!\p{Ll})|(?<=[。！？])/u;

const withoutMarkup = (text: string): string =>
  text
    .replace(/!\[[^[\]]*\]\([^()]*\)/g, '')
    .replace(/\[([^[\]]+)\]\(([^()\s]+)(?:\s[^()]*)?\)/g, (_, label: string, url: string) =>
      /^https?:/.test(url) && url !== label ? `${label} (${url})` : label,
    )
    .replace(/(?<![\w*])(\*{1,3}|_{1,2})(?=\S)([^*_]+)(?<=\S)\1(?![\w*])/g, '$2')
    .replace(/`([^`]+)`/g, '$1')
    .replace(/\s+/g, ' ')
    .trim();

export function sentencesOf(text: string): string[] {
  const sentences: string[] = [];
  let continues = false;
  for (const piece of text.split(BETWEEN_SENTENCES)) {
    sentences.push(continues ? `${sentences.pop() ?? ''} ${piece}` : piece);
    continues = ABBREVIATION.test(piece.slice(-20));
  }
  return sentences.map((sentence) => sentence.trim()).filter(Boolean);
}

/** Lines that were wrapped are joined again. A line break of any other kind ends a statement. */
function unwrapped(text: string): string[] {
  const lines: string[] = [];
  let previous = '';
  for (const raw of text.split(/\r?\n/)) {
    const line = raw.replace(/^\s*(> ?)+/, '').trimEnd();
    const isProse = /\S/.test(line) && !ITEM.test(line) && !RULE.test(line) && !/^\s*(#|\||```)/.test(line);
    const isOpen = /\S/.test(previous) && !RULE.test(previous) && !/^\s*(#|\||```)/.test(previous);
    const isField = /^[^:.]{1,30}: /.test(line) && /^\P{Ll}/u.test(line);
    const wraps = /^(\s|\p{Ll})/u.test(line) || (previous.length > 50 && !isField);
    lines.push(isProse && isOpen && wraps ? `${lines.pop() ?? ''} ${line.trim()}` : line);
    previous = line;
  }
  return lines;
}

const cellsOf = (row: string): string[] =>
  row
    .trim()
    .replace(/^\||\|$/g, '')
    .split(/(?<!\\)\|/)
    .map((cell) => withoutMarkup(cell.replaceAll('\\|', '|')));

/** Reads Markdown or plain text. Front matter, comments and struck-out text are not statements. */
export function statementsOf(document: string): Statement[] {
  const visible = document.replace(/^---\r?\n[^]*?\n---\r?\n/, '').replace(/<!--[^]*?(-->|$)|~~[^~\n]+~~/g, '');
  const lines = unwrapped(visible);
  const lastWithText = lines.findLastIndex(Boolean);
  const statements: Statement[] = [];
  let outline: { level: number; text: string }[] = [];
  let [block, isCode] = [0, false];
  let columns: string[] | undefined, lead_in: string | undefined;
  const add = (text: string, is_item: boolean): void => {
    const headings = outline.map((heading) => heading.text);
    if (/[\p{L}\p{N}]/u.test(text)) statements.push({ text, headings, block, is_item, ...(is_item && { lead_in }) });
  };

  for (const [i, line] of lines.entries()) {
    const next = lines[i + 1] ?? '';
    const [, marks = '', title = line] = HEADING.exec(line) ?? [];
    const standsAlone = !lines[i - 1] && BARE_HEADING.test(line) && !ENDS_SENTENCE.test(line) && i < lastWithText;
    const level = marks.length || (/^=+$/.test(next) ? 1 : /^--+$/.test(next) ? 2 : standsAlone ? 7 : 0);
    if (!line.includes('|')) columns = undefined;
    if (/^\s*```/.test(line)) isCode = !isCode;
    else if (isCode) add(line.trim(), true);
    else if (!line || RULE.test(line)) continue;
    else if (level > 0) {
      outline = [
        ...outline.filter((heading) => heading.level < level),
        { level, text: withoutMarkup(title).slice(0, LONGEST_LABEL) },
      ];
      [block, lead_in] = [block + 1, undefined];
    } else if (!columns && line.includes('|') && next.includes('|') && RULE.test(next))
      columns = cellsOf(line).map((cell) => cell.slice(0, LONGEST_LABEL));
    else if (columns) {
      const named = cellsOf(line).map((cell, n) => cell && (columns?.[n] ? `${columns[n]}: ${cell}` : cell));
      add(named.filter(Boolean).join('; '), true);
    } else if (ITEM.test(line)) add(withoutMarkup(line.replace(ITEM, '')), true);
    else {
      block += 1;
      const sentences = sentencesOf(withoutMarkup(line));
      for (const sentence of sentences) add(sentence, false);
      lead_in = sentences.at(-1)?.endsWith(':') ? sentences.at(-1)?.slice(-LONGEST_LABEL) : undefined;
    }
  }
  return statements;
}

/** What search indexes: runs of statements under one heading, each led by its headings. */
export function passagesOf(statements: Statement[]): string[] {
  const passages: { place: string; text: string }[] = [];
  for (const { text, headings } of statements) {
    const place = headings.join(' › ').slice(0, 200);
    const last = passages.at(-1);
    if (last?.place === place && last.text.length + text.length < PASSAGE_CHARACTERS) last.text += ` ${text}`;
    else for (const [piece] of text.matchAll(/.{1,1400}(?=\s|$)|.{1,1400}/gsu)) passages.push({ place, text: piece });
  }
  return passages.map(({ place, text }) => (place ? `${place}\n${text}` : text));
}
