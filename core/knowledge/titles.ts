const UNTITLED = 'Untitled document';
const LOCATION =
  /\S[/\\]\S*[/\\]|^\S*[/\\]\S*$|^[~.]*[/\\]|\S[/\\]\S*\.\w{2,4}\b|\w:\/\/|\.(md|mdx|markdown|txt|html?|pdf|docx?|json)\b|^\S*[_:]\S*$|^[a-z\d]+(-[a-z\d]+)+$/;
const OPAQUE = /[\da-f]{8}-[\da-f]{4}|(?=[a-z]*\d)[a-z\d]{12,}|\d{6,}|^(doc|file|id|item|node|page)?[_-]?\d+$/i;
const ACRONYM = /^(faq|api|hr|it|sla|[^aeiouy\d]{2,4})$/;

/** "docs/sponsor-faq.md" gives "Sponsor FAQ". */
function fromFileName(location: string): string {
  const name =
    location
      .replace(/[?#].*/s, '')
      .split(/[/\\:]/)
      .filter(Boolean)
      .at(-1) ?? '';
  const stem = name.replace(/\.\w{1,8}$/, '');
  if (OPAQUE.test(stem)) return '';
  const words = stem.split(/%20|[\s_.-]/).filter(Boolean);
  return words.map((word) => word.replace(ACRONYM.test(word) ? /.+/ : /^./u, (part) => part.toUpperCase())).join(' ');
}

/** A title for a channel: the first of `given` that is no path, key or id, or else words from a file name. */
export function displayTitle(given: (string | undefined)[], location: string): string {
  const titles = given.map((title = '') => title.slice(0, 300).trim()).filter(Boolean);
  const fit = titles.find((title) => !LOCATION.test(title) && !OPAQUE.test(title));
  const chosen = fit ?? [...titles, location.slice(-300)].map(fromFileName).find(Boolean) ?? '';
  // No markup, mention or line break: a title must not pass for anything else.
  const plain = chosen.replace(/[\p{C}\s<>@*_`~|[\]]+/gu, ' ').trim();
  return Array.from(plain).slice(0, 80).join('') || UNTITLED;
}

/** The title in a Markdown document's front matter, or its first top heading. */
export const titleIn = (text: string): string | undefined =>
  /^---\r?\n(?:(?!---).*\r?\n)*?title: *["']?([^"\r\n]*[^"'\r\n])/.exec(text.slice(0, 2000))?.[1] ??
  /^# +(.+)/m.exec(text.slice(0, 2000))?.[1];
