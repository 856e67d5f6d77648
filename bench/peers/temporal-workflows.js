import { condition, defineSignal, proxyActivities, proxyLocalActivities, setHandler } from '@temporalio/workflow';

const options = { startToCloseTimeout: '30s' };
const [quick, ordinary] = [proxyLocalActivities(options), proxyActivities(options)];
const approve = defineSignal('approve');

/** The least that a signalled workflow can do: no store, no authentication, no audit. */
export async function floor(key, reads) {
  let approved = false;
  setHandler(approve, () => void (approved = true));
  await quick.readAndAsk(key, reads);
  if (await condition(() => approved, '3d')) await quick.write(key);
}

/** An ordinary activity for each step, as Temporal's guides teach. */
export async function textbook(key, reads) {
  let approved = false;
  setHandler(approve, () => void (approved = true));
  while (reads-- > 0) await ordinary.read();
  await ordinary.card(key);
  if (await condition(() => approved, '3d')) await ordinary.write(key);
}
