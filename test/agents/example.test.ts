import { cpSync } from 'node:fs';
import { LLMock } from '@copilotkit/aimock';
import { Project } from '../support/server.ts';
import { eventually } from '../support/wait.ts';
import { call, say } from './desk.ts';

it('runs the shipped agent from the command line, as its comment says', async () => {
  const turns = [
    call(['file_read', { path: 'tickets/1001.md' }]),
    call(['file_write', { path: 'replies/1001.md', text: 'Yes.' }]),
    say('I answered one.'),
  ];
  const mock = new LLMock({ port: 0 }).addFixture({ match: { predicate: () => true }, response: () => turns.shift() });
  await mock.start();
  const project = new Project();
  cpSync('examples/agent', project.folder, { recursive: true });
  Object.assign(project.env, {
    MODEL_URL: `${mock.url}/v1`,
    MODEL: 'small',
    TOLLGATE_API_TOKEN: 'a-token-for-this-test',
  });
  const running = project.spawn(['run', 'automations/triage.yaml']);
  try {
    const [, run, id] = await eventually(() => /(run_\w+)[^]*approve (apr_\w+)/.exec(running.stdout));
    expect((await project.cli(['transcript', run, 'replies'])).stdout).toMatch(
      /2\. file\.read[^]*cracked base[^]*file\.write \(waiting\)/,
    );
    expect((await project.cli(['plan', 'automations/triage.yaml'])).stdout).toContain(
      'each call to file.write is gated',
    );
    await project.cli(['approve', id]);
    expect(await running.ended).toBe(0);
    expect(running.stdout).toMatch(/✓ replies → file\.write[^]*Spent 0\.00[^]*I answered one/);
    expect(project.read('workspace/replies/1001.md')).toBe('Yes.');
  } finally {
    running.child.kill('SIGKILL');
    await Promise.all([mock.stop(), project.remove()]);
  }
});
