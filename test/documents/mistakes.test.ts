import { Project } from '../support/server.ts';

const STEPS = 'name: a\nsteps:\n';
const LIST = `${STEPS}  - { id: a, tool: file.list }\n`;

/** Each file has the mistakes listed, on those lines, and no others. */
const CASES: Record<string, [text: string | Uint8Array, ...problems: [line: number | undefined, words: RegExp][]]> = {
  'every kind of mistake at once': [
    `${STEPS}  - id: a\n    tool: file.raed\n    timeout: 30\n    risk: hgh\n  - id: a\n    tool: file.read\n    needs: [zzz]\n    args:\n      path: \${{ 1 + }}\n`,
    [4, /Did you mean "file.read"/],
    [5, /duration with a unit/],
    [6, /Did you mean "high"/],
    [7, /Another step has the id/],
    [9, /Unknown step "zzz"/],
    [11, /In `1 \+`/],
  ],
  'a misspelt required key': [`${STEPS}  - { id: a, tol: file.list }`, [3, /Did you mean "tool"/]],
  'a misspelt argument': [`${STEPS}  - { id: a, tool: file.read, args: { pth: x } }`, [3, /Did you mean "path"/]],
  'a misspelt section that the output reads': [
    'name: a\nstep:\n  - { id: a, tool: file.list }\noutput: ${{ steps.a }}',
    [2, /Did you mean "steps"/],
  ],
  'a misspelt section, and a mistake inside it': [
    'name: a\nstep:\n  - { id: a, tool: file.lst }',
    [2, /Did you mean "steps"/],
    [3, /Did you mean "file.list"/],
  ],
  'a misspelt for_each': [
    `${STEPS}  - { id: a, tool: file.read, foreach: [x], concurrency: 2, args: { path: '\${{ item }}' } }`,
    [3, /Did you mean "for_each"/],
  ],
  'a faulty for_each': [
    `${STEPS}  - { id: a, tool: file.read, for_each: 3, args: { path: '\${{ item }}' } }`,
    [3, /Expected a list/],
  ],
  'faulty inputs that a step uses': [
    `name: a\ninputs:\n  x: string\n  y: { type: strng }\n  z: { defualt: 1 }\nsteps:\n  - { id: a, tool: file.read, args: { path: '\${{ input.x }}' } }`,
    [3, /Write it as \{ key: value \}/],
    [4, /Did you mean "string"/],
    [5, /Did you mean "default"/],
  ],
  'a cycle': [
    `${STEPS}  - { id: a, tool: file.list, needs: [b] }\n  - { id: b, tool: file.list }`,
    [3, /waiting for itself/],
  ],
  'a number out of range': [`${STEPS}  - { id: a, tool: file.list, retry: { attempts: 0 } }`, [3, /at least 1/]],
  'a repeated key': [`${LIST}name: b`, [4, /appears twice/]],
  'a number with a leading zero': [`${LIST}output: 007`, [4, /would be read as 7/]],
  'a number too long to keep': [`${LIST}output: 1e2000`, [4, /Put it in quotes/]],
  'curly quotes': [`${LIST}output: “done”`, [4, /straight quotes/]],
  'a tab': [`${STEPS}  - id: a\n\ttool: file.list\n`, [4, /Indent with spaces/]],
  'no-break spaces': [`${STEPS}  - id: a\n${'\u00a0'.repeat(4)}tool: file.list\n`, [4, /no-break spaces/]],
  'a no-break space after an only key': [
    `${STEPS}  - id: a\n    tool: file.list\n    description:\n      text:\u00a0b\n`,
    [6, /no-break space follows/],
  ],
  'a no-break space after a key': [`name:\u00a0a\nsteps: []\n`, [1, /no-break space follows/]],
  'Markdown fences': [`\`\`\`yaml\n${LIST}\`\`\`\n`, [1, /Markdown fence/], [5, /Markdown fence/]],
  'a quote left open': [`name: a\ndescription: "open\nsteps:\n  - { id: a, tool: file.list }\n`, [2, /closing/]],
  'a bare expression inside braces': [`${LIST}output: { a: \${{ steps.a }} }`, [4, /Put quotes around/]],
  'an expression without its dollar': [`${LIST}output: {{ steps.a }}`, [4, /Write an expression as/]],
  'a value that starts with a star': [`${LIST}output: *.md`, [4, /Put quotes around/]],
  'bytes that are not text': [Buffer.from(`${LIST}output: café`, 'latin1'), [undefined, /Save it as UTF-8/]],
  'too many steps': [
    STEPS + Array.from({ length: 1001 }, (_, i) => `  - { id: s${i}, tool: file.list }\n`).join(''),
    [2, /at most 1000 steps/],
  ],
  'deep nesting': [`${LIST}output: ${'['.repeat(100)}${']'.repeat(100)}`, [4, /more than 64 levels/]],
  'endless nesting': [`${LIST}output: ${'['.repeat(100_000)}`, [undefined, /more than 64 levels/]],
  'too many bytes': [`${LIST}# ${'x'.repeat(1024 * 1024)}`, [undefined, /limit of 1 MB/]],
};

const project = new Project();
let reports: any[];
beforeAll(async () => {
  const files = Object.values(CASES).map(([text], i) => project.write(`case-${i}.yaml`, text));
  reports = (await project.cli(['validate', '--json', ...files])).json().files;
});
afterAll(() => project.remove());

const said = (problems: any[]) => problems.map(({ line, message, suggestion }) => [line, `${message} ${suggestion}`]);

it.each(Object.keys(CASES))('reports %s, and nothing else', (name) => {
  const [, ...expected] = CASES[name];
  expect(said(reports[Object.keys(CASES).indexOf(name)].problems)).toEqual(
    expected.map(([line, words]) => [line, expect.stringMatching(words)]),
  );
});

it('prints each mistake with its file, line and column, and exits with 1', async () => {
  project.write('typo.yaml', `${STEPS}  - id: a\n    tol: file.list\n`);
  expect(await project.cli(['validate', 'typo.yaml'])).toMatchObject({
    code: 1,
    stdout: 'typo.yaml:4:5: error: steps[0].tol: Unknown key "tol". Did you mean "tool"?\n',
  });
});

it('warns of text that looks like another tool’s expression', async () => {
  const step = (id: string, path: string) => ({ id, tool: 'file.read', args: { path } });
  const steps = [step('a', '{{ input.x }}'), step('b', '${input.x}'), step('c', '${{ input.x }}')];
  project.write('near.yaml', { name: 'a', inputs: { x: { type: 'string' } }, steps });
  const { code, json } = await project.cli(['validate', '--json', 'near.yaml']);
  expect(code).toBe(0);
  expect(json().files[0].warnings.map(({ path }) => path[1])).toEqual([0, 1]);
});

it('reports every mistake in a config, and does not blame what refers to them', async () => {
  const file = project.write(
    'other/tollgate.yaml',
    `members:
  lead: approver
  second: { rol: approver }
groups:
  finance: [lead, second, thrid]
http:
  allow: [https://api.example.com]
  headers: { api.example.com: { authorization: '\${NOT_SET}' } }
mcp:
  docs: { comand: docs }
`,
  );
  expect(said((await project.cli(['validate', '--json', file])).json().files[0].problems)).toEqual([
    [2, expect.stringContaining('Expected a mapping')],
    [3, expect.stringContaining('Did you mean "role"')],
    [5, expect.stringContaining('"thrid"')],
    [7, expect.stringContaining('no scheme or path')],
    [8, expect.stringContaining('NOT_SET is not set')],
    [10, expect.stringContaining('Did you mean "command"')],
  ]);
});
