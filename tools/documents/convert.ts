import type { FormatCallback } from 'html-to-text';

export interface Converted {
  text: string;
  title?: string;
}

/** Headings, lists and tables come out as Markdown's, which is what statements are read from. */
export async function convertHtml(html: string): Promise<Converted> {
  const { convert } = await import('html-to-text');
  const flat = (text: string): string => text.replace(/\s+/g, ' ').trim();
  const block =
    (breaks: number, shape: (text: string, element: Parameters<FormatCallback>[0]) => string): FormatCallback =>
    (element, walk, builder) => {
      builder.openBlock({ leadingLineBreaks: breaks });
      walk(element.children, builder);
      builder.closeBlock({ trailingLineBreaks: breaks, blockTransform: (text) => shape(text, element) });
    };
  const formatters = {
    hashes: block(2, (text, { name = 'h1' }) => `${'#'.repeat(Number(name[1]))} ${flat(text)}`),
    cell: block(1, (text) => `| ${flat(text).replaceAll('|', '\\|')}`),
    row: block(1, (text, { children }) => {
      const isHeader = children.some(({ name }) => name === 'th') && !children.some(({ name }) => name === 'td');
      return `${flat(text)} |${isHeader ? '\n| --- |' : ''}`;
    }),
  };
  const formatted = (format: string, selectors: string) =>
    selectors.split(' ').map((selector) => ({ selector, format }));
  const text = convert(html, {
    wordwrap: false,
    formatters,
    selectors: [
      ...formatted('hashes', 'h1 h2 h3 h4 h5 h6'),
      ...formatted('row', 'tr'),
      ...formatted('cell', 'td th'),
      ...formatted('inline', 'a'),
      ...formatted('skip', 'head title nav img script style template noscript del s [hidden]'),
    ],
  });
  const title = convert(html, { wordwrap: false, baseElements: { selectors: ['title'], returnDomByDefault: false } });
  return { text, title };
}

/** Reads one page at a time, and stops once the text is longer than `max_length`. */
export async function convertPdf(bytes: Uint8Array, max_length: number): Promise<Converted> {
  const { getDocumentProxy, getMeta } = await import('unpdf');
  const pdf = await getDocumentProxy(bytes, { verbosity: 0 });
  try {
    const title: unknown = (await getMeta(pdf)).info.Title;
    let text = '';
    for (let pageNumber = 1; pageNumber <= pdf.numPages && text.length <= max_length; pageNumber++) {
      const page = await pdf.getPage(pageNumber);
      if (pageNumber > 1) text += '\n';
      for (const item of (await page.getTextContent()).items)
        if ('str' in item) text += item.str + (item.hasEOL ? '\n' : '');
      page.cleanup();
    }
    return { text, title: typeof title === 'string' ? title : undefined };
  } finally {
    await pdf.loadingTask.destroy();
  }
}
