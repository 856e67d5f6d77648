import { createWriteStream } from 'node:fs';
import { rename } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { readPublicKeys, verifyExport } from '../../core/audit/verify.ts';
import { plain } from '../../core/visible.ts';
import { readDocument, streamText } from '../../workers/config/documents.ts';
import { connect } from '../connection.ts';
import { print, styled } from '../output.ts';
import type { GlobalOptions } from '../output.ts';

export async function exportAll(options: GlobalOptions & { out?: string }): Promise<void> {
  const { body } = await (await connect(options)).receipts.export();
  const lines = Readable.from(body ?? []);
  const { out } = options;
  if (out === undefined) return pipeline(lines, process.stdout, { end: false });
  // An export that breaks off must not replace an earlier, whole one.
  await pipeline(lines, createWriteStream(`${out}.part`, { flush: true }));
  await rename(`${out}.part`, out);
  print(options, { file: out }, () => [`Wrote ${out}.`]);
}

export async function key(options: GlobalOptions): Promise<void> {
  const keys = await (await connect(options)).receipts.keys();
  print(options, keys, () => keys.items.map(({ public_key }) => public_key.trim()));
}

export async function verify(options: GlobalOptions & { key: string }, file: string): Promise<number> {
  const keys = readPublicKeys(await readDocument(options.key));
  const lines = createInterface({ input: Readable.from(streamText(file)), crlfDelay: Infinity });
  const result = await verifyExport(lines, keys);
  print(options, result, () => [
    result.valid
      ? `${styled('green', 'Valid')}: ${result.receipts} receipts of ${plain(result.tenant)}, complete as of ${plain(result.exported_at)}.`
      : `${styled('red', 'Not valid')}: ${plain(result.error)}`,
  ]);
  return result.valid ? 0 : 1;
}
