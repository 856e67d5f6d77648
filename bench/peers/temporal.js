import { resolve } from 'node:path';
import { Client } from '@temporalio/client';
import { NativeConnection, Worker } from '@temporalio/worker';
import { calls, serve } from './front.js';

const { STYLE, TEMPORAL } = process.env;
const connection = await NativeConnection.connect({ address: TEMPORAL });
const { workflow } = new Client({ connection });

async function readAndAsk(key, reads) {
  while (reads-- > 0) await calls.read();
  await calls.card(key);
}

const worker = await Worker.create({
  connection,
  taskQueue: STYLE,
  activities: { ...calls, readAndAsk },
  workflowsPath: resolve('bench/peers/temporal-workflows.js'),
});
serve({
  start: (key, reads) =>
    workflow.start(STYLE, {
      workflowId: key,
      taskQueue: STYLE,
      args: [key, reads],
      requestEagerStart: STYLE === 'floor',
    }),
  approve: (key) => workflow.getHandle(key).signal('approve'),
});
await worker.run();
