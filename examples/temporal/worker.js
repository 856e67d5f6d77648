import { fileURLToPath } from 'node:url';
import { NativeConnection, Worker } from '@temporalio/worker';
import { approvalActivities } from 'tollgate/temporal/activities';
import * as activities from './activities.js';

const worker = await Worker.create({
  connection: await NativeConnection.connect({ address: process.env.TEMPORAL_ADDRESS }),
  taskQueue: 'accounts',
  workflowsPath: fileURLToPath(new URL('workflows.js', import.meta.url)),
  // These reach Tollgate at TOLLGATE_URL, with TOLLGATE_API_TOKEN.
  activities: { ...activities, ...approvalActivities() },
});
await worker.run();
