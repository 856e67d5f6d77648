import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { admit } from '../../tools/catalogue.ts';
import { fileTools } from '../../tools/files/tools.ts';

let folder: string;
const at = (path: string) => join(folder, path);
beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), 'tollgate-files-'))));
afterEach(() => rmSync(folder, { recursive: true }));

async function call(name: string, args: any) {
  const tool = (await fileTools(at('workspace')).tools()).get(`file.${name}`);
  await admit(tool, args);
  return tool.call(args, undefined);
}

it('writes, appends, lists, reads and deletes', async () => {
  await call('write', { path: 'a/b.json', json: { n: 1 } });
  await call('append', { path: 'a/log', text: 'é\n' });
  await call('append', { path: 'a\\log', json: { n: 2 } });
  expect(await call('read', { path: 'a/b.json' })).toMatchObject({ json: { n: 1 } });
  expect(await call('read', { path: 'a/log' })).toEqual({ path: 'a/log', text: 'é\n{"n":2}\n' });
  await call('delete', { path: 'a/b.json' });
  expect(await call('list', { path: 'a' })).toMatchObject({ entries: [{ name: 'log', path: 'a/log', type: 'file' }] });
  expect(await call('list', {})).toMatchObject({ entries: [{ name: 'a', type: 'folder' }] });
});

it('lets no path or link lead out of the workspace', async () => {
  for (const name of ['workspace', 'workspace-beside']) mkdirSync(at(name));
  writeFileSync(at('workspace-beside/file'), 'private');
  symlinkSync(at('workspace-beside'), at('workspace/folder-link'));
  symlinkSync(at('workspace-beside/file'), at('workspace/file-link'));
  symlinkSync(at('workspace-beside/absent'), at('workspace/broken-link'));
  const direct = ['../workspace-beside/file', '..\\workspace-beside\\file', at('workspace-beside/file'), 'a\0'];
  for (const path of [...direct, 'folder-link/file', 'folder-link/new/file', 'file-link', 'broken-link']) {
    for (const name of ['read', 'list', 'delete'])
      await expect(call(name, { path })).rejects.toMatchObject({ type: 'invalid' });
    for (const name of ['write', 'append'])
      await expect(call(name, { path, text: 'x' })).rejects.toMatchObject({ type: 'invalid' });
  }
  expect(readdirSync(at('workspace-beside'))).toEqual(['file']);
});

it.each(['write', 'append'])('does not %s a file in the place of the workspace itself', async (name) => {
  await expect(call(name, { path: '.', text: 'x' })).rejects.toThrow('is a folder');
  expect(readdirSync(folder)).toEqual([]);
});

it('deletes a link, not the file that it leads to', async () => {
  await call('write', { path: 'file', text: 'x' });
  symlinkSync('file', at('workspace/link'));
  await call('delete', { path: 'link' });
  expect([existsSync(at('workspace/link')), existsSync(at('workspace/file'))]).toEqual([false, true]);
});

it.each([
  ['read', { path: 'absent' }],
  ['read', { path: 'a' }],
  ['delete', { path: 'a' }],
  ['write', { path: 'a', text: '' }],
  ['write', { path: 'a/file/below', text: '' }],
])('knows that a failed %s of %j changed nothing', async (name, args) => {
  await call('write', { path: 'a/file', text: 'x' });
  await expect(call(name, args)).rejects.toMatchObject({ kind: 'refused' });
});

it('refuses a file that is too large, or is not the JSON that its name says', async () => {
  await call('write', { path: 'bad.json', text: '{' });
  writeFileSync(at('workspace/large'), Buffer.alloc(9_000_000, 'x'));
  await expect(call('read', { path: 'bad.json' })).rejects.toThrow('not valid JSON');
  await expect(call('read', { path: 'large' })).rejects.toThrow('larger than the limit');
});
