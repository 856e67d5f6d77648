import { mkdir, open } from 'node:fs/promises';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';

/** A new, renamed or removed entry is on disk only once its folder is. Windows cannot flush a folder. */
export async function flushFolder(folder: string): Promise<void> {
  if (process.platform === 'win32') return;
  const handle = await open(folder, 'r');
  await handle.sync().finally(() => handle.close());
}

/** Leaves the old content or the new, never a part of either. */
export async function replaceFile(path: string, content: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFileAtomic(path, content);
  await flushFolder(dirname(path));
}

export async function appendToFile(path: string, content: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const handle = await open(path, 'a');
  await handle
    .appendFile(content)
    .then(() => handle.sync())
    .finally(() => handle.close());
  await flushFolder(dirname(path));
}
