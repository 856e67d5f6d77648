import { buffer } from 'node:stream/consumers';
import { Readable } from 'node:stream';
import { createDeflate } from 'node:zlib';

/** A PDF with one page for each content stream. The chunks of a stream are compressed without being joined. */
export async function createPdf(pages: Iterable<string | Buffer>[]): Promise<Buffer> {
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, index) => `${4 + 2 * index} 0 R`).join(' ')}] >>`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
  ];
  for (const chunks of pages) {
    const content = (await buffer(Readable.from(chunks).pipe(createDeflate()))).toString('latin1');
    const resources = '/MediaBox [0 0 612 792] /Resources << /Font << /F1 3 0 R >> >>';
    objects.push(`<< /Type /Page /Parent 2 0 R ${resources} /Contents ${objects.length + 2} 0 R >>`);
    objects.push(`<< /Length ${content.length} /Filter /FlateDecode >>\nstream\n${content}\nendstream`);
  }
  let file = '%PDF-1.4\n';
  let xref = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    xref += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>\nstartxref\n${file.length}\n%%EOF\n`;
  return Buffer.from(file + xref + trailer, 'latin1');
}

/** About 600 KB, which inflate to 600 MB. */
export const createInflatingPdf = () => createPdf([Array(600).fill(Buffer.alloc(2 ** 20, ' '))]);

/** 2,400 characters on each page. */
export const createTextPdf = (pageCount: number) =>
  createPdf(
    Array.from({ length: pageCount }, (_, page) => [
      `BT /F1 10 Tf 12 TL 40 760 Td ${`(Page ${page} says that leave is granted by a manager.) '\n`.repeat(50)} ET`,
    ]),
  );
