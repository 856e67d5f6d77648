import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { bundleWorkflowCode, DefaultLogger, Runtime, Worker } from '@temporalio/worker';

// Histories of the example's workflow. They stand for teams' workflows that wait across an upgrade of Tollgate.
it('replays waits that an earlier requestApproval began', async () => {
  const logger = new DefaultLogger('ERROR');
  Runtime.install({ logger });
  const workflowBundle = await bundleWorkflowCode({ workflowsPath: resolve('examples/temporal/workflows.js'), logger });
  const histories = ['approved', 'cancelled'].map((workflowId) => ({
    workflowId,
    history: JSON.parse(readFileSync(`test/fixtures/team-histories/${workflowId}.json`, 'utf8')),
  }));
  const errors = [];
  for await (const { error } of Worker.runReplayHistories({ workflowBundle }, histories)) errors.push(error);
  expect(errors).toEqual([undefined, undefined]);
});
