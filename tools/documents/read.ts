import type { Config } from '../../core/config/schema.ts';
import { KNOWLEDGE_LIMITS } from '../../core/knowledge/schema.ts';
import type { Format, Upload } from '../../core/knowledge/schema.ts';
import { TaskQueue } from '../processes/task-queue.ts';
import { readUpload } from './upload.ts';
import type { UploadContent } from './upload.ts';

const MAX_INLINE_LENGTH = 8 * 1024;

const queue = new TaskQueue<{ readUpload: typeof readUpload }>(
  new URL('upload-host.js', import.meta.url),
  KNOWLEDGE_LIMITS.reading_seconds,
);

/** Reads an upload in a child process, unless it is short and needs no conversion. */
export function readDocument(config: Config, format: Format, upload: Upload): Promise<UploadContent> {
  const isPlain = format === 'markdown' || format === 'text';
  return isPlain && (upload.text ?? upload.base64 ?? '').length <= MAX_INLINE_LENGTH
    ? readUpload(format, upload)
    : queue.runTask(config, 'readUpload', format, upload);
}
