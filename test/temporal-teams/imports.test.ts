import { execFileSync } from 'node:child_process';
import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';

// A loader hook sees every module that an import really brings in.
const HOOK = `import { writeSync } from 'node:fs';
  export const load = (url, context, next) => (writeSync(1, url + '\\n'), next(url, context));`;

/** The SDK shares this one file with the server. */
const JSON_READER = 'dist/core/exact-json.js';

function loadedBy(entry: string): string[] {
  const program = `import { register } from 'node:module';
    register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(HOOK)}`)});
    await import('${entry}');`;
  const urls = execFileSync(process.execPath, ['--input-type=module', '-e', program], { encoding: 'utf8' }).split('\n');
  const files = urls.filter((url) => url.startsWith('file:')).map((url) => relative('', fileURLToPath(url)));
  const ownerOf = (file: string) => /node_modules\/((@[^/]+\/)?[^/]+)/.exec(file)?.[1] ?? file.split('/', 2).join('/');
  return [...new Set(files.map((file) => (file === JSON_READER ? file : ownerOf(file))))].sort();
}

it.each([
  ['tollgate', [JSON_READER, 'eventsource-parser', 'zod']],
  ['tollgate/temporal', ['@temporalio/workflow']],
  ['tollgate/temporal/activities', [JSON_READER, '@temporalio/activity', 'eventsource-parser']],
])('importing %s loads the SDK and %j, and no server code', (entry, libraries) => {
  expect(loadedBy(entry)).toEqual(['dist/sdk', ...libraries].sort());
});
