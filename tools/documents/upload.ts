import { decodeText } from '../../core/documents/text.ts';
import { messageOf, Refusal } from '../../core/errors.ts';
import { KNOWLEDGE_LIMITS } from '../../core/knowledge/schema.ts';
import type { Format, Upload } from '../../core/knowledge/schema.ts';
import { passagesOf, statementsOf } from '../../core/knowledge/statements.ts';
import { titleIn } from '../../core/knowledge/titles.ts';
import { convertHtml, convertPdf } from './convert.ts';
import type { Converted } from './convert.ts';

const { document_characters, document_passages } = KNOWLEDGE_LIMITS;

export interface UploadContent {
  text: string;
  /** The title that the file's metadata gives, then the one in its text. */
  titles: string[];
  passages: string[];
}

const refuseUnreadable =
  (format: Format) =>
  (error: unknown): never => {
    throw new Refusal('invalid', `The file cannot be read as ${format.toUpperCase()}. ${messageOf(error)}`);
  };

async function contentOf(format: Format, { text, base64 = '' }: Upload): Promise<Converted> {
  const bytes = new Uint8Array(Buffer.from(base64, 'base64'));
  if (format === 'pdf') {
    if (text !== undefined) throw new Refusal('invalid', 'Send a PDF as `base64`, not as `text`.');
    return convertPdf(bytes, document_characters).catch(refuseUnreadable(format));
  }
  const content = text ?? decodeText('The document', bytes);
  const cause = content.startsWith('%PDF-') ? 'it is a PDF' : content.includes('\0') && 'it holds a NUL character';
  if (cause)
    throw new Refusal('invalid', `This is not ${format}: ${cause}. The formats are markdown, text, html and pdf.`);
  return format === 'html' ? convertHtml(content).catch(refuseUnreadable(format)) : { text: content };
}

export async function readUpload(format: Format, upload: Upload): Promise<UploadContent> {
  const { text, title } = await contentOf(format, upload);
  if (text.length > document_characters) {
    const limit = document_characters.toLocaleString('en');
    throw new Refusal('too_large', `The document has over ${limit} characters of text. Split it.`);
  }
  const normalized = text.replace(/\r\n?/g, '\n').replace(/[\0\p{Cs}]/gu, '\uFFFD');
  const titles = [title, titleIn(normalized)].filter((candidate) => candidate !== undefined);
  const passages = passagesOf(statementsOf(normalized));
  if (passages.length > document_passages)
    throw new Refusal('too_large', `The document has more than the limit of ${document_passages} passages. Split it.`);
  return { text: normalized, titles, passages };
}
