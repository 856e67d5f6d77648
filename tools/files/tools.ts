import { readdir, readFile, stat, unlink } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { z } from 'zod';
import { decodeText } from '../../core/documents/text.ts';
import { codeOf, messageOf, Refusal } from '../../core/errors.ts';
import { Json, tooLarge } from '../../core/json.ts';
import { requireBoundedResult } from '../../core/json-size.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Effect } from '../../core/policy/terms.ts';
import { parseJsonInSlices } from '../../store/sliced-json.ts';
import { currentLease } from '../buffer-budget.ts';
import { fixedSource, ToolFailure } from '../tool.ts';
import type { Tool, ToolSource } from '../tool.ts';
import { typedTool } from '../typed-tool.ts';
import { appendToFile, flushFolder, replaceFile } from './durable.ts';
import { locateInside, realLocation } from './workspace.ts';

const At = z.strictObject({ path: z.string().min(1).max(1000).describe('Relative to the workspace') });
const Content = At.extend({ text: z.string().optional(), json: Json.optional() }).refine(
  ({ text, json }) => (text === undefined) !== (json === undefined),
  { error: 'Give either text or json.' },
);

/** Errors after which nothing has changed. */
const REFUSALS: Record<string, string> = {
  ENOENT: 'does not exist',
  EISDIR: 'is a folder',
  ENOTDIR: 'is not inside a folder',
  EEXIST: 'is not inside a folder',
  EACCES: 'may not be opened',
  EPERM: 'may not be changed',
  EROFS: 'is on a read-only disk',
  ENAMETOOLONG: 'is too long a name',
};

export function fileTools(root: string): ToolSource {
  const define = <Args extends { path: string }>(
    name: string,
    effect: Effect,
    description: string,
    input: z.ZodType<Args>,
    act: (location: string, args: Args) => Promise<object>,
  ): Tool =>
    typedTool({
      name: `file.${name}`,
      description,
      declared: { effect, by: 'Tollgate' },
      input,
      permit: ({ path }) => locateInside(root, path),
      async call(args) {
        try {
          return { path: args.path, ...(await act(await locateInside(root, args.path), args)) };
        } catch (error) {
          const refusal = REFUSALS[String(codeOf(error))];
          throw refusal ? new ToolFailure('refused', `"${args.path}" ${refusal}.`) : error;
        }
      },
    });

  const put =
    (write: typeof replaceFile, indent: number) =>
    async (location: string, { path, text, json }: z.infer<typeof Content>) => {
      // Writing there would put a file beside the workspace, or in its place.
      if (location === (await realLocation(root))) throw new ToolFailure('refused', `"${path}" is a folder.`);
      const content = text ?? `${JSON.stringify(json, null, indent)}\n`;
      await write(location, content);
      return { bytes: Buffer.byteLength(content) };
    };

  return fixedSource([
    define('read', 'read', 'Reads a text file, and gives { path, text }, with `json` for a .json file.', At, read),
    define(
      'list',
      'read',
      'Lists a folder by name, and gives { path, entries: [{ name, path, type }] }.',
      At.extend({ path: At.shape.path.default('.') }),
      list,
    ),
    define('write', 'write', 'Creates or replaces a file, and its folders.', Content, put(replaceFile, 2)),
    define('append', 'write', 'Adds text, or one line of JSON, to the end of a file.', Content, put(appendToFile, 0)),
    define('delete', 'write', 'Removes a file.', At, async (_, { path }) => {
      // A link is removed itself, not the file that it leads to.
      const name = path.replaceAll('\\', '/');
      const folder = await locateInside(root, dirname(name));
      await unlink(join(folder, basename(name)));
      await flushFolder(folder);
      return {};
    }),
  ]);
}

async function read(location: string, { path }: { path: string }): Promise<object> {
  const facts = await stat(location);
  if (!facts.isFile()) throw new ToolFailure('refused', `"${path}" is not a file.`);
  if (facts.size > LIMITS.value_bytes) throw tooLarge(`"${path}"`, LIMITS.value_bytes);
  await currentLease.getStore()?.reserve(facts.size);
  if (currentLease.getStore()?.isReleased) throw new ToolFailure('lost', 'The call has ended.');
  const text = decodeText(`"${path}"`, await readFile(location));
  if (!/\.json$/i.test(path)) return { text };
  requireBoundedResult(`"${path}"`, text);
  try {
    return { text, json: (await parseJsonInSlices(text)) as Json };
  } catch (error) {
    throw new Refusal('malformed', `"${path}" is not valid JSON: ${messageOf(error)}.`);
  }
}

async function list(location: string, { path }: { path: string }): Promise<object> {
  const found = await readdir(location, { withFileTypes: true }).catch((error: unknown) => {
    // The workspace is made by its first write, and is empty until then.
    if (codeOf(error) === 'ENOENT' && relative('.', path) === '') return [];
    throw error;
  });
  const entries = found.map((entry) => ({
    name: entry.name,
    path: join(path, entry.name).replaceAll('\\', '/'),
    type: entry.isDirectory() ? 'folder' : entry.isFile() ? 'file' : 'other',
  }));
  return { entries: entries.sort((a, b) => (a.name < b.name ? -1 : 1)) };
}
