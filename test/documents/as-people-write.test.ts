import { generateKeyPairSync } from 'node:crypto';
import { tokenIn } from '../../cli/agent-access.ts';
import { parseJsonInput } from '../../cli/json-text.ts';
import { decodeText } from '../../core/documents/text.ts';
import { parseYaml } from '../../core/documents/yaml.ts';
import { Duration, milliseconds } from '../../core/time.ts';
import { keyFile, newKeyFileText } from '../../tools/sealing/key-file.ts';
import { loadSigner } from '../../workers/storage/data-folder.ts';
import { Project } from '../support/server.ts';

const TEXT = 'name: café\ntext: |\n  one\n  two\n';
const windows = (text: string) => `\ufeff${text.replaceAll('\n', '\r\n')}`;

it.each([
  ['UTF-8 with a byte order mark and CRLF', Buffer.from(windows(TEXT))],
  ['UTF-16LE', Buffer.from(windows(TEXT), 'utf16le')],
  ['UTF-16BE', Buffer.from(windows(TEXT), 'utf16le').swap16()],
  ['CR alone', Buffer.from(TEXT.replaceAll('\n', '\r'))],
])('reads a file saved as %s', (_, bytes) => {
  expect(parseYaml(decodeText('The file', bytes))).toMatchObject({
    data: { name: 'café', text: 'one\ntwo\n' },
    problems: [],
  });
});

it('reads a config and an automation from Windows, and counts their lines rightly', async () => {
  const project = new Project();
  const save = (file: string, text: string) => project.write(file, Buffer.from(windows(text), 'utf16le'));
  save('tollgate.yaml', 'tools:\n  - { match: file.list, deny: true }\n');
  save('a.yaml', 'name: a\nsteps:\n  - id: a\n    tool: file.list\n');
  const { stdout } = await project.cli(['validate', 'a.yaml']).finally(() => project.remove());
  expect(stdout).toMatch(/^a.yaml:4:5: warning: .*denies it/);
});

it.each([
  ['90s', 90],
  ['5 mins', 300],
  ['1h30m', 5400],
  ['1H30M', 5400],
  ['1.5h', 5400],
  ['1 hour and 30 minutes', 5400],
  ['1 hour, 30 min', 5400],
  ['2 Days', 172_800],
  ['1\u00a0day', 86_400],
  ['1w', 604_800],
])('reads the duration %s as %d seconds', (text, seconds) => {
  expect(milliseconds(Duration.parse(text))).toBe(seconds * 1000);
});

it.each(['30', '1h 30', '1:30', '1,5h', '2 dyas 1h', '1M', '1M 2d', '-1h', '0s', '11 years', ''])(
  'refuses to guess at the duration "%s"',
  (text) => {
    expect(Duration.safeParse(text).error?.issues[0].message).toContain('such as 90s');
  },
);

it('reads key files from Windows, and names the encoding of a token file that a hook cannot read', async () => {
  const project = new Project();
  const save = (file: string, text: string) => project.write(file, Buffer.from(windows(text), 'utf16le'));
  try {
    const [master, key, context] = [newKeyFileText(), Buffer.from('a data key'), {} as never];
    const wrapped = await keyFile(project.write('plain.key', master)).wrap(key, context);
    expect(await keyFile(save('wide.key', master)).unwrap(wrapped, context)).toEqual(key);

    const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
    expect(() => loadSigner(project.folder, save('signing.pem', pem))).not.toThrow();

    expect(tokenIn(project.write('marked.token', windows('tg_a\n')))).toBe('tg_a');
    expect(() => tokenIn(save('wide.token', 'tg_a\n'))).toThrow('wide.token is not UTF-8');
  } finally {
    await project.remove();
  }
});

it.each([
  ['{\n  "a": 1,\n}', /on line 3\. .*trailing commas/],
  ['// mine\n{}', /no comments/],
  ['{amount: 5}', /double quotes/],
  ['{ "json": { "amount": 5, "note": "}", "\\u0061mount": 500 } }', /appears twice/],
])('names the mistake in the JSON %j', (text, cause) => {
  expect(() => parseJsonInput('args.json', text)).toThrow(cause);
});

it('takes one key in different objects, or in text, for no repeat', () => {
  const value = { a: { a: 1, b: '"b": {' }, b: [{ a: 2 }, { a: 'a' }] };
  expect(parseJsonInput('args.json', JSON.stringify(value))).toEqual(value);
});

it('lets a no-break space follow a colon inside a value', () => {
  expect(parseYaml('title: Note:\u00a0urgent\n').problems).toEqual([]);
});
