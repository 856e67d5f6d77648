import { DBOS } from '@dbos-inc/dbos-sdk';
import { calls, serve } from './front.js';

const step = (name, key) => DBOS.runStep(() => calls[name](key), { name });

async function gated(key, reads) {
  while (reads-- > 0) await step('read');
  await step('card', key);
  if (await DBOS.recv('approval', 3 * 86_400)) await step('write', key);
}

const workflow = DBOS.registerWorkflow(gated);
DBOS.setConfig({ name: 'bench', systemDatabaseUrl: process.env.DATABASE, logLevel: 'error' });
await DBOS.launch();
serve({
  start: (key, reads) => DBOS.startWorkflow(workflow, { workflowID: key })(key, reads),
  approve: (key) => DBOS.send(key, true, 'approval'),
});
