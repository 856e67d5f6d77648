import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

// The demo checks each of its claims, and exits with an error if one fails.
it('runs the ACME demo to its end', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ['--import', 'tsx', 'examples/acme/demo.ts']);
  expect([...stdout.matchAll(/^(\w+) \(U_\w+\): (\w+)/gm)].map(([, member, status]) => `${member} ${status}`)).toEqual([
    ...['sales answered', 'engineering answered', 'finance waiting', 'leadership answered', 'contractor answered'],
  ]);
  expect(stdout).toContain('the chain verifies');
  expect(stdout).not.toContain('vault slot');
});
