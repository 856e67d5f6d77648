import { execFileSync } from 'node:child_process';

const SCRIPT = `
  import { reportReleasedBytes } from './dist/tools/garbage.js';
  for (let index = 0; index < 100; index++) reportReleasedBytes(7 * 2 ** 20);`;

it('runs one full collection for 100 large results that are released in one turn', () => {
  const trace = execFileSync(process.execPath, ['--trace-gc', '--input-type=module', '--eval', SCRIPT], {
    encoding: 'utf8',
  });
  expect(trace.match(/Mark-Compact/g)).toHaveLength(1);
});
