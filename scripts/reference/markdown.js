export const code = (text) => `\`${text}\``;
export const codes = (texts) => texts.map(code).join(', ');
export const capital = (text) => text[0].toUpperCase() + text.slice(1);

/** Cells are not padded, so that one changed row is one changed line. */
export const table = (head, rows) =>
  [head, head.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');

const NOTICE = '<!-- Written by `node scripts/generate.js`. Change the code, not this page. -->';

export const page = (title, ...parts) =>
  [
    NOTICE,
    `# ${title}`,
    '<!-- prettier-ignore-start -->',
    ...parts.flat(Infinity),
    '<!-- prettier-ignore-end -->\n',
  ].join('\n\n');
