import { chmodSync } from 'node:fs';
import { Project, Server } from '../support/server.ts';

/** Puts a script in the Temporal CLI's place, whose first run fails with this cause and a long stack. */
function failOnce(project: Project, cause: string): void {
  const script = `#!/bin/sh
    [ -e "$0.failed" ] && exec "${process.env.TOLLGATE_TEMPORAL_BIN}" "$@"
    touch "$0.failed"; echo "${cause}"; seq 2000; exit 1`;
  project.env.TOLLGATE_TEMPORAL_BIN = project.write('temporal', script);
  chmodSync(project.env.TOLLGATE_TEMPORAL_BIN, 0o755);
}

it('starts Temporal again when it loses a port before binding it', async () => {
  const server = await Server.start({}, { prepare: (one) => failOnce(one, 'bind: address already in use') });
  try {
    expect(server.read('temporal.failed')).toBe('');
    await server.admin.ready();
  } finally {
    await server.remove();
  }
});

it('shows the cause of any other failure, not the stack after it', async () => {
  const project = new Project();
  failOnce(project, 'no space left on device');
  const { code, stderr } = await project.cli(['serve', '--port', '0'], { TOLLGATE_API_TOKEN: 'token' });
  await project.remove();
  expect(code).not.toBe(0);
  expect(stderr).toContain('did not start: no space left on device');
});
