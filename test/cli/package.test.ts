import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Project } from '../support/server.ts';

const project = new Project();
afterAll(() => project.remove());

it('runs a team’s own tool from only the packed files and the declared dependencies', () => {
  const { dependencies, scripts, ...manifest } = JSON.parse(readFileSync('package.json', 'utf8'));
  // Packing in place would run `prepare`, which rebuilds what the other tests are running.
  const source = dirname(project.write('source/package.json', JSON.stringify({ ...manifest, dependencies })));
  expect(scripts.prepare).toContain('build');
  for (const entry of manifest.files) cpSync(entry, join(source, entry), { recursive: true });
  cpSync('README.md', join(source, 'README.md'));
  const options = { cwd: project.folder, env: project.env, encoding: 'utf8' } as const;
  const [{ filename }] = JSON.parse(
    execFileSync('npm', ['pack', source, '--json', '--offline', '--no-update-notifier'], options),
  );

  const installed = join(project.folder, 'node_modules/tollgate');
  mkdirSync(installed, { recursive: true });
  execFileSync('tar', ['-xf', filename, '--strip-components=1', '-C', installed], options);
  for (const name of Object.keys(dependencies)) {
    mkdirSync(dirname(join(project.folder, 'node_modules', name)), { recursive: true });
    symlinkSync(resolve('node_modules', name), join(project.folder, 'node_modules', name));
  }
  const tollgate = (...args: string[]) =>
    JSON.parse(
      execFileSync(join(installed, manifest.bin.tollgate), [...args, '--json'], {
        ...options,
        stdio: 'pipe',
        timeout: 80_000,
      }),
    );

  const pages = readdirSync(installed, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.md'));
  const linked = pages.flatMap((page) =>
    [...readFileSync(join(installed, page), 'utf8').matchAll(/\]\(([^)#:]+)[)#]/g)].map(([, link]) =>
      join(dirname(page), link),
    ),
  );
  expect(linked).toContain('docs/images/inbox.png');
  expect(linked.filter((file) => !existsSync(join(installed, file)))).toEqual([]);

  expect(tollgate('init', 'starter').created).toContain('tollgate.yaml');
  expect(project.read('node_modules/tollgate/schemas/automation.schema.json')).toContain('for_each');

  cpSync(join(installed, 'examples/refund'), project.folder, { recursive: true });
  project.write('package.json', '{ "type": "module" }');
  expect(tollgate('run', 'automations/refund.yaml', '-i', 'order=1001').output).toEqual({ refunded: 18 });
  expect(JSON.parse(project.read('refunds.jsonl'))).toMatchObject({ order: '1001', amount: 18 });
});
